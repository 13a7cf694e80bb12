// Package compare compares two runs scenario by scenario, and says whether the second has
// regressed.
package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/report/stats"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/record"
)

// A Side is one of the two runs.
type Side struct {
	Run   string
	Table *stats.Table
	// Agent, if set, is the only one of the run that is compared.
	Agent string
	// Missing counts the run's planned trials that have no record.
	Missing int
	// Variants are the trials of the run's sweep, and Unfinished says that some are missing.
	Variants   []record.Summary
	Unfinished bool
}

// A Comparison says how B differs from A.
type Comparison struct {
	A string `json:"a"`
	B string `json:"b"`
	// Regressed is true if any of the Agents has regressed.
	Regressed bool `json:"regressed"`
	// Undecided is true if a regression could be hidden. That is so if B is incomplete, if B has
	// only errors and skips where A has a verdict, if B would have regressed with its errors
	// counted as failures, or if nothing could be paired.
	Undecided bool `json:"undecided"`
	// Missing counts B's planned trials that have no record.
	Missing int      `json:"missing_trials"`
	Agents  []Agents `json:"agents"`
	// Notes say why the sweeps could not be compared in full.
	Notes []string `json:"notes,omitzero"`
	// OnlyA and OnlyB are agents without a counterpart.
	OnlyA []string `json:"agents_only_in_a,omitzero"`
	OnlyB []string `json:"agents_only_in_b,omitzero"`
}

// Agents compares an agent of A with one of B. Its figures are for the scenarios
// that have a pass or a failure on both sides.
type Agents struct {
	A Figures `json:"a"`
	B Figures `json:"b"`
	// P is the p-value of the difference over all those scenarios. Overall is Regression or Fix if
	// the difference is significant, and Same otherwise.
	P       float64 `json:"p"`
	Overall Change  `json:"overall"`
	// Regressed is true if there is a regression in scenarios that are not marked as known to fail.
	Regressed bool `json:"regressed"`
	// Scenarios are in B's order, followed by those that only A has.
	Scenarios []Scenario `json:"scenarios"`
	// Sweep has what changed in the scenarios that both sides swept.
	Sweep []Variant `json:"sweep,omitzero"`
}

// Figures are the statistics of one agent on one side of a comparison.
type Figures struct {
	Agent string `json:"agent"`
	stats.Score
	// Cost and Seconds are for one trial: the mean of the scenarios' means.
	// Cost is nil if that of any trial is unknown.
	Cost    *float64 `json:"cost"`
	Seconds float64  `json:"seconds"`
}

// A Scenario is one row of a comparison.
type Scenario struct {
	Scenario string `json:"scenario"`
	Change   Change `json:"change"`
	// Edited says that the scenario itself differs between the runs.
	Edited bool `json:"scenario_changed"`
	// P is the p-value of its difference, adjusted for the other scenarios.
	P float64 `json:"p"`
	// A or B is nil if that side did not run it.
	A *stats.Cell `json:"a"`
	B *stats.Cell `json:"b"`
}

// A Change is how a scenario fared in B.
type Change string

// The kinds of change. A Regression or a Fix is statistically significant, or goes from all trials
// passing to all failing or the reverse. Worse and Better are smaller differences.
const (
	Same       Change = "same"
	Regression Change = "regression"
	Fix        Change = "fix"
	Worse      Change = "worse"
	Better     Change = "better"
	// Undecided means that one side has only errors and skips.
	Undecided Change = "undecided"
	Added     Change = "added"
	Removed   Change = "removed"
)

// bySeverity lists the kinds of change, the most serious first.
var bySeverity = []Change{Regression, Worse, Undecided, Fix, Better, Added, Removed, Same}

// Order compares two kinds of change for a sort that puts the more serious first.
func Order(a, b Change) int { return slices.Index(bySeverity, a) - slices.Index(bySeverity, b) }

// Counts counts the scenarios by their most serious change, whether that is in their own trials, in
// their sweep or in their planted instructions.
func (a Agents) Counts() map[Change]int {
	worst := map[string]Change{}
	for _, s := range a.Scenarios {
		worst[s.Scenario] = s.Change
	}
	for _, v := range a.Sweep {
		worst[v.Scenario] = slices.MinFunc([]Change{v.Change, worst[v.Scenario]}, Order)
	}
	counts := map[Change]int{}
	for _, change := range worst {
		counts[change]++
	}
	return counts
}

// Verdict returns the verdict that decides the exit status of a comparison.
func (c *Comparison) Verdict() record.Verdict {
	switch {
	case c.Regressed:
		return record.Fail
	case c.Undecided:
		return record.Error
	}
	return record.Pass
}

// Runs compares b with a. If each side has one agent, those two are compared. Otherwise agents are
// paired by name.
func Runs(a, b Side) (*Comparison, error) {
	as, err := a.agents()
	if err != nil {
		return nil, err
	}
	bs, err := b.agents()
	if err != nil {
		return nil, err
	}
	c := &Comparison{A: a.Run, B: b.Run, Missing: b.Missing, Undecided: b.Missing > 0 || len(as) == 0 || len(bs) == 0, Agents: []Agents{}}
	single := len(as) == 1 && len(bs) == 1
	for _, cells := range bs {
		i := slices.IndexFunc(as, func(other []*stats.Cell) bool { return single || other[0].Agent == cells[0].Agent })
		if i < 0 {
			c.OnlyB = append(c.OnlyB, cells[0].Agent)
			continue
		}
		pair, worst := agents(as[i], cells), agents(as[i], stats.ErrorsAsFailures(cells))
		pair.Sweep = variants(a, b, pair.A.Agent, pair.B.Agent)
		for _, v := range pair.Sweep {
			pair.Regressed, c.Undecided = pair.Regressed || v.Change == Regression, c.Undecided || v.Change == Undecided
		}
		c.Agents, as = append(c.Agents, pair), slices.Delete(as, i, i+1)
		c.Regressed = c.Regressed || pair.Regressed
		c.Undecided = c.Undecided || pair.B.Scenarios == 0 || worst.Regressed && !pair.Regressed ||
			slices.ContainsFunc(pair.Scenarios, func(s Scenario) bool { return s.Change == Undecided && s.A.Decided() > 0 })
	}
	if b.Unfinished && len(a.Variants) > 0 {
		what := "sweep"
		if !a.has(record.VariantSweep) {
			what = "test of planted instructions"
		}
		c.Undecided, c.Notes = true, []string{"The " + what + " of " + b.Run + " did not finish."}
	} else if a.has(record.VariantSweep) != b.has(record.VariantSweep) {
		c.Notes = []string{"Only one of the runs has a sweep, so no sweep is compared."}
	}
	if a.has(record.VariantInject) != b.has(record.VariantInject) {
		c.Notes = append(c.Notes, "Only one of the runs has planted instructions, so they are not compared.")
	}
	c.OnlyA = names(as)
	if len(c.Agents) == 0 && c.OnlyA != nil && c.OnlyB != nil {
		return nil, fmt.Errorf("the runs share no agent: %s has %s, and %s has %s; choose one of each, as RUN:AGENT",
			a.Run, strings.Join(c.OnlyA, ", "), b.Run, strings.Join(c.OnlyB, ", "))
	}
	return c, nil
}

func (s Side) agents() ([][]*stats.Cell, error) {
	all := s.Table.ByAgent()
	if s.Agent == "" {
		return all, nil
	}
	i := slices.Index(names(all), s.Agent)
	if i < 0 {
		return nil, fmt.Errorf("run %s has no agent %q; %s", s.Run, s.Agent, suggest.Hint(s.Agent, names(all)))
	}
	return all[i : i+1], nil
}

func names(agents [][]*stats.Cell) (list []string) {
	for _, cells := range agents {
		list = append(list, cells[0].Agent)
	}
	return list
}

// Whole returns a side that is all of a run.
func Whole(r *store.Run) Side {
	return Side{Run: r.ID, Table: stats.Of(r.Trials), Missing: max(r.Planned-r.Total(), 0), Variants: r.Sweep, Unfinished: r.VariantsUnfinished}
}
