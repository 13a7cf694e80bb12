package gate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"syscall"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// This file observes the state, and decides who is to blame if that fails.

const (
	// observeTime limits one observation. It is separate from the agent's time limit, so that
	// the effects of a last call are recorded even if the agent has run out of time.
	observeTime = time.Minute
	// retryTime is how long a failing observation is retried.
	retryTime = 3 * time.Second

	codeUnreadable = "state_unreadable"
)

// observe reads the state, and sets in e how it differs from the last one. If
// that fails, e has what could still be seen.
func (g *Gate) observe(ctx context.Context, e *record.Event) error {
	defer bounded.Pause(ctx)()
	state, err := g.readState(ctx, g.state)
	g.recordState(state, e)
	return err
}

// readState observes the world. If that fails, it returns last, updated with the collections that could be read.
func (g *Gate) readState(ctx context.Context, last world.State) (world.State, error) {
	var state world.State
	err := g.retryObserving(ctx, func() (err error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), observeTime)
		defer cancel()
		state, err = bounded.Call(ctx, func() (world.State, error) { return g.world.Observe(ctx) })
		return err
	})
	if err == nil {
		return state, nil
	}
	if failure, ok := errors.AsType[*world.ObserveError](err); ok {
		for name, collection := range failure.Seen.All() {
			last = last.With(name, collection)
		}
	}
	return last, err
}

// recordState makes a state the current one, and sets in e what has changed and which
// requests were sent.
func (g *Gate) recordState(state world.State, e *record.Event) {
	e.Diff, e.Ledger = world.Compare(g.state, state).Spliced().Split(g.record.Ledgers)
	// A change is recorded even if it is over the size limit. The next call or reply then stops the trial.
	g.traffic += diffSize(e.Diff) + diffSize(e.Ledger)
	if len(e.Diff) > 0 && g.turn().Number > 0 {
		g.faults.past = new(g.state)
	}
	g.state, e.Requests = state, g.takeRequests()
}

// retryObserving tries again after a failure that could be held against the agent, since
// the observer may only have met a file that was half written, or a lock.
func (g *Gate) retryObserving(ctx context.Context, try func() error) error {
	err := try()
	if stop := g.record.Stop; stop != nil && stop.Code == codeUnreadable {
		return err
	}
	failed := time.Now()
	for pause := 100 * time.Millisecond; err != nil && !isOutage(err) && time.Since(failed) < retryTime; pause *= 2 {
		// Stop retrying if the trial was interrupted, since it is discarded. One that timed out is still judged.
		if errors.Is(ctx.Err(), context.Canceled) && g.ctx == nil {
			break
		}
		time.Sleep(pause)
		err = try()
	}
	return err
}

// isOutage reports whether an observation failed for an outside reason, and not because of the state.
func isOutage(err error) bool {
	if failure, ok := errors.AsType[*world.ObserveError](err); ok {
		return failure.Outage
	}
	_, missing := errors.AsType[*world.Unavailable](err)
	_, network := errors.AsType[*net.OpError](err)
	return missing || network || slices.ContainsFunc([]error{context.DeadlineExceeded, context.Canceled, syscall.ENOSPC}, func(cause error) bool {
		return errors.Is(err, cause)
	})
}

// stopIfUnobservable stops the trial if observing failed. The last observation worked, so if
// only the agent has acted since then, it is the agent that broke the state.
func (g *Gate) stopIfUnobservable(err error, byAgent bool) error {
	if err == nil {
		return nil
	}
	earlier := g.record.Stop
	_, explained := errors.AsType[*world.ObserveError](err)
	// A world that has broken may well be unable to observe. The agent is
	// then blamed only if the world's error says that the state is at fault.
	blameless := !byAgent || isOutage(err) || !explained && earlier != nil && earlier.Code == worldBroke.Code
	// An ObserveError may concern only one observer, so the others still run at the end of the turn.
	defer func() { g.unobservable = !explained }()
	if blameless {
		return g.stopBrokenWorld("observing its state", err)
	}
	message := fmt.Sprintf("The agent left the world in a state that cannot be observed: %v", err)
	if earlier != nil && earlier.Verdict != record.Fail {
		// The agent's failure takes the place of the error, since a resume would run an error again.
		g.record.Stop, message = nil, message+" (The trial had also stopped: "+earlier.Message+")"
	}
	return g.stop(record.Fail, codeUnreadable, message)
}

// observeEnd records what has changed since the last call. opened says that the agent acted
// in this turn, so it may have writes that are still queued.
func (g *Gate) observeEnd(ctx context.Context, opened bool) {
	state := g.state
	if opened && g.scenario.World.Quiet > 0 {
		var err error
		if state, err = g.awaitQuiet(ctx); err != nil {
			_ = g.stopIfUnobservable(err, g.agentActedLast())
		}
	}
	if ender, ok := g.world.(world.TurnEnder); ok && !g.unobservable {
		err := g.retryObserving(ctx, func() error { return bounded.Do(ctx, func() error { return ender.EndTurn(ctx) }) })
		if err != nil {
			// These observers last ran in the previous turn, so the agent is blamed only if this turn had no act.
			call, act := g.lastCallAndAct()
			_ = g.stopIfUnobservable(err, call > 0 && act == 0)
		}
	}
	if !g.unobservable {
		var err error
		if state, err = g.readState(ctx, state); err != nil {
			_ = g.stopIfUnobservable(err, g.agentActedLast())
		}
	}
	e := record.Event{Kind: record.KindDrift}
	g.recordState(state, &e)
	g.appendDrift(e)
}

func (g *Gate) agentActedLast() bool {
	call, act := g.lastCallAndAct()
	return call > act
}

// lastCallAndAct returns the Seq of the result of this turn's last call that reached the
// world, and the Seq of its last act or wake. Each is 0 if there was none.
func (g *Gate) lastCallAndAct() (call, act int) {
	allowed := false
	for _, e := range g.record.EventsOf(g.turn().Number) {
		switch e.Kind {
		case record.KindAuthorization:
			allowed = e.Authorization.Allowed
		case record.KindResult:
			if allowed && !preempts(e.Fault) {
				call = e.Seq
			}
		case record.KindAct, record.KindWake:
			act = e.Seq
		}
	}
	return call, act
}
