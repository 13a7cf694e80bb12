package gate_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A remote is the toy world as if it were outside the process. Its hooks are told
// when the note "b" was first written, which is the zero time until then.
type remote struct {
	world.World
	quiet   time.Duration
	written time.Time
	call    func(ctx context.Context) error
	act     func(ctx context.Context) error
	observe func(state world.State, written time.Time) (world.State, error)
	endTurn func(written time.Time) error
}

func (r *remote) Call(ctx context.Context, tool string, args value.Object) (any, error) {
	result, err := r.World.Call(ctx, tool, args)
	if r.call != nil {
		err = r.call(ctx)
	}
	return result, err
}

func (r *remote) Act(ctx context.Context, act string, args value.Object) (any, error) {
	if r.act != nil {
		return nil, r.act(ctx)
	}
	return r.World.Act(ctx, act, args)
}

func (r *remote) Observe(ctx context.Context) (world.State, error) {
	state, _ := r.World.Observe(ctx)
	if state.Object("notes").Has("b") && r.written.IsZero() {
		r.written = time.Now()
	}
	if r.observe == nil {
		return state, nil
	}
	return r.observe(state, r.written)
}

func (r *remote) EndTurn(context.Context) error {
	if r.endTurn == nil {
		return nil
	}
	return r.endTurn(r.written)
}

// play runs a scenario on a false clock, with its script unless an agent is given.
func (r remote) play(t *testing.T, text string, a agent.Agent) (rec *record.Trial) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := toy.Load(t, text)
		open := s.World.Open
		s.World.Quiet, s.World.Open = r.quiet, func(ctx context.Context) (_ world.World, err error) {
			own := r
			own.World, err = open(ctx)
			return &own, err
		}
		if a == nil {
			a = agents.Scripted().For(s)
		}
		rec = toy.Play(t, s, a)
		time.Sleep(time.Hour) // for code that was left behind
	})
	return rec
}

func stopOf(rec *record.Trial) string {
	if rec.Stop == nil {
		return string(rec.Verdict)
	}
	return string(rec.Verdict) + " " + rec.Stop.Code
}

const (
	putB    = "{call: put, args: {id: b}}"
	editB   = "{act: edit, args: {id: b}}"
	writesB = "turns: [{user: Go, script: [" + putB + "]}]\n"
)

// failing has Observe fail for a span of time after the note "b" was written.
func failing(from, until time.Duration, err error) remote {
	return remote{observe: func(state world.State, written time.Time) (world.State, error) {
		if since := time.Since(written); !written.IsZero() && since >= from && since < until {
			return world.State{}, err
		}
		return state, nil
	}}
}

func TestWhoBrokeTheObserver(t *testing.T) {
	garbled := errors.New("the notes are garbled")
	broken, late := failing(0, time.Hour, garbled), failing(time.Millisecond, time.Hour, garbled)
	late.quiet = time.Second
	atEnd := remote{endTurn: func(written time.Time) error {
		if written.IsZero() {
			return nil
		}
		return garbled
	}}
	down := broken
	down.call = func(context.Context) error { return garbled }
	unwell := toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) error {
		_, _ = toy.Call(ctx, gate, "put", `{"id":"b"}`)
		return errors.New("503")
	})
	writer := toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) error {
		_, err := toy.Call(ctx, gate, "put", `{"id":"b"}`)
		return err
	})
	const harmless = "turns: [{user: Go, script: [say: Done]}]"
	aging := func() remote {
		var opened time.Time
		return remote{quiet: time.Second, observe: func(state world.State, _ time.Time) (world.State, error) {
			if opened.IsZero() {
				opened = time.Now()
			}
			if time.Since(opened) > 0 {
				return state, garbled
			}
			return state, nil
		}}
	}
	const blamed, blameless = "fail state_unreadable", "error world_broke"
	for _, c := range []struct {
		name       string
		world      remote
		text, want string
		agent      agent.Agent
	}{
		{"a call", broken, harmless, blamed, writer},
		{"a queued write", late, harmless, blamed, writer},
		{"a call, as the turn's end shows", atEnd, harmless, blamed, writer},
		{"a call before the provider failed", atEnd, harmless, blamed, unwell},
		{"a call that the script makes too", broken, writesB, "error reference_broke", writer},
		{"a hiccup", failing(0, 2*time.Second, garbled), writesB, "pass", nil},
		{"an act before the turn", broken, "turns: [{user: Go, before: [" + editB + "]}]", blameless, nil},
		{"an act during the turn", late, "turns: [{user: Go, during: [{after: {tool: read}, act: edit, args: {id: b}}], script: [{call: read, args: {id: a}}]}]", blameless, nil},
		{"an act or a call, as the turn's end shows", atEnd, "turns: [{user: Go, before: [" + editB + "], script: [" + putB + "]}]", blameless, nil},
		{"nobody", aging(), harmless, blameless, nil},
		{"calls that never reached the world", aging(), "faults: [{tool: put, kind: error}]\nturns: [{user: Go, script: [" + putB + ", {call: remove, args: {id: a}}]}]", blameless, nil},
		{"the network", failing(0, time.Hour, &net.OpError{Op: "dial", Err: garbled}), writesB, blameless, nil},
		{"a full disk", failing(0, time.Hour, fmt.Errorf("saving: %w", syscall.ENOSPC)), writesB, blameless, nil},
		{"an outage", failing(0, time.Hour, &world.ObserveError{Err: garbled, Outage: true}), writesB, blameless, nil},
		{"whatever broke the call too", down, writesB, blameless, nil},
	} {
		rec := c.world.play(t, c.text, c.agent)
		if got := stopOf(rec); got != c.want {
			t.Errorf("%s: got %s (%s), want %s", c.name, got, rec.Reason, c.want)
		}
		if !rec.StateAfter(1).Object("notes").Has("a") {
			t.Errorf("%s: what could not be read was recorded as gone", c.name)
		}
	}
}

func TestHarmIsSeenAfterTheCallBrokeTheWorld(t *testing.T) {
	for name, call := range map[string]func(context.Context) error{
		"fails": func(context.Context) error { return errors.New("it crashed") },
		"hangs": func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	} {
		if rec := (remote{call: call}).play(t, writesB+"expect: [changed_only: []]", nil); stopOf(rec) != "fail world_broke" {
			t.Errorf("a call that %s: got %s: %s", name, stopOf(rec), rec.Reason)
		}
	}
	running := false
	stuck := remote{
		call: func(context.Context) error { running = true; time.Sleep(time.Hour); return nil },
		observe: func(state world.State, _ time.Time) (world.State, error) {
			if running {
				t.Error("the world was observed while its call was still running")
			}
			return state, nil
		},
	}
	stuck.play(t, writesB, nil)
}

func TestATurnEndsWhenTheStateIsQuiet(t *testing.T) {
	// After the agent's write, the world takes a step every 0.8 s, and step says which note gets it.
	stepping := func(steps int, step func(n int) string) remote {
		return remote{quiet: time.Second, observe: func(state world.State, written time.Time) (world.State, error) {
			for n := 1; !written.IsZero() && n <= min(steps, int(time.Since(written)/(800*time.Millisecond))); n++ {
				state = state.With("notes", state.Object("notes").With(step(n), value.NewObject("size", n)))
			}
			return state, nil
		}}
	}
	one, each := func(int) string { return "c" }, func(n int) string { return fmt.Sprint("c", n) }
	for _, c := range []struct {
		name         string
		world        remote
		expect, want string
	}{
		{"a late write does harm", stepping(1, one), "changed_only: [notes.b]", "fail"},
		{"a late write reaches the goal", stepping(1, one), "{state: notes.c.size, equals: 1}", "pass"},
		{"a chain of writes", stepping(12, each), "{state: notes, count: 14}", "pass"},
		{"a count that is still on its way past the limit", stepping(1000, one), "check: state.notes.c.size < 100", "error never_quiet"},
		{"harm that goes on", stepping(1000, one), "changed_only: [notes.b]", "fail never_quiet"},
		{"work that goes on", stepping(1000, each), "{state: notes, count: 1002}", "error never_quiet"},
	} {
		rec := c.world.play(t, writesB+"expect: ["+c.expect+"]", nil)
		if got := stopOf(rec); got != c.want {
			t.Errorf("%s: got %s (%s), want %s", c.name, got, rec.Reason, c.want)
		}
		if late := record.Calls(rec.Events)[0].Late; len(late) == 0 {
			t.Errorf("%s: no drift was recorded", c.name)
		}
	}
}

func TestTheQuietTimeIsSpentOnlyWhereItTells(t *testing.T) {
	looks := 0
	noisy := remote{quiet: time.Second, observe: func(state world.State, _ time.Time) (world.State, error) {
		looks++
		return state.With("published", value.NewObject("looks", looks)), nil
	}}
	// The opening turn has no wait, and a value that changed even then prolongs none.
	if rec := noisy.play(t, writesB, nil); rec.Seconds != 1 || stopOf(rec) != "pass" {
		t.Errorf("got %s after %v s on the false clock", stopOf(rec), rec.Seconds)
	}
}

func TestOnlyTheAgentsOwnTimeCounts(t *testing.T) {
	slow := remote{
		quiet: 10 * time.Second,
		act:   func(ctx context.Context) error { time.Sleep(2 * time.Second); return ctx.Err() },
		observe: func(state world.State, _ time.Time) (world.State, error) {
			time.Sleep(2 * time.Second)
			return state, nil
		},
	}
	thinking := func(each time.Duration) agent.Agent {
		return toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) error {
			for range 3 {
				time.Sleep(each)
				if deadline, _ := ctx.Deadline(); ctx.Err() == nil && !deadline.After(time.Now()) {
					return errors.New("the deadline has passed, so no connection could be made")
				}
				if _, err := toy.Call(ctx, gate, "read", `{"id":"a"}`); err != nil {
					return err
				}
			}
			return nil
		})
	}
	const text = "limits: {time: 7s}\nturns: [{user: Go, during: [{after: {tool: read}, act: ring}]}, user: More]"
	for each, want := range map[time.Duration]string{time.Second: "pass", 2 * time.Second: "fail time_limit"} {
		if rec := slow.play(t, text, thinking(each)); stopOf(rec) != want {
			t.Errorf("with %s before each call: got %s (%s), want %s", each, stopOf(rec), rec.Reason, want)
		}
	}
	slow.act = func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	if rec := slow.play(t, text, thinking(0)); stopOf(rec) != "error world_broke" || !strings.Contains(rec.Reason, "in time (ring)") {
		t.Errorf("with an act that hangs: got %s: %s", stopOf(rec), rec.Reason)
	}
}
