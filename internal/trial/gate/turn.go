package gate

import (
	"context"
	"time"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file has the methods that package trial calls. For each turn it calls Begin, Act for each act,
// User or Wake, Open, and then End. An error that they return is the [record.Stop] that ended the trial.

// Begin starts a turn.
func (g *Gate) Begin(number int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.record.Turns = append(g.record.Turns, record.Turn{Number: number})
	g.start, g.loop, g.triggers = g.state, loopGuard{}, nil
}

// Renew resets the counts for the limits on steps and calls.
func (g *Gate) Renew() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.steps, g.attempts = 0, map[string]int{}
}

// Act performs an act.
func (g *Gate) Act(ctx context.Context, cue world.Cue) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.act(ctx, cue)
}

// act performs and records an act. A refusal does not stop the trial, because the agent is
// usually the cause: for example, an act cannot answer a question that the agent never asked.
func (g *Gate) act(ctx context.Context, cue world.Cue) error {
	var e record.Event
	defer func() { g.append(e) }()
	return g.perform(ctx, cue, &e)
}

// perform lets the world do an act, and describes it in e.
func (g *Gate) perform(ctx context.Context, cue world.Cue, e *record.Event) error {
	// An act has its own time limit, and does not count against the agent's.
	defer bounded.Pause(ctx)()
	ctx, cancel := context.WithTimeout(noDeadline{ctx}, actTime)
	defer cancel()
	*e = record.Event{Kind: record.KindAct, Tool: cue.Act, Result: &record.Result{}}
	args, err := expr.Fill(cue.Args, g.scope)
	if err != nil {
		e.Result.Err = world.Refuse("unresolved", "%v", err)
		return nil
	}
	e.Args = args
	act := scenario.FindTool(g.scenario.World.Acts, cue.Act)
	if act == nil {
		e.Result.Err = world.Refuse(CodeAbsent, "The world has no such act.")
		return g.stop(record.Error, "world_broke", "The world has no act named "+cue.Act+".")
	}
	if reason, message, err := validate(act, args); err != nil {
		e.Result.Err = worldBroke
		return g.stopBrokenWorld(cue.Act, err)
	} else if reason != "" {
		e.Result.Err = &world.Error{Code: CodeInvalid, Message: message}
		return nil
	}
	err = g.runInWorld(ctx, e, func() (any, error) { return g.world.Act(ctx, cue.Act, args.(value.Object)) })
	if len(e.Diff) > 0 {
		// In a changed world, the same call is a new attempt.
		g.loop.failures = 0
	}
	return err
}

// actTime bounds one act.
const actTime = 2 * time.Minute

// A noDeadline hides its context's deadline. [context.WithTimeout] sets no timer if
// the parent's deadline seems to come first, and that of a paused budget never comes.
type noDeadline struct{ context.Context }

func (noDeadline) Deadline() (time.Time, bool) { return time.Time{}, false }

// User records the user's message.
func (g *Gate) User(text string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.append(record.Event{Kind: record.KindUser, Text: text})
}

// Wake delivers the world's pending wake and returns its message, or "" if none
// is pending.
func (g *Gate) Wake(ctx context.Context) (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	waker, ok := g.world.(world.Waker)
	if !ok {
		return "", g.stop(record.Error, "no_wakes", "This turn has no `user`, and this world never wakes an agent.")
	}
	e := record.Event{Kind: record.KindWake, Tool: "wake"}
	err := g.runInWorld(ctx, &e, func() (any, error) { return waker.Wake(ctx) })
	e.Text, _ = e.Result.Output.(string)
	e.Tool, e.Result = "", nil
	if e.Text == "" && err == nil {
		g.append(record.Event{Kind: record.KindNote, Code: "no_wake", Text: "No wake was pending, so the agent was not woken."})
	}
	if e.Text != "" || len(e.Diff)+len(e.Ledger) > 0 {
		g.append(e)
	}
	return e.Text, err
}

// Expose works out and records which tools the turn offers.
func (g *Gate) Expose(ctx context.Context) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	type offer struct {
		tools    []world.Tool
		exposure record.Exposure
	}
	o, err := queryWorld(ctx, g, "exposure", func() (o offer, _ error) {
		o.tools, o.exposure = g.expose(g.scenario.World.Tools)
		return o, nil
	})
	g.exposed = o.tools
	// What a hosted program offers is known only from its requests.
	if !g.scenario.World.Hosted {
		g.turn().Exposure = o.exposure
	}
	return err
}

// Open lets the agent act until ctx ends or End is called.
func (g *Gate) Open(ctx context.Context, during []scenario.Trigger) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.ctx = ctx
	for _, t := range during {
		g.triggers = append(g.triggers, trigger{Trigger: t})
	}
}

// End closes the turn: it observes the world a last time, and records the turn's
// diff. It returns the trial's stop, if there is one.
func (g *Gate) End(ctx context.Context) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	opened := g.ctx != nil
	g.closePermits(ctx)
	g.ctx = nil
	if !g.unobservable {
		g.observeEnd(ctx, opened)
	}
	g.recordIdleRequests()
	start, end := g.start, g.state
	for _, ledger := range g.record.Ledgers {
		start, end = start.Without(ledger), end.Without(ledger)
	}
	g.turn().Diff = world.Compare(start, end).Spliced()
	if g.record.Stop != nil {
		return g.record.Stop
	}
	return nil
}

// Scope returns what an expression can read of the trial so far.
func (g *Gate) Scope() *expr.Scope {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.scope()
}
