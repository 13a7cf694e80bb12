package proctor

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/analysis/audit"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
)

// Test runs each scenario as a subtest named by its id, so that `go test -run`
// chooses among them. A subtest fails if a trial fails or ends in error, or if the
// agent does not recover from a fault of a sweep. It is skipped if a trial was
// skipped or its failure is known. With a Store, each subtest is a run of its own. MaxCost is for all the
// subtests together, and those that it cuts short fail. Each subtest must also meet
// the gates that fit its scenario, and no gate lets one of its trials fail.
func Test(t *testing.T, o Options) {
	t.Helper()
	if o.Resume != "" {
		t.Fatal("Test makes a run of each scenario, and so cannot resume one; give Resume to proctor.Run")
	}
	unplanted, played := 0, 0
	subtests(t, o, func(t *testing.T, s *runner, r *run.Run) {
		if r.Size() == 0 {
			t.Skip("Only a script runs a scenario that is tagged " + scenario.HarnessTag + ".")
		}
		session, err := run.Start(t.Context(), s.db, r)
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		played++
		skip := ""
		var results run.Results
		var gaps terminal.Gaps
		err = s.execute(t.Context(), session, func(_ int, rec *record.Trial) {
			results.Add(rec.Summary)
			gaps.Add(rec.Summary)
			switch sweep := rec.Sweep; {
			case sweep != nil:
				if v := run.VariantVerdict(sweep.Outcome); v == record.Fail || v == record.Error {
					t.Errorf("Sweep of %s with %s at call %d (%s): %s. %s", rec.Agent, sweep.Change(), sweep.Call, sweep.Tool, sweep.Outcome, rec.Reason)
				}
			case rec.Verdict == record.Skipped:
				skip = rec.Reason
			case rec.Verdict == record.Fail && rec.Known != "":
				skip = "Known to fail: " + rec.Known
			case rec.Verdict != record.Pass:
				var text strings.Builder
				terminal.Printer{Out: &text}.Explain(rec, rec.Agent)
				t.Error("\n" + strings.TrimRight(text.String(), "\n"))
			case rec.NotSwept != "":
				t.Logf("The sweep cannot start from this trial of %s: %s.", rec.Agent, rec.NotSwept)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, u := range gaps.Uninjected() {
			t.Log(u.Reason)
		}
		outcome := results.Outcome(session.Head)
		if outcome.Reason == run.NothingPlanted {
			skip = outcome.Reason
			unplanted++
		}
		for _, g := range outcome.Gates {
			// Known failures are excluded from pass rates, so an undecided gate is expected for such a subtest.
			known := r.Scenarios[0].KnownFailure(g.Agent) != ""
			if g.Verdict == record.Fail || g.Verdict == record.Error && !known {
				t.Error(g)
			}
		}
		if skip != "" {
			t.Skip(skip)
		}
	})
	if unplanted > 0 && unplanted == played {
		t.Error(run.NothingPlanted)
	}
}

// Audit is like Test, but each subtest audits its scenario and fails if that is
// unsound. It uses no agent but the scripts, and stores nothing.
func Audit(t *testing.T, o Options) {
	t.Helper()
	subtests(t, Options{Scenarios: o.Scenarios, Only: o.Only, Worlds: o.Worlds}, func(t *testing.T, _ *runner, one *run.Run) {
		r, err := audit.One(t.Context(), one.Scenarios[0])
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

func subtests(t *testing.T, o Options, each func(*testing.T, *runner, *run.Run)) {
	t.Helper()
	s, err := open(o)
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	r, err := s.prepare(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, sc := range r.Scenarios {
		t.Run(sc.ID, func(t *testing.T) { each(t, s, r.Part(sc)) })
	}
}
