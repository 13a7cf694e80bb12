package judge

import (
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/pairing"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func (sp *span) causing(diff world.Diff) []int {
	return sp.touching(func(path []string) bool {
		return slices.ContainsFunc(diff, func(c world.Change) bool { return match.PathOf(c.Path).Meets(path) })
	})
}

func (j *judge) changedOnly(spec value.Object, sp *span) finding {
	paths, err := match.ParsePaths(expr.Texts(spec.List("changed_only")))
	if err != nil {
		return raised("changed_only", err)
	}
	stray := match.Outside(sp.diff(), paths)
	f := finding{holds: len(stray) == 0, want: "no change", events: sp.causing(stray)}
	if len(paths) > 0 {
		f.want += " outside " + joined(spec.List("changed_only"), ", ")
	}
	f.doubts = func() []doubt {
		return j.unobserved(func(name string) bool { return !match.Covered(paths, []string{name}) })
	}
	f.got = func() string {
		if f.holds {
			return "no such change"
		}
		return j.changes(stray)
	}
	f.blame = func() string { return match.Format(stray[0].Path) + " changed, and should not have." }
	return f
}

// NotIgnored returns the part of a diff that no same_state_as among the expectations ignores.
func NotIgnored(expect []scenario.Expectation, diff world.Diff) world.Diff {
	for _, e := range scenario.Leaves(expect...) {
		if e.Kind == "same_state_as" {
			ignored, _ := match.ParsePaths(expr.Texts(e.Spec.List("ignore"))) // the expectation itself reports a bad one
			diff = match.Outside(diff, ignored)
		}
	}
	return diff
}

func (j *judge) sameState(spec value.Object, sp *span) finding {
	want := "the state that the script leaves"
	ignored, err := match.ParsePaths(expr.Texts(spec.List("ignore")))
	if err != nil {
		return raised(want, err)
	}
	if len(ignored) > 0 {
		want += ", apart from " + joined(spec.List("ignore"), ", ")
	}
	unordered, err := match.ParsePaths(expr.Texts(spec.List("unordered")))
	if err != nil {
		return raised(want, err)
	}
	leeway := match.Leeway{Ignored: ignored}
	if len(unordered) > 0 {
		want += ", with " + joined(spec.List("unordered"), ", ") + " in any order"
		leeway.Unordered = func(keys []string) bool {
			return slices.ContainsFunc(unordered, func(p match.Path) bool { return len(p) == len(keys) && p.Meets(keys) })
		}
	}
	if sp.reference == nil {
		return j.strayFromScript(want, leeway, sp)
	}
	// The diff goes from the script's state to the agent's, which is the direction that messages show.
	script := withCollections(sp.world, sp.reference.Apply(sp.after))
	gap, agents, err := j.gap(script, sp.after, leeway)
	if err != nil {
		return undecided(want, err)
	}
	for i, path := range unordered {
		if len(gap) == 0 || leadsToList(path, script) {
			continue
		}
		// The path may be misspelt. That matters if the states differ in nothing but order.
		leeway.Unordered = func([]string) bool { return true }
		if rest, _, _ := j.gap(script, sp.after, leeway); len(rest) == 0 {
			return undecided(want, fmt.Errorf("`unordered` names %s, where the script's state has no list, and %s differs only in order", spec.List("unordered")[i], match.Format(gap[0].Path)))
		}
	}
	events := sp.causing(agents)
	return finding{
		holds: len(gap) == 0, want: want, events: events,
		doubts: func() []doubt {
			return j.unobserved(func(name string) bool { return !match.Covered(ignored, []string{name}) })
		},
		got: func() string {
			if len(gap) == 0 {
				return "that state"
			}
			return "against the script's state, " + j.changes(gap)
		},
		blame: func() string {
			return "The world did not end as the script leaves it: " + match.Format(gap[0].Path) + " differs."
		},
	}
}

// gap returns the changes that lead from the script's state to the agent's, under the
// script's ids and again under the agent's.
func (j *judge) gap(script, agent world.State, leeway match.Leeway) (gap, agents world.Diff, err error) {
	gap = leeway.Differences(world.Compare(script, agent))
	if len(gap) > 0 && len(j.scenario.World.GeneratedIDs) > 0 {
		return pairing.Compare(j.scenario, j.record, script, agent, leeway)
	}
	return gap, gap, nil
}

func leadsToList(path match.Path, state world.State) bool {
	return slices.ContainsFunc(path.Find(state), func(p match.Place) bool {
		_, isList := p.Value.([]any)
		return isList
	})
}
