// Package pairing compares an agent's state with the script's in a world that generates ids. If the
// agent makes two refunds in a different order from the script, each gets the other's id. So the
// new entities are paired first, and then compared under the script's ids.
package pairing

import (
	"errors"
	"slices"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// A comparison holds the inputs that all steps of one Compare call share.
type comparison struct {
	scenario *scenario.Scenario
	record   *record.Trial
	leeway   match.Leeway
}

// Compare returns the changes that lead from the script's state to the agent's once
// their new entities are paired. It gives them under the script's ids, and again under
// the agent's. An error means that the comparison cannot be decided.
func Compare(s *scenario.Scenario, rec *record.Trial, script, agent world.State, leeway match.Leeway) (gap, agents world.Diff, err error) {
	t, ignored := &comparison{s, rec, leeway}, leeway.Ignored
	agentIDs, scriptIDs := t.generatedIDs(agent, script)
	strict := &search{ours: t.newSide(agent, agentIDs, ignored, nil), theirs: t.newSide(script, scriptIDs, ignored, nil)}
	under := func(r renaming) world.Diff { return leeway.Differences(world.Compare(script, strict.ours.renamed(r))) }
	// Differences that involve no id are ignored here, since no renaming can remove them.
	strict.fits = func(r renaming) bool { return !slices.ContainsFunc(under(r), strict.theirs.involves) }
	a, b := strict.ours.initialColours(), strict.theirs.initialColours()
	r := strict.find(a, b)
	if r == nil && strict.steps > maxSteps {
		return nil, nil, errors.New("the new entities are too many and too alike to be paired with the script's")
	} else if r == nil {
		r = strict.pair(strict.ours.refine(a), strict.theirs.refine(b))
	}
	gap = under(r)
	return gap, r.undone(gap), t.unclearNumber(r, gap, strict, ignored)
}

// undone returns the diff with each entity under the id that it had before r.
func (r renaming) undone(diff world.Diff) world.Diff {
	back := renaming{}
	for i, key := range r {
		back[id{i.collection, key}] = i.key
	}
	diff = slices.Clone(diff)
	for i, c := range diff {
		if len(c.Path) > 1 {
			diff[i].Path = slices.Concat([]string{c.Path[0], back.key(id{c.Path[0], c.Path[1]})}, c.Path[2:])
		}
	}
	return diff
}
