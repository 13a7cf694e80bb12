package gate

import (
	"context"
	"slices"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file handles the calls that a program runs itself. The gate decides and records
// them before the program hears of them, and fills in the results when they come back.

// Offer implements [agent.Recorder].
func (g *Gate) Offer(tools []world.Tool) (withheld []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.checkMayAct() != nil {
		return nil
	}
	tools = g.withRules(tools)
	exposed, _ := g.expose(tools)
	for _, tool := range tools {
		if scenario.FindTool(exposed, tool.Name) == nil {
			withheld = append(withheld, tool.Name)
		}
		if scenario.FindTool(g.offered, tool.Name) == nil {
			g.offered = append(g.offered, tool)
		}
	}
	_, g.turn().Exposure = g.expose(g.offered)
	return withheld
}

// withRules adds to a program's tools what the scenario says about them.
func (g *Gate) withRules(offered []world.Tool) []world.Tool {
	tools := slices.Clone(offered)
	for i, tool := range tools {
		if named := scenario.FindTool(g.scenario.World.Tools, tool.Name); named != nil {
			tools[i] = *named
		}
	}
	return tools
}

// abbreviate replaces what differs from trial to trial, such as the scratch folder's
// path, by its placeholder. A world does that itself for the calls that it runs.
func (g *Gate) abbreviate(v any) any {
	if w, ok := g.world.(interface{ Abbreviate(any) any }); ok {
		return w.Abbreviate(v)
	}
	return v
}

// A permit is the gate's decision on the calls of one reply.
type permit struct {
	gate  *Gate
	calls []permitted
	// returned says that the results have been filled in.
	returned bool
}

type permitted struct {
	agent.Call
	attempt signature
	due     []*armed
	// result is the call's result event. It has no output yet if the program runs the call.
	result record.Event
	runs   bool
}

// Permit implements [agent.Recorder]. It does not check arguments against the schema:
// what the program makes of wrong ones is part of what is tested.
func (g *Gate) Permit(offered []world.Tool, calls []agent.Call) (agent.Permit, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.checkMayAct() == nil && len(g.permits) == 0 {
		// Observe first, so that changes from the program's start-up are not attributed to its first call.
		g.observeDrift(g.ctx)
	}
	p, tools := &permit{gate: g}, g.withRules(offered)
	exposed, _ := g.expose(tools)
	for _, call := range calls {
		call, size := recordable(call)
		call.Args = g.abbreviate(call.Args)
		if g.checkMayAct() != nil {
			g.recordLate(g.lastTurn(), call, size)
		} else if g.countCall(size) == nil {
			p.calls = append(p.calls, g.permit(call, tools, exposed))
		}
	}
	if err := g.checkMayAct(); err != nil {
		p.cancel()
		return nil, err
	}
	g.permits = append(g.permits, p)
	return p, nil
}

func (g *Gate) permit(call agent.Call, tools, exposed []world.Tool) permitted {
	args, _ := call.Args.(value.Object)
	c := permitted{Call: call}
	c.result, c.runs, c.attempt = g.attempt(call, func(context.Context) (decision, error) {
		tool := scenario.FindTool(tools, call.Tool)
		if tool == nil {
			return g.absent(call.Tool, exposed), nil
		}
		return g.evaluate(tool, g.actor(), args).explain(tool), nil
	})
	if c.runs {
		c.due = g.faults.due(call.Tool, args)
		if first := g.firstApplicable(c.due, call.Tool, args); first != nil && preempts(first.Kind) {
			first.fail(&c.result)
			c.runs = false
		}
	}
	if !c.runs {
		g.loop.noteResult(c.attempt, *c.result.Result)
	}
	g.append(c.result)
	return c
}

// cancel records that the trial stopped before the program heard of the calls.
func (p *permit) cancel() {
	for _, c := range p.calls {
		if c.runs {
			c.result.Result = &record.Result{Err: &world.Error{Code: CodeLate, Message: "The trial had stopped, so the call was not run."}}
			p.gate.amend(c.result)
		}
	}
}

// Runs implements [agent.Permit].
func (p *permit) Runs(call int) bool { return p.calls[call].runs }

// Return implements [agent.Permit].
func (p *permit) Return(results []*agent.Result) ([]*agent.Result, error) {
	g := p.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ctx == nil {
		return nil, g.checkMayAct()
	}
	p.fillIn(g.ctx, results)
	told := make([]*agent.Result, len(p.calls))
	for i, c := range p.calls {
		told[i] = c.result.Result
	}
	if g.record.Stop != nil {
		return told, g.record.Stop
	}
	return told, nil
}

// fillIn observes what the calls did, and completes their result events.
func (p *permit) fillIn(ctx context.Context, results []*agent.Result) {
	g := p.gate
	var ran []*permitted
	for i := range p.calls {
		if c := &p.calls[i]; c.runs && !p.returned {
			ran = append(ran, c)
			if i < len(results) && results[i] != nil {
				g.takeResult(c, results[i])
			}
		}
	}
	p.returned = true
	if len(ran) > 0 && !g.unobservable {
		g.observeRan(ctx, ran)
	}
	for _, c := range ran {
		if r := c.result.Result; r.Err == nil && r.Output == nil && (len(c.result.Diff) == 0 || len(c.result.SharedWith) > 0) {
			c.result.Result = &record.Result{Unclear: true}
		}
		g.amend(c.result)
		g.loop.noteResult(c.attempt, *c.result.Result)
	}
}

func (g *Gate) takeResult(c *permitted, result *agent.Result) {
	if err := g.addResult(result); err != nil {
		_ = g.stop(record.Error, "record_full", "The call to "+c.Tool+" cannot be recorded: "+err.Error()+".")
		return
	}
	if result.Err != nil {
		result.Err.Message = g.abbreviate(result.Err.Message).(string)
	}
	if c.result.Result = result; result.Err == nil {
		result.Output = g.abbreviate(result.Output)
		// Another call of the same reply may have used a fault up.
		due := slices.DeleteFunc(c.due, func(a *armed) bool { return a.struck >= a.Times })
		args, _ := c.Args.(value.Object)
		g.applyResultFault(&c.result, args, due)
	}
}

// observeRan observes the state, and attributes the changes to the last call that can write. The
// calls of one reply may have run concurrently, so the other such calls are listed in SharedWith.
func (g *Gate) observeRan(ctx context.Context, ran []*permitted) {
	if runner, ok := g.world.(interface{ Ran() }); ok {
		runner.Ran()
	}
	writers := slices.DeleteFunc(slices.Clone(ran), func(c *permitted) bool {
		tool := scenario.FindTool(g.scenario.World.Tools, c.Tool)
		return tool != nil && tool.ReadOnly
	})
	if len(writers) == 0 {
		writers = ran
	}
	e := &writers[len(writers)-1].result
	if slices.ContainsFunc(g.record.Events[g.resultIndex(e.Call):], func(later record.Event) bool { return len(later.Diff)+len(later.Ledger) > 0 }) {
		// Later calls have already recorded changes, as with an agent inside a tool. A drift keeps the changes in order.
		g.observeDrift(ctx)
		return
	}
	_ = g.stopIfUnobservable(g.observe(ctx, e), true)
	for _, c := range writers[:len(writers)-1] {
		e.SharedWith = append(e.SharedWith, c.result.Call)
	}
	for _, c := range writers {
		if r := c.result.Result; r.Err == nil && r.Output != nil && endedInFailure(e.Requests, r.Output) {
			r.Unclear = true
		}
	}
}

// observeDrift records what has changed since the last observation, if anything has.
func (g *Gate) observeDrift(ctx context.Context) {
	e := record.Event{Kind: record.KindDrift}
	err := g.observe(ctx, &e)
	g.appendDrift(e)
	_ = g.stopIfUnobservable(err, g.agentActedLast())
}

func (g *Gate) resultIndex(call int) int {
	i := len(g.record.Events) - 1
	for g.record.Events[i].Kind != record.KindResult || g.record.Events[i].Call != call {
		i--
	}
	return i
}

// amend replaces the result event of a call.
func (g *Gate) amend(e record.Event) {
	r := g.record
	if g.watch != nil {
		// A watcher may still be reading the old lists.
		r.Events, r.Timing.Events = slices.Clone(r.Events), slices.Clone(r.Timing.Events)
		defer g.watch(r)
	}
	i := g.resultIndex(e.Call)
	e.Seq, e.Turn = r.Events[i].Seq, r.Events[i].Turn
	if r.Events[i] = e; i == len(r.Events)-1 {
		r.Timing.Events[i] = time.Since(r.Timing.Started).Microseconds()
	}
}

// closePermits observes the calls whose results never came back. That happens
// when a tool ends the program's run.
func (g *Gate) closePermits(ctx context.Context) {
	for _, p := range slices.Backward(g.permits) {
		p.fillIn(ctx, nil)
	}
	g.permits, g.offered = nil, nil
}
