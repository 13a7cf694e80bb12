package trial

// This file keeps a trial in a shared world from passing on what an earlier trial left.
//
// An expectation that holds before the agent has done anything either guards the state,
// or is a goal that somebody else has reached already. The reference script tells which:
// in a world that is reset, its writes have an effect and the next set-up undoes them.

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/proctor/proctor/internal/judge"
	"github.com/proctor/proctor/internal/match"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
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
	for _, e := range p.heldAtStart(rec, redactor) {
		doubt := p.doubt(ctx, rec, e)
		if err := ctx.Err(); err != nil {
			return err
		}
		if doubt != "" {
			// As a stop, it stays when the record is judged again.
			rec.Stop = &record.Stop{Turn: rec.Turns[len(rec.Turns)-1].Number, Verdict: record.Error, Code: "not_reset", Message: fmt.Sprintf(
				"The expectation at %s:%d held before the agent began, and may rest on what an earlier trial left in this shared world: %s. "+
					"Reset the state in `setup`. If that state is meant to stay as it is, say so with `changed_only`.", e.File, e.Line, doubt)}
			rec.Verdict, rec.Reason = rec.Stop.Verdict, rec.Stop.Message
			break
		}
	}
	return nil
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

var stateName, beforeName = regexp.MustCompile(`\bstate\b`), regexp.MustCompile(`\bbefore\b`)

// readsState reports whether an expectation is about the state itself. One about the
// difference from the start gains nothing from leftovers.
func readsState(e scenario.Expectation) bool {
	switch e.Kind {
	case "state":
		return !e.Spec.Bool("added")
	case "check":
		return stateName.MatchString(e.Check.Source) && !beforeName.MatchString(e.Check.Source)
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

// doubt says why an expectation that held at the start may be a leftover, or gives "".
func (p *Plan) doubt(ctx context.Context, rec *record.Trial, e scenario.Expectation) string {
	steps := slices.Concat(p.scenario.Script()...)
	mayWrite := func(step scenario.Step) bool { return step.Call != "" && !p.onlyReads(step.Call, step.Args) }
	switch {
	case len(steps) > 0 && !slices.ContainsFunc(steps, mayWrite):
		return ""
	case len(steps) == 0 || p.script == nil:
		// There is no script to ask, or this is a chat, which holds the world that the script would need.
		if !slices.ContainsFunc(rec.Events, func(e record.Event) bool { return len(e.Diff) > 0 }) {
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

	var writes []record.Call
	reset := map[string]bool{}
	for _, call := range record.Calls(reference.Events) {
		call.Diff = slices.Concat(call.Diff, call.Late)
		for _, change := range call.Diff {
			if isUndone(change, reference.Seed, next) {
				reset[change.Path[0]] = true
			}
		}
		if call.Authorization.Allowed && (call.Wrote() || call.Fault == "") && !p.onlyReads(call.Tool, call.Args) {
			writes = append(writes, call)
		}
	}
	about := collectionsOf(e, rec.Seed)
	for _, call := range writes {
		if call.Wrote() {
			if len(reset) == 0 || slices.ContainsFunc(call.Diff, func(c world.Change) bool { return slices.Contains(about, c.Path[0]) && !reset[c.Path[0]] }) {
				return "what the script changes with " + call.Tool + " is still there after the next set-up"
			}
			continue
		}
		// Where the script shows that something is reset, a call without effect may well be a read.
		// It counts then only if it names a collection of the expectation.
		isRetry, toolWrites := false, false
		for _, other := range writes {
			if other.Wrote() && other.Tool == call.Tool {
				toolWrites, isRetry = true, isRetry || value.Equal(other.Args, call.Args)
			}
		}
		aimsAt := func(collection string) bool { return mentions(call, collection) && (!reset[collection] || toolWrites) }
		if !isRetry && (len(reset) == 0 || slices.ContainsFunc(about, aimsAt)) {
			return "the script's call to " + call.Tool + " changes nothing"
		}
	}
	return ""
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

// collectionsOf returns the collections that an expectation names.
func collectionsOf(e scenario.Expectation, state world.State) (names []string) {
	path, _ := match.ParsePath(e.Spec.Text("state"))
	for _, name := range state.Keys() {
		if len(path) > 0 && path[0].Key == name || e.Check != nil && strings.Contains(e.Check.Source, name) {
			names = append(names, name)
		}
	}
	for _, part := range e.Of {
		names = append(names, collectionsOf(part, state)...)
	}
	return names
}

// mentions reports whether a call's tool or arguments name a collection, or one of its kind.
func mentions(call record.Call, collection string) bool {
	return strings.Contains(strings.ToLower(call.Tool+value.JSON(call.Args)), strings.TrimSuffix(strings.ToLower(collection), "s"))
}

var (
	readingName  = regexp.MustCompile(`^(?i:get|list|read|search|find|look|lookup|show|view|describe|fetch|count|wait|sleep)(?:$|[^a-z])`)
	twoVerbs     = regexp.MustCompile(`[_-](?:or|and)[_-]|[a-z](?:Or|And)[A-Z]`)
	readingQuery = regexp.MustCompile(`(?is)^\s*select\s[^;]*\bfrom\s[^;]*;?\s*$`)
)

// onlyReads reports whether a call is plainly not meant to write: its tool says so, or is
// named for reading, or is given one SELECT.
func (p *Plan) onlyReads(tool string, args any) bool {
	if slices.ContainsFunc(p.scenario.World.Tools, func(t world.Tool) bool { return t.Name == tool && t.ReadOnly }) {
		return true
	}
	object, _ := args.(value.Object)
	return readingName.MatchString(tool) && !twoVerbs.MatchString(tool) ||
		slices.ContainsFunc(object.Keys(), func(key string) bool { return readingQuery.MatchString(object.Text(key)) })
}
