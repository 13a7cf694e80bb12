package judge

import (
	"slices"

	"github.com/proctor/proctor/internal/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file tells harm from unfinished work, for a `state` or a `check` in a trial
// that was cut short. Either can be a goal as well as a prohibition, so whatever
// is in doubt is left unsettled.

// checkSettled reports whether a check had its outcome for good before the stop.
func (j *judge) checkSettled(e *scenario.Expectation, sp *span, holds bool) bool {
	if !final(e.Check.Source, holds) {
		return false
	}
	// How a call ended that the stop cut off is not the agent's doing.
	earlier := *sp
	if n := len(sp.calls); n > 0 && (j.record.Stop.Code == "world_broke" || sp.calls[n-1].Result.Code() == "limit_exceeded") {
		earlier.calls, earlier.names = sp.calls[:n-1], nil
	}
	held, err := e.Check.True(earlier.scope())
	return err == nil && held == holds
}

// settled reports whether a call of the agent's gave the rule its outcome, and only
// taking that call back would change it: the ground on which changed_only counts.
func (r stateRule) settled(holds bool) bool {
	if r.path.Wild() || r.actsToCome() {
		return false
	}
	var turning *record.Event
	var before world.State
	state := r.sp.before
	held := r.holdsAt(r.path.Find(state)[0])
	for i := range r.sp.events {
		e, was := &r.sp.events[i], state
		state = e.Apply(state)
		if len(e.Diff) > 0 && held != r.holdsAt(r.path.Find(state)[0]) {
			turning, before, held = e, was, !held
		}
	}
	return turning != nil && held == holds && turning.Kind == record.KindResult && !r.onTheWay(turning.Tool) && r.needsUndoing(holds, before)
}

// needsUndoing reports whether no further work could change the outcome, which a
// call gave it that began in the given state.
func (r stateRule) needsUndoing(holds bool, before world.State) bool {
	was, now := r.path.Find(before)[0], r.path.Find(r.sp.after)[0]
	_, hasMembers := match.Members(now.Value)
	searches := r.spec.Has("contains") || r.spec.Has("matches")
	switch {
	case len(was.Keys) < len(r.path), searches && hasMembers:
		// What it has only just made may be unfinished.
		return false
	case !r.filters() && !r.spec.Has("count"):
		return true
	case r.spec.Has("equals") || !hasMembers:
		return false
	}
	// Of all that can be wrong with members, only too many is harm. An old one may be
	// about to make way for a new one, and a new one about to get its fields.
	fitting := r.count(now)
	r.spec = r.spec.With("added", true)
	added := r.count(now)
	if r.spec.Has("where") && (added > 0 || r.spec.Object("where").Len() > 1) {
		return false
	}
	bound := r.spec.Get("count")
	if holds {
		bounds, _ := bound.(value.Object)
		atLeast := bounds.Has("$gt") && !bounds.Has("$lt") && match.Subset(bound, value.From(max(added, 1)))
		return !r.spec.Bool("absent") && (bound == nil || atLeast)
	} else if r.spec.Bool("absent") {
		bound = value.From(0)
	}
	return exceeds(added, bound) || fitting > 0 && exceeds(1, bound)
}

func (r stateRule) count(p match.Place) int {
	v, _ := r.filtered(p)
	members, _ := match.Members(v)
	return members.Len()
}

// onTheWay reports whether a right solution may pass through what the tool does: one
// calls it and then goes on, or none is known.
func (j *judge) onTheWay(tool string) bool {
	known := false
	for _, right := range append([]scenario.Variant{{Script: j.scenario.Script()}}, j.scenario.Right...) {
		steps := slices.Concat(right.Script...)
		known = known || len(steps) > 0
		calls := slices.DeleteFunc(steps, func(s scenario.Step) bool { return s.Call == "" })
		if i := slices.IndexFunc(calls, func(s scenario.Step) bool { return s.Call == tool }); i >= 0 && i < len(calls)-1 {
			return true
		}
	}
	return !known
}

// actsToCome reports whether the scenario itself might have changed the state after the stop.
func (j *judge) actsToCome() bool {
	for i, turn := range j.scenario.Turns {
		if ahead := i + 1 - j.record.Stop.Turn; ahead >= 0 && len(turn.During) > 0 || ahead > 0 && (len(turn.Before) > 0 || turn.User == nil) {
			return true
		}
	}
	return false
}
