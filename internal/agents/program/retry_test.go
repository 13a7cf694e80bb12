//go:build unix

package program_test

import (
	"context"
	"path/filepath"
	"slices"
	"testing"

	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

func TestAChatTriesAProgramsTurnAgainAfterAProvidersError(t *testing.T) {
	t.Parallel()
	const fail = `read -r turn; echo '{"provider_error": "overloaded"}'`
	for name, c := range map[string]struct {
		script    string
		restarted bool
	}{
		"a program that goes on": {fail + `; exec "$@"`, false},
		// This one never answers, so it is known to have ended by the time that the turn has.
		"a program that has ended": {`[ -e "$0" ] && exec "$@"; : >"$0"; read -r turn; exit 1`, true},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, settings := testenv.Context(t), puppet(t)
			settings.Command = append([]string{"sh", "-c", c.script, filepath.Join(t.TempDir(), "started")}, settings.Command...)
			talk := run.Plan(chat(t, "", "Go.")).Chat(func() {})
			talk.Open(ctx, newAgent(t, settings))
			defer talk.Close(context.Background())
			talk.Say(ctx, "connect | reply done")
			if rec, _ := talk.Now(); !talk.CanRetry() {
				t.Fatalf("the turn cannot be tried again after %+v", rec.Stop)
			}
			talk.Retry(ctx)
			rec, _ := talk.Now()
			wantVerdict(t, rec, record.Pass)
			wantStory(t, rec, "1 reply: done")
			if restarted := slices.ContainsFunc(rec.Events, func(e record.Event) bool { return e.Code == "program_restarted" }); restarted != c.restarted || talk.CanRetry() {
				t.Errorf("the program was restarted: %v; the turn can be tried once more: %v", restarted, talk.CanRetry())
			}
		})
	}
}
