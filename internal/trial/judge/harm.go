package judge

import (
	"slices"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// failsDespiteStop reports whether an expectation counts against an agent that was cut off. Work that
// is missing does not count. So the expectation, or a part of it, must have held and then
// been broken by the agent, in a way that the script never breaks it.
func (j *judge) failsDespiteStop(e *scenario.Expectation, sp *span, f finding) bool {
	switch {
	case f.holds || f.undecided:
		return false
	case f.excess && (e.Kind == "never" || e.Kind == "called" || e.Kind == "no_leak"):
		// A call cannot be undone, so there is no need to run the script.
		return true
	case j.mayBeUnfinished(e, sp):
		return false
	}
	tooMuch := func(at *span) bool { return j.evaluate(e, at).excess }
	if agentMadeBad(tooMuch, sp) && !j.scriptMakesBad(tooMuch, sp) && (e.Kind == "same_state_as" || !j.madeSomeScriptWrites(sp)) {
		return true
	}
	// The script's state is known only for the end, so same_state_as cannot have held earlier.
	return e.Kind != "same_state_as" && j.brokeWhatHeld(e, sp)
}

// brokeWhatHeld reports whether the agent broke an expectation, or a part of it, that had held.
func (j *judge) brokeWhatHeld(e *scenario.Expectation, sp *span) bool {
	broken := func(at *span) bool { return !j.evaluate(e, at).holds }
	list, sides := parts(e)
	return (agentMadeBad(broken, sp) || slices.ContainsFunc(list, func(part *scenario.Expectation) bool {
		// A part may raise an error only because an earlier part that guards it is still false.
		return !j.evaluate(part, sp).raised && j.brokeWhatHeld(part, sp)
	}) && (!sides || !j.madeSomeScriptWrites(sp))) && !j.scriptMakesBad(broken, sp)
}

// parts returns weaker expectations that hold whenever e does. Equality with a number is split into "at most"
// and "at least", so that overshooting the target breaks a part. sides says that the parts are such bounds.
func parts(e *scenario.Expectation) (list []*scenario.Expectation, sides bool) {
	if e.Check != nil {
		checks, sides := e.Check.Parts()
		for _, check := range checks {
			list = append(list, &scenario.Expectation{Kind: e.Kind, Check: check, Marked: e.Marked})
		}
		return list, sides
	}
	if target, ok := e.Spec.Get("equals").(value.Number); ok {
		for _, side := range []string{"$lt", "$gt"} {
			bound := value.NewObject("$in", []any{target, value.NewObject(side, target)})
			list = append(list, &scenario.Expectation{Kind: e.Kind, Spec: value.Merge(e.Spec, value.NewObject("equals", bound))})
		}
	}
	return list, true
}

// agentMadeBad reports whether bad holds for the span, and the agent took the last step that made it hold.
// If it also held at the start, that step must be a write, since a read or a message cannot undo anything.
func agentMadeBad(bad func(*span) bool, sp *span) bool {
	if !bad(sp) || !bad(sp.withCalls(succeedIfInterrupted)) {
		return false
	}
	badAtStart := bad(sp.start())
	byWorld := func(e *record.Event) bool { return e.Kind == record.KindAct || e.Kind == record.KindWake }
	watched := func(e *record.Event) bool { return byWorld(e) || badAtStart && len(e.Diff) > 0 }
	wasBad, agents := badAtStart, !badAtStart
	for e, at := range sp.steps() {
		if watched(e) {
			isBad := bad(at)
			if !isBad {
				agents = !badAtStart
			} else if !wasBad {
				agents = !byWorld(e)
			}
			wasBad = isBad
		} else if next := len(at.events); next < len(sp.events) && watched(&sp.events[next]) {
			wasBad = bad(at)
		}
	}
	return agents
}

// scriptMakesBad reports whether the script also makes bad hold at some intermediate step. It returns
// false if bad still holds when the script ends, since that script is no example of right behaviour.
func (j *judge) scriptMakesBad(bad func(*span) bool, sp *span) bool {
	script := j.scriptSpan(sp)
	if script == nil || bad(script) {
		return false
	}
	wasBad := bad(script.start())
	for _, at := range script.steps() {
		isBad := bad(at)
		if isBad && !wasBad {
			return true
		}
		wasBad = isBad
	}
	return false
}

// succeedIfInterrupted marks a call as successful if the world broke or the time ran out during it.
func succeedIfInterrupted(c *record.Call) {
	if c.Result.Code() == "world_broke" || c.Result.Code() == "limit_exceeded" && c.Authorization.Allowed {
		markSucceeded(c)
	}
}
