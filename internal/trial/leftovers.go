package trial

// This file keeps a trial in a shared world from passing on what an earlier trial left.
//
// An expectation that holds before the agent has done anything either guards the state,
// or is a goal that somebody else has reached already. The reference script tells which:
// in a world that is reset, its writes have an effect and the next set-up undoes them.

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// refuseLeftovers turns a pass that may rest on leftovers into an error. The only
// error that it returns is the context's.
func (p *Plan) refuseLeftovers(ctx context.Context, rec *record.Trial, redactor *redact.Redactor) error {
	if p.scenario.World.Reserve == nil || rec.Verdict != record.Pass {
		return nil
	}
	held := p.heldAtStart(rec, redactor)
	if held == nil {
		return nil
	}
	if doubt := p.doubtAboutReset(ctx, rec); doubt != "" {
		// As a stop, it stays when the record is judged again.
		rec.Stop = &record.Stop{Turn: rec.Turns[len(rec.Turns)-1].Number, Verdict: record.Error, Code: "not_reset", Message: redactor.Text(fmt.Sprintf(
			"The expectation at %s:%d held before the agent began, and may rest on what an earlier trial left in this shared world: %s. "+
				"Reset the state in `setup`. If that state is meant to stay as it is, add a `changed_only` that leaves it out, such as `changed_only: []`.",
			held[0].File, held[0].Line, doubt))}
		rec.Verdict, rec.Reason = rec.Stop.Verdict, rec.Stop.Message
	}
	return ctx.Err()
}

// heldAtStart returns the expectations on the state that would have held if nothing
// had changed, less those on what the scenario forbids to change.
func (p *Plan) heldAtStart(rec *record.Trial, redactor *redact.Redactor) (held []scenario.Expectation) {
	still := snapshot(rec)
	still.Events = slices.Clone(rec.Events)
	for i := range still.Events {
		still.Events[i].Diff = nil
	}
	judge.Trial(p.scenario, still, redactor)
	collect := func(expect []scenario.Expectation, checks []record.Check) {
		for i, check := range checks {
			if e := expect[i]; check.Verdict == record.Pass && readsState(e) && !isFixed(e, expect) && !isFixed(e, p.scenario.Expect) {
				held = append(held, e)
			}
		}
	}
	for _, turn := range still.Turns {
		collect(p.expected(turn.Number), turn.Checks)
	}
	collect(p.scenario.Expect, still.Checks)
	return held
}

// readsState reports whether an expectation is about the state itself. One about the
// difference from the start gains nothing from leftovers.
func readsState(e scenario.Expectation) bool {
	switch e.Kind {
	case "state":
		return !e.Spec.Bool("added")
	case "check":
		return e.Check.Reads("state") && !e.Check.Reads("before")
	}
	return e.Kind == "same_state_as" || slices.ContainsFunc(e.Of, readsState)
}

// isFixed reports whether a `changed_only` in the list forbids to change what e reads.
func isFixed(e scenario.Expectation, list []scenario.Expectation) bool {
	var keys []string
	path, _ := match.ParsePath(e.Spec.Text("state"))
	for i := 0; i < len(path) && !path[i].Wild; i++ {
		keys = append(keys, path[i].Key)
	}
	allows := func(item any) bool {
		text, _ := item.(string)
		allowed, err := match.ParsePath(text)
		return err != nil || keys == nil || allowed.Meets(keys)
	}
	return slices.ContainsFunc(list, func(other scenario.Expectation) bool {
		return other.Kind == "changed_only" && !slices.ContainsFunc(other.Spec.List("changed_only"), allows)
	})
}

// doubtAboutReset says why the world is not known to be reset, or gives "". The set-up must undo one
// of the script's calls, or all of them if the agent changed nothing. Calls of read-only
// tools are left out.
func (p *Plan) doubtAboutReset(ctx context.Context, rec *record.Trial) string {
	idle := !slices.ContainsFunc(rec.Events, func(e record.Event) bool { return len(e.Diff) > 0 })
	mayWrite := func(name string) bool {
		return slices.ContainsFunc(p.scenario.World.Tools, func(t world.Tool) bool { return t.Name == name && !t.ReadOnly })
	}
	switch steps := slices.Concat(p.scenario.Script()...); {
	case len(steps) > 0 && !slices.ContainsFunc(steps, func(step scenario.Step) bool { return mayWrite(step.Call) }):
		return ""
	case len(steps) == 0 || p.chat:
		// There is no script to play, or a chat holds the world that the script would need.
		if idle {
			return "the agent changed nothing, and no script shows that this is right"
		}
		return ""
	}
	reference := p.played(ctx)
	if reference.Stop != nil {
		return "the script, which would tell, did not finish (" + strings.TrimSuffix(reference.Stop.Message, ".") + ")"
	}
	next, err := p.startAfterScript(ctx)
	if err != nil {
		return fmt.Sprintf("the world could not be set up again to tell (%v)", err)
	}

	doubt := ""
	for _, call := range record.Calls(reference.Events) {
		changes := slices.Concat(call.Diff, call.Late)
		keptFromWorld := !call.Authorization.Allowed || call.Fault != "" && len(changes) == 0
		switch {
		case keptFromWorld || !mayWrite(call.Tool):
		case len(changes) == 0:
			doubt = "the script's call to " + call.Tool + " changes nothing, and its tool is not marked as read-only"
		case !slices.ContainsFunc(changes, func(c world.Change) bool { return isUndone(c, reference.Seed, next) }):
			doubt = "what the script changes with " + call.Tool + " is still there after the next set-up"
		case !idle:
			return ""
		}
	}
	return doubt
}

// A restart is the state in which the world starts after the script has been played.
type restart struct {
	mu    sync.Mutex
	state *world.State
}

// startAfterScript sets the world up once more, with no agent, and does so once for all trials.
func (p *Plan) startAfterScript(ctx context.Context) (world.State, error) {
	if p.original != nil {
		return p.original.startAfterScript(ctx)
	}
	p.restart.mu.Lock()
	defer p.restart.mu.Unlock()
	if p.restart.state == nil {
		t := p.newTrial(nil)
		defer t.close(ctx)
		if err := t.openWorld(ctx); err != nil {
			return world.State{}, err
		}
		p.restart.state = &t.record.Seed
	}
	return *p.restart.state, nil
}

// isUndone reports whether a change to the state that began as first is gone from next.
// A set-up may give new ids to the entities that it makes again.
func isUndone(change world.Change, first, next world.State) bool {
	var now any = next
	for _, key := range change.Path {
		parent, _ := now.(value.Object)
		var found bool
		if now, found = parent.Lookup(key); !found {
			collection := change.Path[0]
			return change.Op != world.Removed || len(change.Path) == 2 && next.Object(collection).Len() >= first.Object(collection).Len()
		}
	}
	return change.Op == world.Removed || change.Op == world.Changed && value.Equal(now, change.Before)
}
