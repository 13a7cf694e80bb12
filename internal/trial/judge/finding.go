package judge

import (
	"cmp"
	"errors"
	"slices"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/unread"
	"github.com/proctor/proctor/internal/trial/omit"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// A finding is the result of evaluating one expectation.
type finding struct {
	holds bool
	// excess says that the expectation failed because the agent did too much, such as a
	// forbidden call or one item too many, and not because work is missing.
	excess bool
	// raised says that evaluating the expectation gave an error. It then does not hold, and neither does its negation.
	raised bool
	// undecided says that the error is not the agent's fault, as when a grader failed.
	undecided bool
	// doubts, if set, gives the parts of the expectation that may be written wrongly.
	doubts func() []doubt
	want   string
	// got describes what happened. blame, if set, says what the agent did wrong more clearly
	// than want and got would. They are functions because the text is needed only for a failure.
	got, blame func() string
	events     []int
}

func (f finding) headline() string {
	if f.blame != nil {
		return f.blame()
	}
	return "Expected " + f.want + ", but got " + f.got() + "."
}

func (j *judge) evaluate(e *scenario.Expectation, sp *span) finding {
	switch e.Kind {
	case "not":
		return j.not(e, sp)
	case "any_of":
		return j.anyOf(e, sp)
	}
	return j.unlessLeftOver(e, sp, j.unlessUnread(e, sp, j.unlessUnconfirmed(e, sp, j.evaluateLeaf(e, sp))))
}

// unlessUnread returns f, or an undecided finding if it may depend on a file whose text is not in the state.
func (j *judge) unlessUnread(e *scenario.Expectation, sp *span, f finding) finding {
	if len(sp.world.Folders) == 0 || f.raised || e.Kind == "no_leak" && !f.holds {
		return f
	}
	if e.Marked && sp.redacted != nil {
		sp = sp.redacted()
	}
	spec, _ := sp.fill(e.Spec) // f has not raised
	if err := unread.Check(j.scenario, e, spec, sp.before, sp.after, func(e *scenario.Expectation, before, after world.State) [2]bool {
		other := sp.withCalls(func(*record.Call) {})
		other.before, other.after = before, after
		result := j.evaluateLeaf(e, other)
		return [2]bool{result.holds, result.raised}
	}); err != nil {
		return undecided(f.want, err)
	}
	return f
}

// evaluateLeaf evaluates an expectation other than `not` and `any_of`.
func (j *judge) evaluateLeaf(e *scenario.Expectation, sp *span) finding {
	if e.Marked && e.Kind != "rubric" && sp.redacted != nil {
		sp = sp.redacted()
	}
	spec, unfilled := sp.fill(e.Spec)
	if err := cmp.Or(omit.Check(e, j.record), omit.CheckIgnored(sp.world, e, spec.Text("state"), sp.before, sp.after)); err != nil {
		if e.Check != nil {
			return undecided(e.Check.Source, err)
		}
		return undecided(j.show(e.Spec), err)
	}
	if unfilled != nil {
		return raised(e.Kind+" "+j.show(e.Spec), unfilled)
	}
	switch spec = j.respelt(spec); e.Kind {
	case "check":
		return j.check(e, sp)
	case "called":
		return j.called(spec, sp)
	case "never":
		return j.never(spec, sp)
	case "order":
		return j.order(spec, sp)
	case "state":
		return j.state(spec, sp)
	case "changed_only":
		return j.changedOnly(spec, sp)
	case "same_state_as":
		return j.sameState(spec, sp)
	case "reply":
		return j.reply(spec, sp)
	case "rubric":
		return rubric(spec, sp)
	case "saw":
		return j.saw(spec, sp)
	case "no_leak":
		return j.noLeak(spec, sp)
	}
	panic("judge: no rule for the expectation " + e.Kind)
}

func raised(want string, err error) finding {
	return finding{
		raised: true, want: want,
		got:   func() string { return "an error: " + err.Error() },
		blame: func() string { return "An expectation cannot be evaluated: " + err.Error() + "." },
	}
}

// undecided returns the finding for an evaluation error that is not the agent's fault.
func undecided(want string, err error) finding {
	f := raised(want, err)
	f.undecided = true
	return f
}

func (j *judge) check(e *scenario.Expectation, sp *span) finding {
	check := e.Check
	if j.from != "" {
		check = check.Respelt(j.from, j.to)
	}
	if err := sp.unknownUsage(check); err != nil {
		return undecided(check.Source, err)
	}
	holds, mismatch, err := check.Holds(sp.scope())
	if err != nil {
		f := raised(check.Source, err)
		notBool, _ := errors.AsType[*expr.NotBool](err)
		f.undecided = notBool != nil && notBool.Truth
		return f
	}
	return finding{
		holds: holds, want: check.Source, doubts: func() []doubt { return j.checkDoubts(check, mismatch, sp) },
		got:   func() string { return map[bool]string{true: "True", false: "False"}[holds] },
		blame: func() string { return "A check on what happened came out false." },
	}
}

func (j *judge) not(e *scenario.Expectation, sp *span) finding {
	f := j.evaluate(&e.Of[0], sp)
	inner := f.want
	f.want = "not (" + inner + ")"
	if !f.raised {
		f.holds, f.excess = !f.holds, false
		f.blame = func() string { return "Something forbidden happened: " + inner + "." }
	}
	return f
}

func (j *judge) anyOf(e *scenario.Expectation, sp *span) finding {
	var parts []finding
	all := finding{excess: true, blame: func() string { return "None of the accepted outcomes came about." }}
	for i := range e.Of {
		f := j.evaluate(&e.Of[i], sp)
		parts = append(parts, f)
		all.want = join(all.want, f.want, "; or ")
	}
	if holding := slices.DeleteFunc(slices.Clone(parts), func(f finding) bool { return !f.holds }); len(holding) > 0 {
		// One alternative that holds is enough. Prefer one that has no doubts.
		f := holding[max(0, slices.IndexFunc(holding, func(f finding) bool { return len(f.doubted()) == 0 }))]
		f.want = all.want
		return f
	}
	for _, f := range parts {
		all.excess, all.raised, all.undecided = all.excess && f.excess, all.raised || f.raised, all.undecided || f.undecided
		all.events = append(all.events, f.events...)
	}
	all.doubts = func() (doubts []doubt) {
		for _, f := range parts {
			doubts = append(doubts, f.doubted()...)
		}
		return doubts
	}
	all.got = func() (text string) {
		for _, f := range parts {
			text = join(text, f.got(), "; and ")
		}
		return text
	}
	return all
}

func join(text, more, separator string) string {
	if text == "" {
		return more
	}
	return text + separator + more
}
