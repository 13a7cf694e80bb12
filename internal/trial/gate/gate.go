// Package gate is the only way from an agent to a world. It exposes tools,
// authorizes and validates calls, keeps the limits, injects faults, guards
// against loops, and writes the trial's events as it goes.
//
// The record that it writes is not yet redacted, and must not leave the trial.
package gate

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// A Gate serves one trial. The agent uses it as an [agent.Gate] and an
// [agent.Recorder]. The other methods are for the trial.
type Gate struct {
	// images has the bytes of each image in the record, by its hash.
	images sync.Map

	// Spending may be set before the agent starts, and tells what its usage costs.
	Spending func(record.Usage) *record.Spending

	scenario *scenario.Scenario
	world    world.World
	// scope gives what the placeholders in an act's arguments can read.
	scope func() *expr.Scope

	// requestFaults guards the counts of the faults that strike requests to services.
	requestFaults sync.Mutex
	// mu is held for the whole of a call, which gives parallel calls one order.
	mu     sync.Mutex
	record *record.Trial
	// state is the last one observed, and start the one that the turn began with.
	state, start world.State
	// unobservable says that the world must not be observed again: it has broken,
	// and its code may still be running.
	unobservable bool
	// ctx bounds the agent's part of the turn. It is nil outside that part.
	ctx context.Context
	// done is the last value of ctx for which AgentDone was called, and doneTurn is the turn in which that happened.
	done     context.Context
	doneTurn int
	exposed  []world.Tool
	// offered are the tools that a program has offered its model in this turn, and
	// permits the decisions on the calls that it runs itself.
	offered  []world.Tool
	permits  []*permit
	triggers []trigger
	loop     loopGuard
	faults   faults
	steps    int
	calls    int
	// stepTraffic counts the bytes of the recorded steps, and traffic the bytes of the other events.
	traffic, stepTraffic int
	attempts             map[string]int
	watch                func(*record.Trial)
}

// New returns a gate to a world in the state rec.Seed. It appends to rec.
func New(s *scenario.Scenario, w world.World, rec *record.Trial, scope func() *expr.Scope) *Gate {
	g := &Gate{
		scenario: s, world: w, scope: scope, record: rec, state: rec.Seed,
		faults: newFaults(s.Faults), attempts: map[string]int{},
	}
	g.intercept()
	return g
}

// errClosed answers an agent that acts when it is not its turn.
var errClosed = errors.New("no turn is under way")

// checkMayAct returns the reason why the agent may not act now, or nil if it may.
func (g *Gate) checkMayAct() error {
	switch {
	case g.record.Stop != nil:
		return g.record.Stop
	case g.ctx == nil || g.ctx == g.done:
		return errClosed
	}
	return g.ctx.Err()
}

// Tools implements [agent.Gate].
func (g *Gate) Tools() []world.Tool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.exposed
}

// Step implements [agent.Gate].
func (g *Gate) Step() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.checkMayAct(); err != nil {
		return err
	}
	return g.countStep()
}

func (g *Gate) countStep() error {
	g.steps++
	if g.steps > g.scenario.Limits.Steps {
		return g.stop(record.Fail, "step_limit", fmt.Sprintf("The agent ran past the limit of %d steps.", g.scenario.Limits.Steps))
	}
	return nil
}

// Say implements [agent.Gate]. A message is recorded even if a limit has just stopped the
// trial, since it may hold a secret that no_leak must see.
func (g *Gate) Say(text string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.ctx == nil || text == "":
	case len(text) > maxValue:
		_ = g.stop(record.Fail, "size_limit", fmt.Sprintf("The agent sent a reply of more than %d MiB.", maxValue>>20))
	case g.addTraffic(callSize+len(text)) == nil:
		g.append(record.Event{Kind: record.KindReply, Text: text})
	}
}

// Note implements [agent.Gate].
func (g *Gate) Note(code, text string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.addTraffic(callSize+len(text)) == nil {
		g.append(record.Event{Kind: record.KindNote, Code: code, Text: text})
	}
}

// Spend implements [agent.Gate].
func (g *Gate) Spend(usage record.Usage) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.record.Usage.Add(usage)
	spent := &record.Spending{Usage: g.record.Usage}
	if g.Spending != nil {
		spent = g.Spending(spent.Usage)
	}
	if over := g.scenario.Limits.Overrun(spent); over != nil {
		_ = g.stop(over.Verdict, over.Code, over.Message)
	}
}

// Stop ends the trial early. If it has already been stopped, the earlier stop is kept and returned.
func (g *Gate) Stop(verdict record.Verdict, code, message string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.stop(verdict, code, message)
}

func (g *Gate) stop(verdict record.Verdict, code, message string) error {
	if g.record.Stop == nil {
		g.record.Stop = &record.Stop{Turn: g.turn().Number, Verdict: verdict, Code: code, Message: message}
	}
	return g.record.Stop
}

// Invalidate implements [agent.Recorder]. The trial is judged as if it had stopped
// in the given turn.
func (g *Gate) Invalidate(turn int, reason string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.record.Stop == nil {
		g.record.Stop = &record.Stop{Turn: turn, Verdict: record.Error, Code: "agent_broke", Message: reason}
	}
}

// OutOfTime stops the trial because the agent used up its time.
func (g *Gate) OutOfTime() error {
	return g.Stop(record.Fail, "time_limit", fmt.Sprintf("The agent ran past the time limit of %s.", g.scenario.Limits.Time))
}

// Seal ends the record. Whatever an agent does after its trial goes into another
// record, which nobody reads.
func (g *Gate) Seal() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.ctx, g.watch, g.record, g.doneTurn = nil, nil, &record.Trial{Turns: []record.Turn{{}}}, 0
}

func (g *Gate) turn() *record.Turn { return &g.record.Turns[len(g.record.Turns)-1] }

func (g *Gate) append(e record.Event) {
	r := g.record
	e.Seq, e.Turn = len(r.Events)+1, g.turn().Number
	if r.Events == nil {
		// Events are large, and copying them as the list grows shows in a profile.
		r.Events = make([]record.Event, 0, 32)
	}
	r.Events = append(r.Events, e)
	r.Timing.Events = append(r.Timing.Events, time.Since(r.Timing.Started).Microseconds())
	if g.watch != nil {
		g.watch(r)
	}
}
