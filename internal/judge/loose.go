package judge

import (
	"errors"
	"slices"

	"github.com/proctor/proctor/internal/expr"
	"github.com/proctor/proctor/internal/match"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file asks whether two states that differ would agree if some of their
// unexplained numbers were ids, and the others not. One text may hold both.

// loosely returns a suspect that is needed for such an agreement, if there is one.
func (j *judge) loosely(p pairing, ours, theirs world.State, ignored []match.Path) error {
	generated := j.scenario.World.GeneratedIDs
	mine, its := j.generatedIDs(ours, theirs)
	open := map[string]bool{}
	for _, i := range slices.Concat(mine, its) {
		if isWhole(i.key) && !generated[i.collection].Complete {
			open[i.key] = true
		}
	}
	if len(open) == 0 {
		return nil
	}
	// It gets a tenth of the work, since the states are known to differ as they stand.
	s := &search{ours: j.newSide(generated, ours, mine, ignored, open), theirs: j.newSide(generated, theirs, its, ignored, open), steps: maxSteps / 10 * 9}
	bothOpen := func(_ []string, x, y string) bool { return open[x] && open[y] }
	if slices.ContainsFunc(p.gap, func(c world.Change) bool { return !s.theirs.involves(c) && !onlyNumbers(world.Diff{c}, bothOpen) }) {
		return nil
	}
	var needed error
	s.fits = func(r renaming) bool {
		gap := outside(world.Compare(theirs, s.ours.renamed(r)), ignored)
		if !onlyNumbers(gap, bothOpen) {
			return false
		}
		suspects := j.suspects(r, ours, ignored)
		return onlyNumbers(gap, func(path []string, x, y string) bool {
			i := slices.IndexFunc(suspects, func(s suspect) bool { return s.field == referrer(path) && r.key(id{s.target, x}) == y })
			if i >= 0 {
				needed = suspects[i]
			}
			return i >= 0
		})
	}
	if s.find(s.ours.plain(), s.theirs.plain()) != nil {
		return needed
	} else if s.steps > maxSteps {
		return errors.New("the new entities differ only in numbers that may be ids; give their observers `referrers`, or `referrers: []` if no field holds any")
	}
	return nil
}

// An excuse reports whether the agent's number x may stand for the script's y at a path.
type excuse func(path []string, x, y string) bool

// onlyNumbers reports whether all of a gap is in numbers that are excused.
func onlyNumbers(gap world.Diff, excused excuse) bool {
	return !slices.ContainsFunc(gap, func(c world.Change) bool {
		return c.Op != world.Changed || len(c.Path) < 2 || !excused.all(c.Path, c.After, c.Before)
	})
}

func (excused excuse) all(path []string, ours, theirs any) bool {
	if a, ok := match.Members(ours); ok {
		b, ok := match.Members(theirs)
		return ok && a.Len() == b.Len() && !slices.ContainsFunc(a.Keys(), func(key string) bool {
			return !b.Has(key) || !excused.all(append(slices.Clip(path), key), a.Get(key), b.Get(key))
		})
	}
	a, b := expr.Text(ours), expr.Text(theirs)
	return value.Equal(ours, theirs) || a != b && slices.Equal(numeral.Split(a, -1), numeral.Split(b, -1)) &&
		slices.EqualFunc(numeral.FindAllString(a, -1), numeral.FindAllString(b, -1), func(x, y string) bool { return x == y || excused(valued(path), x, y) })
}
