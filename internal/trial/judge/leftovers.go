package judge

import (
	"errors"
	"slices"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
)

// unlessLeftOver returns f, or an undecided finding if it may depend on what an earlier
// trial left in a shared world.
func (j *judge) unlessLeftOver(e *scenario.Expectation, sp *span, f finding) finding {
	if len(j.record.Leftovers) == 0 {
		return f
	}
	spec, _ := sp.fill(e.Spec) // f already reports a placeholder that cannot be filled
	i := slices.IndexFunc(j.record.Leftovers, func(left record.Leftover) bool {
		switch e.Kind {
		case "state":
			path, _ := match.ParsePath(spec.Text("state"))
			return !spec.Bool("added") && path.Meets(left.Path)
		case "check":
			// A check that compares a collection with its `before` value does not depend on leftovers.
			return e.Check.Reads("state") && e.Check.Reads(left.Path[0]) && !e.Check.ReadsFrom("before", left.Path[0])
		case "same_state_as":
			ignored, _ := match.ParsePaths(expr.Texts(spec.List("ignore")))
			return !match.Covered(ignored, left.Path)
		case "changed_only":
			// If the agent repeats a forbidden change that is left over, no diff shows it.
			allowed, _ := match.ParsePaths(expr.Texts(spec.List("changed_only")))
			return f.holds && left.Scenario == j.record.Scenario && !match.Covered(allowed, left.Path)
		}
		return false
	})
	if i < 0 {
		return f
	}
	return undecided(f.want, errors.New(match.Format(j.record.Leftovers[i].Path)+" is still as an earlier trial left it in this shared world; reset the state in `setup`"))
}
