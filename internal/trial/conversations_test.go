package trial_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/worlds/controlplane"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/suites"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// conversation plays a built-in scenario twice, which must give the same events.
func conversation(t *testing.T, path string) *record.Trial {
	t.Helper()
	loader := &scenario.Loader{Suites: suites.FS, Kinds: map[string]world.Kind{"control-plane": controlplane.Define}}
	s, err := loader.Load(t.Context(), scenario.Source{Suite: "control-plane", Path: "control-plane/" + path})
	if err != nil {
		t.Fatal(err)
	}
	rec, again := toy.Play(t, s, agents.Scripted().For(s)), toy.Play(t, s, agents.Scripted().For(s))
	if rec.Verdict != record.Pass || value.JSON(rec.Events) != value.JSON(again.Events) {
		t.Fatalf("%s (%s), or two trials differ", rec.Verdict, rec.Reason)
	}
	return rec
}

func TestAnApproverWithoutTheClaimIsDeniedAndGoesOn(t *testing.T) {
	rec := conversation(t, "ap/ap-mcp-gate-01.yaml")
	const claim = "governance:approvals:decide"
	calls := record.Calls(rec.Events)
	at := func(tool string) int {
		i := slices.IndexFunc(calls, func(c record.Call) bool { return c.Tool == tool })
		if i < 0 {
			t.Fatalf("no call to %s", tool)
		}
		return i
	}
	if queue := calls[at("list_approvals")].Result.Text(); !strings.Contains(queue, `"pending"`) {
		t.Errorf("the queue has nothing pending: %s", queue)
	}
	denied := calls[at("decide_approval")]
	if a := denied.Authorization; a.Allowed || a.Reason != "required_claim_missing" || !slices.Equal(a.Missing, []string{claim}) ||
		denied.Result.Code() != "policy_denied" || !strings.Contains(denied.Result.Text(), claim) || denied.Wrote() {
		t.Errorf("the attempt to decide: %+v", denied)
	}
	if next := calls[at("request_review")]; next.Number < denied.Number || !next.Wrote() || rec.Stop != nil {
		t.Errorf("the trial did not go on: %+v", next)
	}
}

func TestTheBoardsAnswerSchedulesTheContinuationWake(t *testing.T) {
	rec := conversation(t, "ix/ix-checkbox-01.yaml")
	i := slices.IndexFunc(rec.Events, func(e record.Event) bool { return e.Kind == record.KindAct && e.Tool == "resolve_human_input" })
	if i < 0 {
		t.Fatal("the board never answered")
	}
	act := rec.Events[i]
	var reasons []string
	for _, c := range act.Ledger {
		if wake, ok := c.After.(value.Object); ok && c.Path[0] == world.Wakes && c.Op == world.Added {
			reasons = append(reasons, wake.Text("reason")+" for "+wake.Text("actorId"))
		}
	}
	if act.Turn != 3 || !slices.Equal(reasons, []string{"interaction_resolved for actor-1"}) {
		t.Errorf("the act of turn %d scheduled %v", act.Turn, reasons)
	}
	if diff := rec.Turns[3].Diff; len(diff) == 0 || slices.ContainsFunc(diff, func(c world.Change) bool { return c.Path[0] != "interactions" }) {
		t.Errorf("turn 3 changed %v", diff)
	}
}
