package sweep

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/proctor/proctor/internal/run/variant"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
)

// A comparison compares a trial in which the fault was injected with the passing trial.
type comparison struct {
	// faulted is the call that got the fault, and later has the calls after it.
	faulted call
	later   []call
	// effects belong to this trial, and passing to the passing trial. aimed is the subset of passing that came from the
	// call that the fault targets.
	effects, passing, aimed []effect
	// inside is true if the fault hit a request that the call sent to a service. resent is true if the call then sent
	// another, so that it may have repeated the write by itself.
	inside, resent bool
}

// Outcome looks at the writes as well as the verdict, because a scenario that does not count its comments would pass
// even if one was lost or posted twice.
func (Kind) Outcome(s *scenario.Scenario, v variant.Variant, rec *record.Trial) (string, error) {
	calls, decided := callsOf(rec, s.World.Tools), rec.Verdict == record.Pass || rec.Verdict == record.Fail
	fault := faultOf(v.Change)
	at, resent := faultedRequest(rec, calls, fault)
	if fault.Service == "" {
		at = faultedCall(calls, fault)
	}
	if at < 0 && decided {
		return record.SweepNotReached, nil
	} else if at < 0 {
		return record.SweepUndecided, nil
	}
	c := comparison{faulted: calls[at], later: calls[at+1:], effects: effectsOf(s, rec, calls), inside: fault.Service != "", resent: resent}
	if err := json.Unmarshal(v.Baseline, &c.passing); err != nil {
		return "", err
	}
	fewer, repeated := compareWrites(where(c.passing, isSent), unobservedWrites(s, rec, calls))
	c.passing = slices.DeleteFunc(c.passing, isSent)
	// A counter is the write only if the call changed nothing else in the passing trial.
	c.aimed = preferMajor(causedBy(c.passing, v.Label.Call), isCounter)
	versionInDoubt := false
	if !slices.ContainsFunc(c.aimed, isCounter) {
		versionInDoubt = slices.ContainsFunc(causedBy(c.effects, c.faulted.Number), c.versionRaisedAgain)
		c.effects = slices.DeleteFunc(c.effects, isCounter)
	}
	own := causedBy(c.effects, c.faulted.Number)
	switch {
	case slices.ContainsFunc(own, c.surelyRepeated), slices.ContainsFunc(c.aimed, c.steppedAgainUnseen):
		return record.SweepAppliedTwice, nil
	case c.faulted.Result.Unclear && rec.Stop == nil && (fewer || !c.writeHappened()):
		// An expectation on that call may be undecided, but the agent has finished and the write is missing.
		return record.SweepGaveUp, nil
	case !decided:
		return record.SweepUndecided, nil
	case rec.Verdict != record.Pass || fewer || !c.writeHappened():
		return record.SweepGaveUp, nil
	case repeated:
		return record.SweepNotObserved, nil
	case versionInDoubt || slices.ContainsFunc(own, c.possiblyRepeated) || !c.withoutRemarks().writeHappened():
		return record.SweepUnclear, nil
	}
	return record.SweepRecovered, nil
}

// faultedCall returns the index of the call that got the sweep's fault, or -1.
func faultedCall(calls []call, fault scenario.Fault) int {
	allowed := 0
	for i, c := range calls {
		if c.Tool == fault.Tools[0] && c.Authorization.Allowed {
			if allowed++; allowed >= fault.N && c.Fault == fault.Kind {
				return i
			}
		}
	}
	return -1
}

// withoutRemarks leaves out the writes that speak of a failure. Each may be a reworded
// retry, or may only say that the call failed.
func (c comparison) withoutRemarks() comparison {
	c.effects = where(c.effects, func(e effect) bool {
		return c.isPlanned(e) || !slices.ContainsFunc(c.aimed, func(aimed effect) bool { return samePlace(aimed, e) && remarksOnFailure(aimed, e) })
	})
	return c
}

// writeHappened reports whether the write took effect: through the faulted call, through a retry, or through other
// calls with the same effects as in the passing trial.
func (c comparison) writeHappened() bool {
	// A call whose request failed may have done a part of its work, or hidden the failure.
	if !c.inside && (c.faulted.MayHaveWritten() || c.retried()) {
		return true
	}
	// Ignore timestamps that the agent did not ask for, since any call to the same entity may change them.
	aimed := preferMajor(c.aimed, func(e effect) bool { return timeOfDay.MatchString(e.Values[""]) && !mentions(e.Request, e.Values[""]) })
	missing := where(aimed, func(e effect) bool {
		sign := math.Copysign(1, e.Amount)
		return more(sign*total(c.passing, e, samePlace), sign*total(c.effects, e, samePlace))
	})
	// Another tool may do only part of the write. But a late effect may be another
	// call's, so a part of those is no proof.
	return len(missing) == 0 || !c.inside && len(missing) < len(aimed) && !slices.ContainsFunc(aimed, func(e effect) bool { return e.Late })
}

// retried reports whether the world later accepted the same request as the faulted call's.
func (c comparison) retried() bool {
	return slices.ContainsFunc(c.later, func(l call) bool { return l.Accepted() && l.request == c.faulted.request })
}

func samePlace(a, b effect) bool {
	return a.Place == b.Place && (a.Shape == replaced) == (b.Shape == replaced)
}

func isCounter(e effect) bool { return e.Counter }

func where(effects []effect, keep func(effect) bool) []effect {
	return slices.DeleteFunc(slices.Clone(effects), func(e effect) bool { return !keep(e) })
}

// preferMajor leaves out the minor effects, unless there are no others.
func preferMajor(effects []effect, minor func(effect) bool) []effect {
	if rest := slices.DeleteFunc(slices.Clone(effects), minor); len(rest) > 0 {
		return rest
	}
	return effects
}

func causedBy(effects []effect, call int) []effect {
	return where(effects, func(e effect) bool { return slices.Contains(e.Calls, call) })
}

// total sums the amounts of the effects that are like one.
func total(effects []effect, like effect, alike func(a, b effect) bool) (sum float64) {
	for _, e := range where(effects, func(e effect) bool { return alike(like, e) }) {
		sum += e.Amount
	}
	return sum
}

// more reports whether a > b, allowing for floating-point rounding.
func more(a, b float64) bool { return a-b > 1e-9*math.Abs(a) }
