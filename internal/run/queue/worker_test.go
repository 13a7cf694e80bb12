package queue

import (
	"context"
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
)

func TestAJobThatWouldFailAgainEndsInError(t *testing.T) {
	notes := ""
	w := Worker{Note: func(text string) { notes += text }, Play: func(context.Context, Job) (*record.Trial, error) { panic("canary") }}
	for lost, want := range map[int]string{0: "worker_broke", maxLost: "workers_lost"} {
		rec, err := w.play(t.Context(), Job{Lost: lost})
		if err != nil || rec.Verdict != record.Error || rec.Stop.Code != want || strings.Contains(rec.Reason+notes, "canary") {
			t.Errorf("got %+v, %v and %q; want %s", rec, err, notes, want)
		}
	}
}
