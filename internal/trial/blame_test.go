package trial_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/world"
)

// outcome gives the verdict of each turn, that of the trial, and the stop's code.
func outcome(rec *record.Trial) string {
	text := ""
	for _, turn := range rec.Turns {
		text += string(turn.Verdict) + " "
	}
	if text += "=> " + string(rec.Verdict); rec.Stop != nil {
		text += " " + rec.Stop.Code
	}
	return text
}

func TestAWorldsFailureIsNotTheAgents(t *testing.T) {
	for _, c := range [][4]string{
		{"missing", "", "skipped => skipped unavailable", "A desk is missing: buy one"},
		{"break", "", "error => error world_broke", "The world could not be opened: the desk collapsed"},
		{"panic", "", "error => error world_broke", "The world could not be opened: panic: the desk caught fire"},
		{"hang", "", "error => error world_broke", "The world could not be opened"},
		{"", "break", "pass error => error world_broke", "The world broke (press): the desk collapsed"},
		{"", "panic", "pass error => error world_broke", "The world broke (press): panic: the desk caught fire"},
		{"", "exit", "pass error => error world_broke", "The world broke (press): it ended its goroutine"},
		{"", "codeless", "pass error => error world_broke", `The world broke (press): it refused with the code ""`},
		{"", "hang", "pass error => error world_broke", "The world did not answer in time (press)."},
	} {
		synctest.Test(t, func(t *testing.T) {
			rec := toy.Run(t, "world: {kind: toy, open: '"+c[0]+"'}\nturns: [{user: Go, script: [{call: press, args: {on: '"+c[1]+"'}}]}, user: More]\nexpect: [called: put]")
			if outcome(rec) != c[2] || !strings.HasPrefix(rec.Reason, c[3]) || rec.Checks[0].Verdict != record.Skipped {
				t.Errorf("%q: got %s: %s", c, outcome(rec), rec.Reason)
			}
		})
	}
}

func TestHowAnAgentEndsPlacesTheBlame(t *testing.T) {
	for _, c := range []struct {
		name, want string
		turn       func(context.Context, agent.Gate) error
	}{
		{"crashes", "pass fail => fail agent_crashed", func(context.Context, agent.Gate) error { return &agent.Crash{Reason: "exit 1"} }},
		{"loses its provider", "pass error => error agent_broke", func(context.Context, agent.Gate) error { return errors.New("503") }},
		{"uses up the time", "pass fail => fail time_limit", func(ctx context.Context, _ agent.Gate) error { <-ctx.Done(); return ctx.Err() }},
		{"ignores the time", "pass fail => fail time_limit", func(context.Context, agent.Gate) error { time.Sleep(time.Hour); return nil }},
		{"uses it up over two turns", "pass pass fail => fail time_limit", func(context.Context, agent.Gate) error { time.Sleep(31 * time.Second); return nil }},
		{"waits for its provider in each turn", "pass pass pass => pass", func(ctx context.Context, _ agent.Gate) error {
			time.Sleep(29 * time.Second)
			bounded.Excuse(ctx, func() { time.Sleep(30 * time.Second) })
			return ctx.Err()
		}},
		{"waits for longer than the two turns allow", "pass pass error => error agent_broke", func(ctx context.Context, _ agent.Gate) error {
			if lost, returned := bounded.Excuse(ctx, func() { time.Sleep(31 * time.Second) }); returned < lost {
				return errors.New("429")
			}
			return nil
		}},
		{"runs out of it under a context of its own", "pass fail => fail time_limit", func(ctx context.Context, _ agent.Gate) error {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			<-ctx.Done()
			return ctx.Err()
		}},
		{"has it used up by its provider", "pass error => error agent_broke", func(ctx context.Context, _ agent.Gate) error { <-ctx.Done(); return errors.New("429") }},
		{"runs out of it in a call", "pass fail => fail time_limit", func(ctx context.Context, gate agent.Gate) error {
			time.Sleep(59 * time.Second)
			_, err := toy.Call(ctx, gate, "press", `{"on":"hang"}`)
			return err
		}},
		{"runs out of it in a call, after its provider took most", "pass error => error agent_broke", func(ctx context.Context, gate agent.Gate) error {
			time.Sleep(59 * time.Second)
			_, _ = toy.Call(ctx, gate, "press", `{"on":"hang"}`)
			return errors.New("429")
		}},
		{"runs past a limit of its own", "pass fail => fail output_limit", func(context.Context, agent.Gate) error {
			return &record.Stop{Verdict: record.Fail, Code: "output_limit"}
		}},
		{"awards itself a pass", "pass error => error agent_broke", func(context.Context, agent.Gate) error { return &record.Stop{Verdict: record.Pass} }},
		{"hides that it hit a limit", "pass fail => fail call_limit", func(ctx context.Context, gate agent.Gate) error {
			_, _ = toy.Call(ctx, gate, "put", `{}`)
			return nil
		}},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := toy.Load(t, "limits: {time: 1m, calls: {put: 0}}\nturns: [user: One, user: Two]")
			rec := toy.Play(t, s, toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) error { return c.turn(ctx, gate) }))
			if got := outcome(rec); got != c.want {
				t.Errorf("an agent that %s: got %s, want %s", c.name, got, c.want)
			}
			time.Sleep(time.Hour) // on the fake clock, for an agent that was left behind
		})
	}
}

type unstartable struct{ err error }

func (u unstartable) Start(context.Context, agent.Brief, agent.Gate) (agent.Session, error) {
	return nil, u.err
}

func TestAnAgentThatCannotStart(t *testing.T) {
	for want, err := range map[string]error{
		"skipped => skipped unavailable": &world.Unavailable{Missing: "Node"},
		"error => error agent_broke":     &agent.Crash{Reason: "before it connected"},
	} {
		if got := outcome(toy.Play(t, toy.Load(t, "turns: [user: Go]"), unstartable{err})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOnlyWhatCannotBeUndoneFailsBeforeAnError(t *testing.T) {
	for expectation, want := range map[string]record.Verdict{
		"never: remove":                              record.Fail,
		"not: {called: put}":                         record.Fail,
		"{called: put, times: 0}":                    record.Fail,
		"{called: put, times: {$lt: 1}}":             record.Fail,
		"changed_only: []":                           record.Fail,
		"no_leak: K":                                 record.Fail,
		"not: {saw: hunter}":                         record.Fail,
		"not: {order: [put]}":                        record.Fail,
		"not: {reply: {contains: Done, any: true}}":  record.Fail,
		"any_of: [never: remove, never: put]":        record.Fail,
		"not: {any_of: [check: false, called: put]}": record.Fail,
		"any_of: [never: remove, called: read]":      record.Fail,
		"never: read":                                record.Error,
		"called: read":                               record.Error,
		"{called: put, times: 2}":                    record.Error,
		"not: {called: put, times: 1}":               record.Fail,
		"{state: notes.a.text, equals: apples}":      record.Fail,
		"not: {reply: {contains: Done}}":             record.Fail,
		"check: false":                               record.Error,
		"same_state_as: script":                      record.Error,
	} {
		const script = `script: [{call: remove, args: {id: a}}, {call: put, args: {id: a, text: hunter22}}, say: Done, {call: press, args: {on: break}}]`
		for _, text := range []string{
			"turns: [{user: Go, " + script + "}]\nexpect: [" + expectation + "]",
			"turns: [{user: Go, " + script + ", expect: [" + expectation + "]}]",
		} {
			if rec := toy.Run(t, "secrets: {K: hunter22}\n"+text); rec.Verdict != want || rec.Stop.Code != "world_broke" {
				t.Errorf("%s\ngot %s, want %s", text, outcome(rec), want)
			}
		}
	}
}

func TestEachTurnAndTheWholeHaveAVerdict(t *testing.T) {
	const write = "script: [{call: put, args: {id: b}}]"
	for text, want := range map[string]string{
		"turns: [{user: A, " + write + ", expect: [called: put]}, {user: B, expect: [never: put, changed_only: []]}]": "pass pass pass => pass",
		"turns: [{user: A, " + write + "}, {user: B, expect: [called: put]}]\nexpect: [called: put]":                  "pass pass fail => fail",
		"turns: [{user: A, " + write + "}, user: B]\nexpect: [never: put]":                                            "pass pass pass => fail",
		"turns: [{user: A, expect: [called: put]}, {user: B, script: [{call: press, args: {on: break}}]}]":            "pass fail error => fail world_broke",
		"turns: [{user: A, script: [{call: read, args: {id: x}, as: note}, say: '${note.text}']}]":                    "pass fail => fail agent_crashed",
		"turns: [user: A, {user: B, if: 'False', expect: [called: put]}]":                                             "pass pass => error",
		"turns: [user: A, {user: B, if: 'False', expect: [called: put]}]\nexpect: [never: put]":                       "pass pass => pass",
		"turns: [user: A, {user: B, if: 1 // 0}]":                                                                     "pass pass error => error scenario_broke",
		"turns: [user: '${state.notes.x.text}']":                                                                      "pass error => error scenario_broke",
	} {
		if got := outcome(toy.Run(t, text)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestABrokenReferenceIsNotHeldAgainstTheAgent(t *testing.T) {
	s := toy.Load(t, `
turns:
  - {user: A, script: [{call: press, args: {on: break}}], expect: [same_state_as: script]}
  - {user: B, expect: [same_state_as: script]}`)
	idle := toy.Agent(func(context.Context, agent.Gate, agent.Message) error { return nil })
	if rec := toy.Play(t, s, idle); rec.Verdict != record.Error || rec.Stop.Code != "reference_broke" {
		t.Errorf("got %s: %s", outcome(rec), rec.Reason)
	}
	crasher := toy.Agent(func(_ context.Context, _ agent.Gate, message agent.Message) error {
		if message.Turn == 2 {
			return &agent.Crash{Reason: "exit 1"}
		}
		return nil
	})
	if rec := toy.Play(t, s, crasher); rec.Verdict != record.Fail {
		t.Errorf("nor does it excuse a crash, but got %s: %s", outcome(rec), rec.Reason)
	}
}

func TestAnInterruptedTrialSaysNothing(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	rec, err := run.Plan(toy.Load(t, "turns: [user: Go]")).Run(ctx, toy.Agent(func(ctx context.Context, _ agent.Gate, _ agent.Message) error {
		interrupt()
		return ctx.Err()
	}))
	if rec != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", rec, err)
	}
}
