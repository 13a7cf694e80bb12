package judge

import (
	"slices"

	"github.com/proctor/proctor/internal/expr"
	"github.com/proctor/proctor/internal/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func parsePaths(texts []any) (paths []match.Path, all string, err error) {
	for _, text := range texts {
		path, err := match.ParsePath(expr.Text(text))
		if err != nil {
			return nil, "", err
		}
		paths, all = append(paths, path), join(all, expr.Text(text), ", ")
	}
	return paths, all, nil
}

// outside returns the changes that none of the paths covers. A path may lead
// into a list, which a diff changes as a whole, so lists are compared again item
// by item where one does.
func outside(diff world.Diff, paths []match.Path) world.Diff {
	var rest world.Diff
	for _, c := range diff {
		before, ok1 := match.Members(c.Before)
		after, ok2 := match.Members(c.After)
		if len(c.Path) == 1 {
			// A collection that is not there is as good as an empty one.
			ok1, ok2 = ok1 || c.Op == world.Added, ok2 || c.Op == world.Removed
		}
		switch {
		case covered(paths, c.Path):
		case ok1 && ok2 && slices.ContainsFunc(paths, func(p match.Path) bool { return p.Meets(c.Path) }):
			inner := world.Compare(before, after)
			for i := range inner {
				inner[i].Path = slices.Concat(c.Path, inner[i].Path)
			}
			rest = append(rest, outside(inner, paths)...)
		default:
			rest = append(rest, c)
		}
	}
	return rest
}

// differences returns what leads from one state to another, but for the ignored
// paths and for texts that differ only in their Unicode form.
func differences(from, to world.State, ignored []match.Path) world.Diff {
	return slices.DeleteFunc(outside(world.Compare(from, to), ignored), func(c world.Change) bool {
		return c.Op == world.Changed && value.Equal(match.Normalized(c.Before), match.Normalized(c.After))
	})
}

func covered(paths []match.Path, keys []string) bool {
	return slices.ContainsFunc(paths, func(p match.Path) bool { return p.Covers(keys) })
}

func (sp *span) causing(diff world.Diff) []int {
	return sp.touching(func(path []string) bool {
		return slices.ContainsFunc(diff, func(c world.Change) bool { return literal(c.Path).Meets(path) })
	})
}

func (j *judge) changedOnly(spec value.Object, sp *span) finding {
	paths, text, err := parsePaths(spec.List("changed_only"))
	if err != nil {
		return raised("changed_only", err)
	}
	stray := outside(sp.diff(), paths)
	f := finding{holds: len(stray) == 0, want: "no change", events: sp.causing(stray)}
	if text != "" {
		f.want += " outside " + text
	}
	f.doubts = func() []doubt { return j.unobserved(func(name string) bool { return !covered(paths, []string{name}) }) }
	f.got = func() string {
		if f.holds {
			return "no such change"
		}
		return j.changes(stray)
	}
	f.blame = func() string { return match.Format(stray[0].Path) + " changed, and should not have." }
	return f
}

// Heeded returns the part of a diff that no same_state_as among the expectations ignores.
func Heeded(expect []scenario.Expectation, diff world.Diff) world.Diff {
	for _, e := range expect {
		diff = Heeded(e.Of, diff)
		if e.Kind == "same_state_as" {
			ignored, _, _ := parsePaths(e.Spec.List("ignore")) // the expectation itself reports a bad one
			diff = outside(diff, ignored)
		}
	}
	return diff
}

func (j *judge) sameState(spec value.Object, sp *span) finding {
	want := "the state that the script leaves"
	ignored, text, err := parsePaths(spec.List("ignore"))
	if err != nil {
		return raised(want, err)
	}
	if text != "" {
		want += ", apart from " + text
	}
	if sp.reference == nil {
		return j.strayFromScript(want, ignored, sp)
	}
	// The changes lead from the script's state to the agent's, as one reads them.
	script := withCollections(sp.world, sp.reference.Apply(sp.after))
	gap := differences(script, sp.after, ignored)
	events := sp.causing(gap)
	if len(gap) > 0 && len(sp.world.GeneratedIDs) > 0 {
		p, err := j.rename(sp.after, script, ignored)
		if err != nil {
			f := raised(want, err)
			f.undecided = true
			return f
		}
		gap, events = p.gap, sp.causing(p.back().paths(p.gap))
	}
	return finding{
		holds: len(gap) == 0, want: want, events: events,
		doubts: func() []doubt {
			return j.unobserved(func(name string) bool { return !covered(ignored, []string{name}) })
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
