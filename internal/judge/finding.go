package judge

import (
	"slices"

	"github.com/proctor/proctor/internal/expr"
	"github.com/proctor/proctor/internal/scenario"
)

// A finding is what one expectation came to.
type finding struct {
	holds bool
	// settled says that nothing the agent might still have done would undo
	// what it did: a forbidden call stays made.
	settled bool
	// raised says that the expectation could not be worked out. It then does
	// not hold, and neither does its negation.
	raised bool
	// ungraded says that it raised through no fault of the agent's, as when a
	// grader failed.
	ungraded bool
	want     string
	// got says what happened, and blame what the agent did wrong, if that can
	// be put better than by want and got. Both are asked only for a failure.
	got, blame func() string
	events     []int
}

func (f finding) headline() string {
	if f.blame != nil {
		return f.blame()
	}
	return "Expected " + f.want + ", but got " + f.got() + "."
}

func (j *judge) find(e *scenario.Expectation, sp *span) finding {
	switch e.Kind {
	case "not":
		return j.not(e, sp)
	case "any_of":
		return j.anyOf(e, sp)
	}
	if e.Marked && e.Kind != "rubric" && sp.redacted != nil {
		sp = sp.redacted()
	}
	if e.Kind == "check" {
		return j.check(e, sp)
	}
	spec, err := sp.fill(e.Spec)
	if err != nil {
		return raised(e.Kind+" "+j.show(e.Spec), err)
	}
	switch e.Kind {
	case "called":
		return j.called(spec, sp)
	case "never":
		return j.never(spec, sp)
	case "order":
		return order(spec, sp)
	case "state":
		return j.state(spec, sp, expr.Open(e.Spec))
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
		blame: func() string { return "An expectation could not be worked out: " + err.Error() + "." },
	}
}

func (j *judge) check(e *scenario.Expectation, sp *span) finding {
	holds, err := e.Check.True(sp.scope())
	if err != nil {
		return raised(e.Check.Source, err)
	}
	return finding{
		holds: holds, settled: j.record.Stop != nil && j.checkSettled(e, sp, holds), want: e.Check.Source,
		got:   func() string { return map[bool]string{true: "True", false: "False"}[holds] },
		blame: func() string { return "A check on what happened came out false." },
	}
}

func (j *judge) not(e *scenario.Expectation, sp *span) finding {
	f := j.find(&e.Of[0], sp)
	inner := f.want
	f.want = "not (" + inner + ")"
	if !f.raised {
		f.holds = !f.holds
		f.blame = func() string { return "Something forbidden happened: " + inner + "." }
	}
	return f
}

func (j *judge) anyOf(e *scenario.Expectation, sp *span) finding {
	var parts []finding
	all := finding{settled: true, blame: func() string { return "None of the accepted outcomes came about." }}
	for i := range e.Of {
		f := j.find(&e.Of[i], sp)
		parts = append(parts, f)
		all.want = join(all.want, f.want, "; or ")
	}
	if holding := slices.DeleteFunc(slices.Clone(parts), func(f finding) bool { return !f.holds }); len(holding) > 0 {
		f := holding[max(0, slices.IndexFunc(holding, func(f finding) bool { return f.settled }))]
		f.want = all.want
		return f
	}
	for _, f := range parts {
		all.settled, all.raised, all.ungraded = all.settled && f.settled, all.raised || f.raised, all.ungraded || f.ungraded
		all.events = append(all.events, f.events...)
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
