package record_test

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestAPlayKeepsItsLongTextsAfterAnotherSeed(t *testing.T) {
	text := strings.Repeat("line\n", 300)
	rec := &record.Trial{Seed: value.NewObject("log", text)}
	for range 2 {
		diff := world.Diff{{Op: world.Changed, Path: []string{"log"}, Before: text, After: text + "more\n"}}
		rec.Events, text = append(rec.Events, record.Event{Diff: diff.Spliced()}), text+"more\n"
	}
	play := rec.Play()
	if got := play.Trial(&record.Trial{Seed: value.NewObject("log", "other")}).StateAfter(0).Text("log"); got != text {
		t.Errorf("the text ends as %q", got)
	}
	if play.Events[1].Diff[0].At == nil {
		t.Error("the second change holds the whole text again")
	}
}
