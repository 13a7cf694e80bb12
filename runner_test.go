package proctor_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor"
	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/world"
)

const addOne = `
world: {kind: counter}
turns: [{user: Add one with canary-0123456789., script: [{call: add, args: {name: a, by: 1}}]}]
expect: [called: add]`

// withAdder returns options whose agent uses a million tokens, and repeats a call that fails.
func withAdder(t *testing.T, text string) proctor.Options {
	o := counting(t, text)
	o.Jobs, o.Agents = 1, map[string]agent.Agent{"adder": proctor.AgentFunc(func(ctx context.Context, gate agent.Gate, _ agent.Message) error {
		gate.Spend(record.Usage{Requests: 1, Input: 1e6, Cached: 5e5})
		result, err := toy.Call(ctx, gate, "add", `{"name":"a","by":1}`)
		if err == nil && result.Err != nil {
			_, err = toy.Call(ctx, gate, "add", `{"name":"a","by":1}`)
		}
		return err
	})}
	return o
}

func TestARunIsCappedAndResumedWithItsOwnWorldAndAgent(t *testing.T) {
	o := withAdder(t, addOne)
	o.Trials, o.Sweep, o.MaxCost, o.Prices = 3, true, 4, map[string]proctor.Price{"adder": {Input: 2}}
	o.Store, o.Secrets = filepath.Join(t.TempDir(), "proctor.db"), []world.Secret{{Name: "KEY", Value: "canary-0123456789"}}
	first, err := proctor.Run(t.Context(), o)
	if err == nil || first == nil || first.Passed != 2 || *first.Cost != 4 {
		t.Fatalf("got %+v, %v", first, err)
	}

	o.Resume = "last"
	for want, spoil := range map[string]func(*proctor.Options){
		"its agent adder":   func(o *proctor.Options) { o.Agents, o.Prices = nil, nil },
		"its world counter": func(o *proctor.Options) { o.Worlds = nil },
		"its secret KEY":    func(o *proctor.Options) { o.Secrets = nil },
		"another --trials":  func(o *proctor.Options) { o.Trials = 4 },
		"Options.Prices":    func(o *proctor.Options) { o.Prices = nil },
		"needs the Store":   func(o *proctor.Options) { o.Store = "" },
		"not negative":      func(o *proctor.Options) { o.Prices = map[string]proctor.Price{"adder": {Input: -1}} },
		"belongs to none":   func(o *proctor.Options) { o.Prices = map[string]proctor.Price{"ader": {}} },
	} {
		wrong := o
		spoil(&wrong)
		if result, err := proctor.Run(t.Context(), wrong); result != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	db, err := store.Open(t.Context(), o.Store)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	played := 0
	o.MaxCost, o.Each = 100, func(rec *record.Trial) {
		played++
		if text := rec.Events[0].Text; text != "Add one with [secret:KEY]." {
			t.Errorf("the message is %q", text)
		}
		if err := db.Delete(t.Context(), rec.Run); !errors.Is(err, store.ErrBusy) {
			t.Errorf("deleting the live run gives %v", err)
		}
	}
	whole, err := proctor.Run(t.Context(), o)
	if err != nil || whole.ID != first.ID || whole.Passed != 3 || len(whole.Sweep) != 2 || played != 3 {
		t.Fatalf("after %d more trials: %+v, %v", played, whole, err)
	}
	if a, b := whole.Sweep[0].Sweep.Outcome, whole.Sweep[1].Sweep.Outcome; a != record.SweepRecovered || b != record.SweepAppliedTwice {
		t.Errorf("the sweep gives %s and %s", a, b)
	}
	if err := db.Delete(t.Context(), whole.ID); err != nil {
		t.Errorf("deleting the finished run gives %v", err)
	}
}

// The subtests are meant to fail, so they run in a second process.
func TestSubtestsFailOnASweepAndShareOneCostCap(t *testing.T) {
	const variable = "PROCTOR_TEST_SUBTESTS"
	if mode := os.Getenv(variable); mode != "" {
		o := withAdder(t, addOne+"\ncases: [id: one, id: two]")
		if mode == "known" {
			o = withAdder(t, strings.Replace(addOne, "called:", "never:", 1)+"\nknown_failures: {adder: It adds.}")
			o.Gates = []record.Gate{{MinPassRate: new(1.0)}}
		}
		if o.Sweep, o.Inject = mode == "sweep", mode == "inject"; mode == "cap" {
			o.MaxCost, o.Prices = 1, map[string]proctor.Price{"adder": {Input: 1}}
		}
		proctor.Test(t, o)
		return
	}
	for mode, want := range map[string]struct {
		failed int
		text   string
	}{
		"plain": {0, "PASS"}, "known": {0, "PASS"}, "sweep": {2, "lost_ack at call 1 (add): applied twice"},
		"cap": {1, "stopped at a cost of 1"}, "inject": {0, "never shown a planted instruction"},
	} {
		command := exec.CommandContext(testenv.Context(t), os.Args[0], "-test.run=^"+t.Name()+"$")
		command.Env = []string{variable + "=" + mode}
		output, _ := command.CombinedOutput()
		if strings.Count(string(output), "--- FAIL: "+t.Name()+"/") != want.failed || !strings.Contains(string(output), want.text) {
			t.Errorf("%s: want %+v, got:\n%s", mode, want, output)
		}
	}
}

func TestARunWithASweepCanPassWithoutAStore(t *testing.T) {
	o := counting(t, "world: {kind: counter}\nturns: [{user: Wait., script: [say: Yes.]}]\nexpect: [never: add]")
	o.Sweep = true
	if result, err := proctor.Run(t.Context(), o); err != nil || result.Verdict != record.Pass {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAVariantHasTheVerdictOfItsOutcome(t *testing.T) {
	o := withAdder(t, addOne)
	var last record.Summary
	o.Sweep, o.Each = true, func(rec *record.Trial) { last = rec.Summary }
	result, err := proctor.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	for _, got := range []record.Summary{last, result.Sweep[len(result.Sweep)-1]} {
		if got.Sweep.Outcome != record.SweepAppliedTwice || got.Verdict != record.Fail {
			t.Errorf("got %s for %+v", got.Verdict, got.Sweep)
		}
	}
}
