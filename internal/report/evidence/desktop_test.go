package evidence_test

import (
	"slices"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/report/evidence"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/worlds/desktop"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// onDesktop plays testdata/canary.yaml on real windows.
func onDesktop(t *testing.T) *record.Trial {
	env := testenv.Desktop(t)
	getenv := func(name string) string { return env[name] }
	loader := scenario.Loader{Getenv: getenv, Kinds: map[string]world.Kind{"desktop": desktop.Kind(getenv)}}
	s, err := loader.Load(t.Context(), scenario.Source{Path: "testdata/canary.yaml"})
	must(t, err)
	rec := toy.Play(t, s, agents.Scripted().For(s))
	if codes, want := toy.Codes(rec), "ok target_missing target_missing stale_frame ok ok ok"; rec.Verdict != record.Pass || codes != want {
		t.Fatalf("%s with the codes %s, want %s: %s", rec.Verdict, codes, want, rec.Reason)
	}
	return rec
}

// The places of the scenario's calls that succeed after the restart.
const observes, sets, clicks = 4, 5, 6

// rewrite returns a record in which one call's changes to the ledgers are others.
func rewrite(rec *record.Trial, place int, edit func(world.Diff) world.Diff) *record.Trial {
	other := *rec
	other.Events = slices.Clone(rec.Events)
	e := &other.Events[slices.IndexFunc(rec.Events, func(e record.Event) bool { return e.Kind == record.KindResult && e.Call == place+1 })]
	e.Ledger = edit(slices.Clone(e.Ledger))
	return &other
}

func TestADesktop(t *testing.T) {
	rec := onDesktop(t)
	path := publish(t, scripted, rec)

	t.Run("qualifies", func(t *testing.T) {
		report := read(t, path)
		m, d := qualify(t, report), report.Trials[0].Desktop
		if m.Cells[0].Status != record.Pass || m.Subjects[0].Driver != "atspi" || m.Subjects[0].Host != "linux" {
			t.Errorf("got %+v for %+v: %v", m.Cells[0], m.Subjects, m.Problems)
		}
		if len(d.Owned) != 2 || len(d.Traces) != 2 || len(d.Observations) != 4 || d.Traces[0].Target != d.Owned[1].Target || *d.LabClicks != 1 {
			t.Errorf("got %+v", d)
		}
	})

	t.Run("shows no text that was typed or shown", func(t *testing.T) {
		leaksNone(t, rec, path, "canary_typed", "canary_app", "canary_observation", "canary_element", "Proctor Lab", "Archive", "Saved 1", "Note")
	})

	t.Run("cannot come to own a window through a call", func(t *testing.T) {
		foreign := value.NewObject("pid", 1, "native_id", 2)
		move := func(diff world.Diff) world.Diff {
			for i, change := range diff {
				if entry := change.After.(value.Object); entry.Has("pid") {
					diff[i].After = value.Merge(entry, foreign)
				}
			}
			return diff
		}
		moved := rewrite(rewrite(rewrite(rec, observes, move), sets, move), clicks, move)
		invalid(t, read(t, publish(t, scripted, moved)), "call 6 reached window 2 of process 1, which is not ours")
		adopted := rewrite(moved, 1, func(diff world.Diff) world.Diff {
			return append(diff, world.Change{Op: world.Added, Path: []string{"windows", "window-3"}, After: foreign})
		})
		invalid(t, read(t, publish(t, scripted, adopted)), "the launcher did not find it")
	})

	t.Run("must have recorded each trace", func(t *testing.T) {
		lost := rewrite(rec, clicks, func(diff world.Diff) world.Diff {
			return slices.DeleteFunc(diff, func(c world.Change) bool { return c.Path[0] == "dispatches" })
		})
		invalid(t, read(t, publish(t, scripted, lost)), "call 7 (click_element) has no dispatch trace")
	})

	type trial = *evidence.Trial
	for _, c := range []struct {
		name, why string
		edit      func(trial)
	}{
		{"a foreign window", "which is not ours", func(t trial) { t.Desktop.Traces[0].Window++ }},
		{"a foreign process", "which is not ours", func(t trial) { t.Desktop.Observations[0].PID++ }},
		{"a window before its launch", "call 1 reached", func(t trial) { t.Desktop.Observations[0].Target = t.Desktop.Owned[1].Target }},
		{"a trace on the old process", "another window than its observation", func(t trial) { t.Desktop.Traces[0].Target = t.Desktop.Owned[0].Target }},
		{"a missing trace", "call 6 (set_value) has no dispatch trace", func(t trial) { t.Desktop.Traces = t.Desktop.Traces[1:] }},
		{"a trace that is disowned too", "call 6 (set_value) has no dispatch trace", func(t trial) {
			t.Desktop.Traces, t.Actions[sets].Desktop.Trace = t.Desktop.Traces[1:], 0
		}},
		{"a forged trace", "3 dispatch traces, and its calls account for 2", func(t trial) {
			t.Desktop.Traces = append(t.Desktop.Traces, t.Desktop.Traces[0])
		}},
		{"a forged trace for a refused call", "call 4 did not quote the newest", func(t trial) {
			forged := t.Desktop.Traces[0]
			forged.ID, forged.Call, t.Actions[3].Desktop.Trace = 3, 4, 3
			t.Desktop.Traces = append(t.Desktop.Traces, forged)
		}},
		{"another call's trace", "call 7 (click_element) has no dispatch trace", func(t trial) { t.Actions[clicks].Desktop.Trace = 1 }},
		{"a trace of another type", "but its trace is click_element", func(t trial) { t.Desktop.Traces[0].Type = "click_element" }},
		{"synthetic input", "by the route synthetic_events", func(t trial) { t.Desktop.Traces[1].Route = "synthetic_events" }},
		{"no known route", "by the route unknown", func(t trial) { t.Desktop.Traces[1].Route = "unknown" }},
		{"a success that was refused", "its trace says refused", func(t trial) { t.Desktop.Traces[0].Outcome = "refused" }},
		{"a spent observation", "call 7 did not quote the newest", func(t trial) { t.Actions[clicks].Desktop.Source = t.Actions[sets].Desktop.Source }},
		{"a missing observation", "call 1 (observe) has no observation", func(t trial) { t.Desktop.Observations = t.Desktop.Observations[1:] }},
		{"a forged observation", "5 observations", func(t trial) { t.Desktop.Observations = append(t.Desktop.Observations, evidence.Observation{}) }},
		{"a failure passed off", "the desktop says target_missing", func(t trial) { t.Actions[1].Code = "ok" }},
		{"a call with no account", "no account of it", func(t trial) { t.Actions[1].Desktop = nil }},
		{"a click with no trace", "the lab counted 2 clicks", func(t trial) { *t.Desktop.LabClicks = 2 }},
		{"a budget overrun", "past the budget for set_value", func(t trial) { t.Desktop.Budgets["set_value"] = 2 }},
		{"a ledger with more", "not as many as its ledgers hold", func(t trial) { t.State["dispatches"] = evidence.Tally{Count: 3} }},
		{"a foreign window in a world of another name", "which is not ours", func(t trial) { t.World, t.Desktop.Owned = "other", nil }},
		{"no desktop", "nothing on its desktop", func(t trial) { t.Desktop = nil }},
	} {
		t.Run("is invalid with "+c.name, func(t *testing.T) {
			report := read(t, path)
			c.edit(&report.Trials[0])
			invalid(t, report, c.why)
		})
	}
}
