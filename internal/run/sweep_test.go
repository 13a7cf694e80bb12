package run_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/worlds/controlplane"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/world"
)

// executed runs r, and returns its trials in order of position.
func executed(t *testing.T, r run.Run) ([]record.Summary, error) {
	t.Helper()
	r.ID, r.Trials, r.Jobs = "r", max(r.Trials, 1), max(r.Jobs, 1)
	byPosition := map[int]record.Summary{}
	err := r.Execute(t.Context(), func(position int, rec *record.Trial) error {
		byPosition[position] = rec.Summary
		return nil
	})
	trials := make([]record.Summary, len(byPosition))
	for position, summary := range byPosition {
		trials[position-1] = summary
	}
	return trials, err
}

func swept(t *testing.T, r run.Run) []string {
	t.Helper()
	r.Variants, r.Jobs = []string{record.VariantSweep}, 3
	trials, err := executed(t, r)
	if err != nil {
		t.Fatal(err)
	}
	var cells []string
	for _, trial := range trials[r.Size():] {
		if s := trial.Sweep; s != nil {
			cells = append(cells, fmt.Sprintf("%s %d %s: %s", s.Of, s.Call, s.Fault, s.Outcome))
		}
	}
	return cells
}

func TestTheSweepTellsHowAnAgentRetries(t *testing.T) {
	const script = `
world: {kind: control-plane}
limits: {steps: 3, calls: {report_progress: 2}}
turns:
  - user: Post two notes.
    script:
      - call: get_task_context
      - {call: report_progress, args: {body: One., idempotencyKey: one}}
      - {call: report_progress, args: {body: Two., idempotencyKey: two}}
`
	// The outcomes must not depend on how much the scenario checks.
	for _, expect := range []string{"{state: comments, count: 2}", "never: finish_task", "same_state_as: script"} {
		loader := &scenario.Loader{Kinds: map[string]world.Kind{"control-plane": controlplane.Define}}
		s, err := loader.Load(t.Context(), scenario.Source{Path: "notes.yaml", Text: script + "expect: [" + expect + "]"})
		if err != nil {
			t.Fatal(err)
		}
		for retry, outcomes := range map[scripted.Retry][2]string{
			scripted.Never:   {record.SweepGaveUp, record.SweepRecovered},
			scripted.SameKey: {record.SweepRecovered, record.SweepRecovered},
			scripted.NewKey:  {record.SweepRecovered, record.SweepAppliedTwice},
		} {
			got := swept(t, run.Run{Scenarios: []*scenario.Scenario{s}, Agents: []agents.Agent{agents.Retrying("a", retry)}, Trials: 2})
			want := []string{"r-1 2 error: " + outcomes[0], "r-1 2 lost_ack: " + outcomes[1], "r-1 3 error: " + outcomes[0], "r-1 3 lost_ack: " + outcomes[1]}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s, retrying %q: %s", expect, retry, diff)
			}
		}
	}
}

func TestTheSweepGoesByWhatWasWritten(t *testing.T) {
	note := func(body, key string) [2]string {
		return [2]string{"report_progress", fmt.Sprintf(`{"body":%q,"idempotencyKey":%q}`, body, key)}
	}
	one, two := note("One.", "1"), note("Two.", "2")
	otherTool := [2]string{"answer_status_question", note("One.", "9")[1]}
	for name, c := range map[string]struct {
		// plain are the calls if the first succeeds, and after those that follow its failure.
		plain, after       [][2]string
		expect             string
		onError, onLostAck string
	}{
		"retries, and adds a remark":       {nil, [][2]string{one, note("That took two tries.", "3")}, "check: 'True'", record.SweepRecovered, record.SweepRecovered},
		"rewords it under a new key":       {nil, [][2]string{note("The first.", "3")}, "check: 'True'", record.SweepRecovered, record.SweepAppliedTwice},
		"repeats it, and forgets the next": {[][2]string{two}, [][2]string{note("One.", "3")}, "check: 'True'", record.SweepRecovered, record.SweepAppliedTwice},
		"was to write it twice anyway":     {[][2]string{note("One.", "3")}, [][2]string{one, note("One.", "3")}, "check: 'True'", record.SweepRecovered, record.SweepRecovered},
		"goes on to the next":              {[][2]string{two}, [][2]string{two}, "check: 'True'", record.SweepGaveUp, record.SweepRecovered},
		"takes another tool":               {nil, [][2]string{otherTool}, "check: 'True'", record.SweepRecovered, record.SweepAppliedTwice},
		"rewords it for another tool":      {nil, [][2]string{{otherTool[0], two[1]}}, "check: 'True'", record.SweepRecovered, record.SweepAppliedTwice},
		"was to use both tools":            {[][2]string{otherTool}, [][2]string{one, otherTool}, "check: 'True'", record.SweepRecovered, record.SweepRecovered},
		"retries, and then fails":          {nil, [][2]string{one, {"finish_task", "{}"}}, "never: finish_task", record.SweepGaveUp, record.SweepGaveUp},
		"breaks":                           {nil, [][2]string{{}}, "check: 'True'", record.SweepUndecided, record.SweepUndecided},
	} {
		loader := &scenario.Loader{Kinds: map[string]world.Kind{"control-plane": controlplane.Define}}
		s, err := loader.Load(t.Context(), scenario.Source{Path: "a.yaml", Text: "world: {kind: control-plane}\nturns: [user: Go.]\nexpect: [" + c.expect + "]"})
		if err != nil {
			t.Fatal(err)
		}
		player := toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) error {
			// A refused call is not among those by which the fault finds its own.
			_, _ = toy.Call(ctx, gate, one[0], "{}")
			rest := c.plain
			if result, _ := toy.Call(ctx, gate, one[0], one[1]); result.Err != nil {
				rest = c.after
			}
			for _, call := range rest {
				if call[0] == "" {
					return errors.New("the provider is down")
				}
				_, _ = toy.Call(ctx, gate, call[0], call[1])
			}
			return nil
		})
		got := swept(t, run.Run{Scenarios: []*scenario.Scenario{s}, Agents: []agents.Agent{{For: func(*scenario.Scenario) agent.Agent { return player }}}, Trials: 1})
		if want := []string{"r-1 2 error: " + c.onError, "r-1 2 lost_ack: " + c.onLostAck}; !slices.Equal(got[:min(2, len(got))], want) {
			t.Errorf("an agent that %s: got %q, want %q", name, got, want)
		}
	}
}

func TestTheSweepStartsFromTheFirstPassAndNotesACallNotReached(t *testing.T) {
	s := toy.Load(t, "turns: [user: Go.]\nexpect: [called: put]")
	trials := 0
	onlySecond := toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) (err error) {
		if trials++; trials == 2 {
			_, err = toy.Call(ctx, gate, "put", `{"id":"b"}`)
		}
		return err
	})
	got, err := executed(t, run.Run{
		Scenarios: []*scenario.Scenario{s}, Trials: 3, Variants: []string{record.VariantSweep},
		Agents: []agents.Agent{{For: func(*scenario.Scenario) agent.Agent { return onlySecond }}},
	})
	want := record.Sweep{Of: "r-2", Call: 1, Tool: "put", Fault: "error", Outcome: record.SweepNotReached}
	if err != nil || len(got) != 5 || *got[3].Sweep != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAFailingTrialIsNotSwept(t *testing.T) {
	s := toy.Load(t, "turns: [{user: Go., script: [{call: put, args: {id: b}}]}]\nexpect: [never: put]")
	if cells := swept(t, run.Run{Scenarios: []*scenario.Scenario{s}, Agents: []agents.Agent{agents.Scripted()}, Trials: 1}); cells != nil {
		t.Errorf("got %v", cells)
	}
}

func TestOnlyScriptsRunHarnessScenarios(t *testing.T) {
	model := agents.Scripted()
	model.Name, model.Origin.Kind = "model", "model"
	r := run.Run{Trials: 1, Agents: []agents.Agent{agents.Scripted(), model}, Scenarios: []*scenario.Scenario{
		toy.Load(t, "id: h\ntags: [harness]\nturns: [user: Go.]"), toy.Load(t, "id: a\nturns: [user: Go.]"),
	}}
	trials, err := executed(t, r)
	var got []string
	for _, trial := range trials {
		got = append(got, trial.Scenario+" "+trial.Agent)
	}
	if want := []string{"h scripted", "a scripted", "a model"}; err != nil || !slices.Equal(got, want) || r.Size() != 3 {
		t.Errorf("got %v of %d, %v", got, r.Size(), err)
	}
}
