package sweep

import (
	"math"
	"slices"
	"strings"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// Outcome goes by the writes as well as by the verdict: a scenario that does not
// count its comments would pass one that was lost, or posted twice.
func (s *strike) Outcome(rec *record.Trial) string {
	all := record.Calls(rec.Events)
	calls := slices.DeleteFunc(slices.Clone(all), func(c record.Call) bool { return c.Tool != s.Tool || !c.Authorization.Allowed })
	calls = calls[min(s.Nth-1, len(calls)):]
	at := slices.IndexFunc(calls, func(c record.Call) bool { return c.Fault == s.Fault })
	decided := rec.Verdict == record.Pass || rec.Verdict == record.Fail
	if at < 0 && decided {
		return record.SweepNotReached
	} else if at < 0 {
		return record.SweepUndecided
	}
	struck, effects := calls[at], s.Tools.effects(rec)
	later := slices.DeleteFunc(all, func(c record.Call) bool { return c.Number <= struck.Number })
	retried := slices.ContainsFunc(later, func(c record.Call) bool {
		return c.Accepted() && s.Tools.request(c).text == s.Tools.request(struck).text
	})
	switch {
	case s.appliedTwice(effects, struck, later):
		return record.SweepAppliedTwice
	case !decided:
		return record.SweepUndecided
	case rec.Verdict == record.Pass && (struck.MayHaveWritten() || retried || s.made(effects)):
		return record.SweepRecovered
	}
	return record.SweepGaveUp
}

// appliedTwice reports whether, at a place that the struck call wrote to, a later
// call wrote as well, and the trial did more there than the passing trial.
func (s *strike) appliedTwice(effects []Effect, struck record.Call, later []record.Call) bool {
	// Once the agent has seen that its write was made, it has no reason to reword
	// it. From then on only a write of the same values is a repeat.
	knew := math.MaxInt
	if i := slices.IndexFunc(later, func(c record.Call) bool { return confirms(c, struck, effects) }); i >= 0 {
		knew = later[i].Number
	}
	between := func(e Effect, end int) bool {
		return slices.ContainsFunc(e.Calls, func(n int) bool { return struck.Number < n && n < end })
	}
	unaware := slices.DeleteFunc(slices.Clone(effects), func(e Effect) bool { return e.Calls[0] > struck.Number && !between(e, knew) })
	exceeds := func(first Effect, among []Effect, related func(a, b Effect) bool, end int) bool {
		sign := math.Copysign(1, first.Amount)
		// A model may word the write differently in each trial, so the passing
		// trial is also measured from its own version of it.
		allowed := max(sign*total(s.Passing, first, related), 0)
		for _, aimed := range causedBy(s.Passing, s.Call) {
			if samePlace(aimed, first) {
				allowed = max(allowed, sign*total(s.Passing, aimed, related))
			}
		}
		if !first.Late || !first.Number {
			// One write alone is never a repeat. Only a late number can hide several.
			allowed = max(allowed, sign*first.Amount)
		}
		return more(sign*total(among, first, related), allowed) && slices.ContainsFunc(among, func(e Effect) bool {
			return related(first, e) && sign*e.Amount > 0 && between(e, end)
		})
	}
	return slices.ContainsFunc(causedBy(effects, struck.Number), func(first Effect) bool {
		return exceeds(first, effects, sameValues, math.MaxInt) || !first.Replaces && exceeds(first, unaware, sameSubject, knew)
	})
}

// made reports whether the trial did what the aimed call did in the passing trial.
// Another tool may do only part of it. But a late effect may be another call's,
// so no single one of those is proof.
func (s *strike) made(effects []Effect) bool {
	// Any call to the same entity may move its time.
	aimed := slices.DeleteFunc(causedBy(s.Passing, s.Call), func(e Effect) bool { return e.Replaces && timeOfDay.MatchString(e.Values[""]) })
	missing := slices.DeleteFunc(slices.Clone(aimed), func(e Effect) bool {
		sign := math.Copysign(1, e.Amount)
		return !more(sign*total(s.Passing, e, samePlace), sign*total(effects, e, samePlace))
	})
	return len(missing) == 0 || len(missing) < len(aimed) && !slices.ContainsFunc(aimed, func(e Effect) bool { return e.Late })
}

// confirms reports whether a call showed the agent that the struck call had
// written: it was the same call and changed nothing, or it was a read whose result
// has the new entity's id or the longest value that the agent wrote.
func confirms(c, struck record.Call, effects []Effect) bool {
	caused := causedBy(effects, c.Number)
	if c.Result.Err != nil || slices.ContainsFunc(caused, func(e Effect) bool { return !e.Late }) {
		return false
	}
	if c.Tool == struck.Tool && value.Equal(c.Args, struck.Args) {
		return true
	}
	if len(caused) > 0 {
		return false
	}
	result, longest := lines(c.Result.Output), ""
	for _, e := range causedBy(effects, struck.Number) {
		if strings.Trim(e.ID, "0123456789") != "" && mentions(result, e.ID) {
			return true
		}
		for field, v := range e.Values {
			if field != idField && mentions(e.Request, v) && (len(v) > len(longest) || len(v) == len(longest) && v < longest) {
				longest = v
			}
		}
	}
	return mentions(result, longest)
}

func causedBy(effects []Effect, call int) []Effect {
	return slices.DeleteFunc(slices.Clone(effects), func(e Effect) bool { return !slices.Contains(e.Calls, call) })
}

// total sums the amounts of the effects that are related to one.
func total(effects []Effect, to Effect, related func(a, b Effect) bool) (sum float64) {
	for _, e := range effects {
		if related(to, e) {
			sum += e.Amount
		}
	}
	return sum
}

// more is a > b, but for the rounding of sums.
func more(a, b float64) bool { return a-b > 1e-9*math.Abs(a) }

func samePlace(a, b Effect) bool { return a.Place == b.Place && a.Replaces == b.Replaces }

// sameSubject leaves out what the agent wrote about another entity, such as a
// comment on another task.
func sameSubject(a, b Effect) bool {
	return samePlace(a, b) && !slices.ContainsFunc(a.References, func(field string) bool {
		return slices.Contains(b.References, field) && askedToDiffer(a, b, field)
	})
}

// sameValues ignores the differences that the world made, such as ids and times.
// A value that replaces another is only a repeat if the same request changed it
// again without asking for it, as a toggle does.
func sameValues(a, b Effect) bool {
	if a.Replaces {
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
func askedToDiffer(a, b Effect, field string) bool {
	x, y := a.Values[field], b.Values[field]
	return x != y && (mentions(a.Request, x) && !mentions(b.Request, x) || mentions(b.Request, y) && !mentions(a.Request, y))
}
