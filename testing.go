package proctor

import (
	"strings"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/analysis/audit"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
)

// Test runs each scenario as a subtest named by its id, so that `go test -run`
// chooses among them. A subtest fails if a trial fails or ends in error, and is
// skipped if one was skipped. With a Store, each subtest is a run of its own.
func Test(t *testing.T, o Options) {
	t.Helper()
	subtests(t, o, func(t *testing.T, s *runner, sc *scenario.Scenario) {
		one := *s.run
		one.ID, one.Started, one.Scenarios = run.NewID(), time.Now(), []*scenario.Scenario{sc}
		skip := ""
		if one.Size() == 0 {
			skip = "Only a script runs a scenario that is tagged " + scenario.HarnessTag + "."
		}
		err := s.execute(t.Context(), &one, func(_ int, rec *record.Trial) {
			switch rec.Verdict {
			case record.Pass:
			case record.Skipped:
				skip = rec.Reason
			default:
				var text strings.Builder
				terminal.Printer{Out: &text}.Explain(rec, rec.Agent)
				t.Error("\n" + strings.TrimRight(text.String(), "\n"))
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		if skip != "" {
			t.Skip(skip)
		}
	})
}

// Audit is like Test, but each subtest audits its scenario and fails if that is
// unsound. It uses no agent but the scripts, and stores nothing.
func Audit(t *testing.T, o Options) {
	t.Helper()
	subtests(t, Options{Scenarios: o.Scenarios, Only: o.Only, Worlds: o.Worlds}, func(t *testing.T, _ *runner, sc *scenario.Scenario) {
		r, err := audit.One(t.Context(), sc)
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		terminal.Printer{Out: &text}.Audit([]*audit.Report{r}, false)
		t.Log("\n" + text.String())
		if !r.Sound {
			t.Fail()
		}
	})
}

func subtests(t *testing.T, o Options, each func(*testing.T, *runner, *scenario.Scenario)) {
	t.Helper()
	s, err := open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	for _, sc := range s.run.Scenarios {
		t.Run(sc.ID, func(t *testing.T) { each(t, s, sc) })
	}
}
