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
	// observeTime bounds one look at the state. It is apart from the agent's time,
	// so that what a last call did is seen even as that time runs out.
	observeTime = time.Minute
	// retryTime is how long observing must keep failing before that counts.
	retryTime = 3 * time.Second

	codeUnreadable = "state_unreadable"
)

// observe reads the state, and sets in e how it differs from the last one. If
// that fails, e has what could still be seen.
func (g *Gate) observe(ctx context.Context, e *record.Event) error {
	defer bounded.Pause(ctx)()
	state, err := g.look(ctx, g.state)
	g.accept(state, e)
	return err
}

// look returns the state. What cannot be read stays as it was in last.
func (g *Gate) look(ctx context.Context, last world.State) (world.State, error) {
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

// accept makes a state the current one, and sets in e what has changed and which
// requests were sent.
func (g *Gate) accept(state world.State, e *record.Event) {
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
		// An interrupted trial is thrown away, but one that is out of time is judged.
		if errors.Is(ctx.Err(), context.Canceled) && g.ctx == nil {
			break
		}
		time.Sleep(pause)
		err = try()
	}
	return err
}

// isOutage reports whether a failure to observe says nothing about the state.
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

// blame stops the trial if observing failed. The last observation worked, so if
// only the agent has acted since then, it is the agent that broke the state.
func (g *Gate) blame(err error, byAgent bool) error {
	if err == nil {
		return nil
	}
	earlier := g.record.Stop
	_, explained := errors.AsType[*world.ObserveError](err)
	// A world that has broken may well be unable to observe. The agent is
	// then blamed only if the world's error says that the state is at fault.
	blameless := !byAgent || isOutage(err) || !explained && earlier != nil && earlier.Code == worldBroke.Code
	// A world that explains its failure may have other observers, which still have
	// the end of the turn to see.
	defer func() { g.unobservable = !explained }()
	if blameless {
		return g.broke("observing its state", err)
	}
	message := fmt.Sprintf("The agent left the world in a state that cannot be observed: %v", err)
	if earlier != nil && earlier.Verdict != record.Fail {
		// The agent's failure takes the place of the error, since a resume would run an error again.
		g.record.Stop, message = nil, message+" (The trial had also stopped: "+earlier.Message+")"
	}
	return g.stop(record.Fail, codeUnreadable, message)
}

// observeEnd records what has changed since the last call. opened says that the
// agent had a turn, whose writes may still be on their way.
func (g *Gate) observeEnd(ctx context.Context, opened bool) {
	state := g.state
	if opened && g.scenario.World.Quiet > 0 {
		var err error
		if state, err = g.awaitQuiet(ctx); err != nil {
			_ = g.blame(err, g.agentActedLast())
		}
	}
	if ender, ok := g.world.(world.TurnEnder); ok && !g.unobservable {
		err := g.retryObserving(ctx, func() error { return bounded.Do(ctx, func() error { return ender.EndTurn(ctx) }) })
		if err != nil {
			// Its observers last ran in the turn before, so any act of this one may be the cause.
			call, act := g.touches()
			_ = g.blame(err, call > 0 && act == 0)
		}
	}
	if !g.unobservable {
		var err error
		if state, err = g.look(ctx, state); err != nil {
			_ = g.blame(err, g.agentActedLast())
		}
	}
	e := record.Event{Kind: record.KindDrift}
	g.accept(state, &e)
	g.appendDrift(e)
}

func (g *Gate) agentActedLast() bool {
	call, act := g.touches()
	return call > act
}

// touches returns the places in the record of this turn's last call that reached
// the world, and of its last act or wake. Each is 0 if there was none.
func (g *Gate) touches() (call, act int) {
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
