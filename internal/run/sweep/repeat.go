package sweep

import (
	"math"
	"slices"
	"strings"

	"github.com/proctor/proctor/value"
)

// This file decides whether the faulted write took effect twice. That requires a surplus: the trial wrote more to the same place
// than the passing trial did. A surplus with the same values is a repeat. One with different wording may be a repeat, or a remark
// such as "the first attempt failed". Two signs point to a remark: the agent had found out that its write had arrived, and the text
// is about something else. With neither sign it is a repeat, with both it is a remark, and with only one the outcome is unclear.

// surelyRepeated reports whether there is a surplus even if every doubtful write is left out.
func (c comparison) surelyRepeated(first effect) bool {
	return c.repeated(first, func(e effect) bool { return !e.Doubtful && c.signsOfRemark(first, e) == 0 })
}

// possiblyRepeated reports whether there is a surplus if only the sure remarks are left out.
func (c comparison) possiblyRepeated(first effect) bool {
	return c.repeated(first, func(e effect) bool { return c.signsOfRemark(first, e) < 2 })
}

// repeated reports whether one of the faulted call's effects happened again. An effect with different wording is
// counted only if counts accepts it.
func (c comparison) repeated(first effect, counts func(effect) bool) bool {
	if c.exceeds(first, sameValues) {
		return true
	}
	// A tool that resends a request does not reword it.
	c.resent = false
	c.effects = where(c.effects, func(e effect) bool {
		return !samePlace(first, e) || e.Amount*first.Amount < 0 || sameValues(first, e) || c.isPlanned(e) || counts(e)
	})
	return first.Shape != replaced && c.exceeds(first, sameSubject)
}

// isPlanned reports whether the passing trial made the same write.
func (c comparison) isPlanned(e effect) bool {
	return slices.ContainsFunc(c.passing, func(planned effect) bool { return sameValues(planned, e) })
}

// signsOfRemark counts how many of the two signs show that a later effect is no repeat of first.
func (c comparison) signsOfRemark(first, e effect) (signs int) {
	// between holds the calls after the faulted one and before the one that caused e.
	between := c.later[:max(slices.IndexFunc(c.later, func(l call) bool { return slices.Contains(e.Calls, l.Number) }), 0)]
	if slices.ContainsFunc(c.later, c.isHarmlessRetry) || slices.ContainsFunc(between, func(l call) bool { return first.isShownBy(l, e) }) {
		signs++
	}
	// An agent that has retried the call without effect is done with it, whatever it writes about next.
	if remarksOnFailure(first, e) || slices.ContainsFunc(between, c.isHarmlessRetry) && !restates(first, e) {
		signs++
	}
	return signs
}

func (c comparison) isHarmlessRetry(later call) bool {
	return later.Result.Err == nil && later.Tool == c.faulted.Tool && value.Equal(later.Args, c.faulted.Args) &&
		!slices.ContainsFunc(causedBy(c.effects, later.Number), func(e effect) bool { return !e.Late })
}

// versionRaisedAgain reports whether the same request raised a version again, and it is unknown whether that field
// merely counts writes. If another tool raises the field too, it is taken to count writes.
func (c comparison) versionRaisedAgain(first effect) bool {
	byOtherTool := func(e effect) bool { return samePlace(first, e) && !strings.HasPrefix(e.Request, c.faulted.Tool+"\n") }
	return first.Counter && first.Doubtful && !slices.ContainsFunc(slices.Concat(c.passing, c.effects), byOtherTool) &&
		c.exceeds(first, func(a, b effect) bool { return samePlace(a, b) && strings.Contains(a.Request, b.Request) })
}

// steppedAgainUnseen reports whether a retry left a boolean or a release number at a different value than in the
// passing trial. That is the only sign of a repeat if the values in between were not observed.
func (c comparison) steppedAgainUnseen(aimed effect) bool {
	want := aimed.Values[""]
	steps := want == "true" || want == "false" || releaseNumber.MatchString(want)
	byOthers := func(e effect) bool {
		return e.Place == aimed.Place && strings.ReplaceAll(e.Request, c.faulted.request, "") != ""
	}
	if !steps || !aimed.Late || aimed.Shape != replaced || mentions(aimed.Request, want) || slices.ContainsFunc(slices.Concat(c.passing, c.effects), byOthers) {
		return false
	}
	return c.faulted.Accepted() && c.retried() && !slices.ContainsFunc(c.effects, func(e effect) bool { return e.Place == aimed.Place && e.Values[""] == want })
}

// exceeds reports whether a later call had an effect like first, and all such effects
// add up to more than they did in the passing trial.
func (c comparison) exceeds(first effect, alike func(a, b effect) bool) bool {
	sign := math.Copysign(1, first.Amount)
	// A model may word the write differently in each trial, so the passing trial is
	// also measured from its own version of it.
	allowed := max(sign*total(c.passing, first, alike), 0)
	for _, aimed := range where(c.aimed, func(e effect) bool { return samePlace(e, first) }) {
		allowed = max(allowed, sign*total(c.passing, aimed, alike))
	}
	if summed := first.Late || c.resent && !mentions(first.Request, first.Values[""]); !summed || first.Shape != moved {
		// One write alone is never a repeat. Only a change to a number can hide several writes, if it is observed late
		// or differs from the amount that the call asked for.
		allowed = max(allowed, sign*first.Amount)
	}
	return more(sign*total(c.effects, first, alike), allowed) && slices.ContainsFunc(c.effects, func(e effect) bool {
		return (c.resent || slices.Max(e.Calls) > c.faulted.Number) && sign*e.Amount > 0 && alike(first, e)
	})
}

// sameSubject is like samePlace, but false for effects about different entities, such as comments on two tasks.
func sameSubject(a, b effect) bool {
	return samePlace(a, b) && !slices.ContainsFunc(a.References, func(field string) bool {
		return slices.Contains(b.References, field) && askedToDiffer(a, b, field)
	})
}

// sameValues ignores the differences that the world made, such as ids and times.
// A value that replaces another is only a repeat if the same request changed it
// again without asking for it, as a toggle does.
func sameValues(a, b effect) bool {
	if a.Shape == replaced {
		return samePlace(a, b) && a.Request == b.Request && !mentions(b.Request, b.Values[""])
	}
	for field := range a.Values {
		// To remove an entity, the agent has to name the id that the world gave it.
		if askedToDiffer(a, b, field) && (field != idField || a.Amount == b.Amount) {
			return false
		}
	}
	return samePlace(a, b)
}

// askedToDiffer reports whether two effects differ in a field because their calls' arguments do.
func askedToDiffer(a, b effect, field string) bool {
	x, y := a.Values[field], b.Values[field]
	return x != y && (mentions(a.Request, x) && !mentions(b.Request, x) || mentions(b.Request, y) && !mentions(a.Request, y))
}
