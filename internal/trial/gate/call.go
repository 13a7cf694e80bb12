package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// Call implements [agent.Gate]. The call runs under the turn's context and not
// the caller's: an agent that stops waiting must not break the world.
func (g *Gate) Call(_ context.Context, call agent.Call) (agent.Result, error) {
	call, size := recordable(call)
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.checkMayAct(); err != nil {
		g.recordLate(g.lastTurn(), call, size)
		return agent.Result{}, err
	}
	if err := g.countCall(size); err != nil {
		return agent.Result{}, err
	}
	g.recordIdleRequests()
	e, allowed, attempt := g.attempt(call, func(ctx context.Context) (decision, error) { return g.authorize(ctx, call.Tool, call.Args) })
	ran := allowed && g.dispatch(&e, call.Args.(value.Object))
	g.append(e)
	g.loop.noteResult(attempt, *e.Result)
	if ran {
		g.fireTriggers(call)
	}
	if g.record.Stop != nil || e.Result.Err == timeIsUp {
		return *e.Result, g.checkMayAct()
	}
	return *e.Result, nil
}

// recordable returns a call in the form that the record holds, and its size.
func recordable(call agent.Call) (agent.Call, int) {
	if call.Args == nil {
		call.Args = value.Object{}
	}
	call.Args = value.From(call.Args)
	args := measure(call.Args)
	if args.Depth > maxDepth && args.Size <= maxValue {
		call.Args = value.JSON(call.Args)
	}
	return call, args.Size + len(call.Tool)
}

// countCall gives the next call its number, or stops the trial if the record
// cannot hold a call of this size.
func (g *Gate) countCall(size int) error {
	if size > maxValue {
		return g.stop(record.Fail, "size_limit", fmt.Sprintf("The agent sent a call of more than %d MiB.", maxValue>>20))
	}
	if err := g.addTraffic(callSize + size); err != nil {
		return err
	}
	g.calls++
	return nil
}

func (g *Gate) stopAtCallLimit(tool string, limit int) {
	_ = g.stop(record.Fail, "call_limit", fmt.Sprintf("The agent ran past the limit on calls to %s, which is %d.", tool, limit))
}

// attempt records a call and the decision on it. It returns the event for the call's
// result, which holds the refusal if the call is not allowed.
func (g *Gate) attempt(call agent.Call, authorize func(context.Context) (decision, error)) (result record.Event, allowed bool, _ signature) {
	g.append(record.Event{Kind: record.KindCall, Call: g.calls, Tool: call.Tool, Args: call.Args})
	d, signature := g.decide(call, authorize)
	g.append(record.Event{Kind: record.KindAuthorization, Call: g.calls, Tool: call.Tool, Authorization: &d.Authorization})
	return record.Event{Kind: record.KindResult, Call: g.calls, Tool: call.Tool, Result: &record.Result{Err: d.refusal}}, d.Allowed, signature
}

// decide authorizes a call, and then applies the limit and the loop guard. It
// keeps the claims that were considered even where one of those two refuses.
func (g *Gate) decide(call agent.Call, authorize func(context.Context) (decision, error)) (decision, signature) {
	type weighed struct {
		decision
		signature signature
	}
	ctx := g.ctx
	w, err := queryWorld(ctx, g, "authorizing "+call.Tool, func() (w weighed, err error) {
		w.signature = g.signature(call)
		w.decision, err = authorize(ctx)
		return w, err
	})
	g.attempts[call.Tool]++
	reason, message := g.loop.refusal(w.signature)
	switch limit, limited := g.scenario.Limits.Calls[call.Tool]; {
	case err != nil:
		w.decision = w.deny(worldBroke.Code, worldBroke.Code, worldBroke.Message)
	case limited && g.attempts[call.Tool] > limit:
		w.decision = w.deny(CodeLimit, "call_limit", fmt.Sprintf("The limit on calls to %s is %d, and the trial is over.", call.Tool, limit))
		g.stopAtCallLimit(call.Tool, limit)
	case reason != "":
		w.decision = w.deny(CodeLoop, reason, message)
	}
	return w.decision, w.signature
}

// dispatch sends an allowed call to the world, unless an injected fault blocks it. It reports
// whether the call ran without ending the trial. A failure of the world stops the trial.
func (g *Gate) dispatch(e *record.Event, args value.Object) bool {
	ctx := g.ctx
	due := g.faults.due(e.Tool, args)
	if first := g.firstApplicable(due, e.Tool, args); first != nil && preempts(first.Kind) {
		first.fail(e)
		return false
	}
	if g.runInWorld(ctx, e, func() (any, error) { return g.world.Call(ctx, e.Tool, args) }) != nil {
		return false
	}
	if err := e.Result.Err; err == nil {
		g.applyResultFault(e, args, due)
	} else if err.Fatal {
		_ = g.stop(record.Fail, err.Code, err.Message)
		return false
	}
	return true
}

// A trigger is a `during` act and the count of the calls that it has seen.
type trigger struct {
	scenario.Trigger
	seen int
}

func (g *Gate) fireTriggers(call agent.Call) {
	for i := range g.triggers {
		t := &g.triggers[i]
		if !selects(t.After, call.Tool, call.Args) {
			continue
		}
		t.seen++
		if t.seen == t.After.N && g.act(g.ctx, t.Cue) != nil {
			return
		}
	}
}

func selects(s scenario.Selector, tool string, args any) bool {
	return slices.Contains(s.Tools, tool) && match.Subset(s.Args, args)
}
