package gate

import (
	"cmp"
	"slices"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// This file handles calls that come when it is not the agent's turn, or in a reply that cannot be
// used. They are not run, but they are attempts, and expectations such as `never` must see them.

// CodeLate is the code of such a call.
const CodeLate = "not_running"

const (
	lateReason     = "outside_turn"
	withheldReason = "reply_not_usable"
)

// Withhold implements [agent.Recorder].
func (g *Gate) Withhold(call agent.Call) {
	call, size := recordable(call)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.checkMayAct() == nil && g.countCall(size) == nil {
		g.recordUnrun(g.turn().Number, call, withheldReason, "The reply that held this call was blocked or broke off.")
	}
}

// CallLate implements [agent.Recorder].
func (g *Gate) CallLate(turn int, call agent.Call) error {
	call, size := recordable(call)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.recordLate(turn, call, size)
	return cmp.Or(g.checkMayAct(), errClosed)
}

// CameLate reports whether events begin with a call that came late.
func CameLate(events []record.Event) bool { return refusedFor(events, lateReason) }

// WasWithheld reports whether events begin with a call that Withhold recorded.
func WasWithheld(events []record.Event) bool { return refusedFor(events, withheldReason) }

func refusedFor(events []record.Event, reason string) bool {
	return len(events) > 1 && events[1].Authorization != nil && events[1].Authorization.Reason == reason
}

// AgentDone waits for a call that is under way, and makes all further calls late
// until the gate is opened again.
func (g *Gate) AgentDone() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.done, g.doneTurn = g.ctx, g.turn().Number
}

// lastTurn returns the number of the turn in which the agent acts, or last did.
func (g *Gate) lastTurn() int {
	if g.ctx == nil {
		return g.doneTurn
	}
	return g.turn().Number
}

// recordLate records a refused attempt as the last thing that happened in a turn.
// It counts against the limits like any other call.
func (g *Gate) recordLate(turn int, call agent.Call, size int) {
	// A failed trial needs no more evidence, but a late call can still turn an error into a failure.
	if stop := g.record.Stop; stop != nil && stop.Verdict == record.Fail {
		return
	}
	if g.countStep() != nil || g.countCall(size) != nil {
		return
	}
	g.attempts[call.Tool]++
	if limit, limited := g.scenario.Limits.Calls[call.Tool]; limited && g.attempts[call.Tool] > limit {
		g.stopAtCallLimit(call.Tool, limit)
	}
	g.recordUnrun(turn, call, lateReason, "The call came when it was not the agent's turn, so it was not run.")
}

// recordUnrun adds a refused call at the end of a turn, even if the next one has begun.
func (g *Gate) recordUnrun(turn int, call agent.Call, reason, message string) {
	events := []record.Event{
		{Kind: record.KindCall, Args: call.Args},
		{Kind: record.KindAuthorization, Authorization: &record.Authorization{Reason: reason}},
		{Kind: record.KindResult, Result: &record.Result{Err: &world.Error{Code: CodeLate, Message: message}}},
	}
	r := g.record
	at := len(r.Events)
	for at > 0 && r.Events[at-1].Turn > turn {
		at--
	}
	now := time.Since(r.Timing.Started).Microseconds()
	if at < len(r.Events) {
		// The times stay in order. The lists are clipped so that Insert copies them,
		// because a watcher may still be reading the old ones.
		now = r.Timing.Events[at]
		r.Events, r.Timing.Events = slices.Clip(r.Events), slices.Clip(r.Timing.Events)
	}
	for i := range events {
		events[i].Turn, events[i].Call, events[i].Tool = turn, g.calls, call.Tool
	}
	r.Events = slices.Insert(r.Events, at, events...)
	r.Timing.Events = slices.Insert(r.Timing.Events, at, slices.Repeat([]int64{now}, len(events))...)
	for i := at; i < len(r.Events); i++ {
		r.Events[i].Seq = i + 1
	}
	if g.watch != nil {
		g.watch(r)
	}
}
