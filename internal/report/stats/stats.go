// Package stats computes pass rates, their confidence intervals and tests of significance. Only
// passes and failures enter a rate. Errors and skips are counted separately, and the trials of a
// sweep are left out. A [Floor] gives the rate with errors counted as failures.
package stats

import (
	"cmp"
	"maps"
	"slices"

	"github.com/proctor/proctor/record"
)

// A Table takes a run's trials one at a time, in any order. Its size depends on
// the number of scenarios and agents, not of trials. The zero value is empty.
type Table struct {
	cells []*Cell
	index map[[2]string]*Cell
}

// A Cell is all the trials of one scenario and one agent.
type Cell struct {
	Scenario string   `json:"scenario"`
	Agent    string   `json:"agent"`
	Tags     []string `json:"tags,omitzero"`
	// Hash and Known are as in [record.Summary].
	Hash  string `json:"scenario_hash,omitzero"`
	Known string `json:"known_failure,omitzero"`
	record.Tally
	// Cost and Seconds are sums over the trials that passed or failed, since a trial that ended
	// early in an error would make the agent look cheap. Cost is nil if the cost of any of them is
	// unknown.
	Cost    *float64 `json:"cost"`
	Seconds float64  `json:"seconds"`
	// Worst is the first trial with the most severe verdict.
	Worst record.Summary `json:"worst"`
}

// Decided returns the number of trials that passed or failed.
func (c *Cell) Decided() int { return c.Passed + c.Failed }

// Share returns the fraction of the decided trials that passed. At least one must be decided.
func (c *Cell) Share() float64 { return float64(c.Passed) / float64(c.Decided()) }

// Flaky reports whether the agent both passed and failed.
func (c *Cell) Flaky() bool { return c.Passed > 0 && c.Failed > 0 }

// Of returns the table of some trials.
func Of(trials []record.Summary) *Table {
	t := &Table{}
	for i := range trials {
		t.Add(trials[i])
	}
	return t
}

var severity = []record.Verdict{record.Pass, record.Skipped, record.Error, record.Fail}

// Add counts one trial.
func (t *Table) Add(s record.Summary) {
	if s.Sweep != nil {
		return
	}
	key := [2]string{s.Scenario, s.Agent}
	c := t.index[key]
	if c == nil {
		if t.index == nil {
			t.index = map[[2]string]*Cell{}
		}
		c = &Cell{Scenario: s.Scenario, Agent: s.Agent, Tags: s.Tags, Hash: s.Hash, Known: s.Known, Cost: new(0.0), Worst: s}
		t.index[key], t.cells = c, append(t.cells, c)
	}
	c.Count(s.Verdict)
	if cmp.Or(slices.Index(severity, s.Verdict)-slices.Index(severity, c.Worst.Verdict), c.Worst.Number-s.Number) > 0 {
		c.Worst = s
	}
	if s.Verdict != record.Pass && s.Verdict != record.Fail {
		return
	}
	c.Seconds += s.Seconds
	if s.Cost == nil {
		c.Cost = nil
	} else if c.Cost != nil {
		*c.Cost += *s.Cost
	}
}

// Cells returns the cells in the order of their first trials.
func (t *Table) Cells() []*Cell { return t.cells }

// KnownFailures counts the failed trials that their scenarios expect.
func (t *Table) KnownFailures() (n int) {
	for _, c := range t.cells {
		if c.Known != "" {
			n += c.Failed
		}
	}
	return n
}

// ByAgent returns each agent's cells, in the order of their first trials.
func (t *Table) ByAgent() [][]*Cell {
	var lists [][]*Cell
	place := map[string]int{}
	for _, c := range t.cells {
		i, ok := place[c.Agent]
		if !ok {
			i, place[c.Agent], lists = len(lists), len(lists), append(lists, nil)
		}
		lists[i] = append(lists[i], c)
	}
	return lists
}

// An Agent is the statistics of one agent in one run.
type Agent struct {
	Agent string `json:"agent"`
	Score
	// Groups has an entry for each tag, sorted by name.
	Groups []Group `json:"groups,omitzero"`
	// Flaky are the scenarios that it both passed and failed.
	Flaky []Flaky `json:"flaky,omitzero"`
}

// A Group is the scenarios that have one tag.
type Group struct {
	Tag string `json:"tag"`
	Score
}

// A Flaky is a scenario whose trials disagree.
type Flaky struct {
	Scenario string `json:"scenario"`
	record.Tally
}

// Agents returns the statistics of each agent.
func (t *Table) Agents() []Agent {
	agents := []Agent{}
	for _, cells := range t.ByAgent() {
		a := Agent{Agent: cells[0].Agent, Score: ScoreOf(cells)}
		tagged := map[string][]*Cell{}
		for _, c := range cells {
			for i, tag := range c.Tags {
				if !slices.Contains(c.Tags[:i], tag) {
					tagged[tag] = append(tagged[tag], c)
				}
			}
			if c.Flaky() {
				a.Flaky = append(a.Flaky, Flaky{c.Scenario, c.Tally})
			}
		}
		for _, tag := range slices.Sorted(maps.Keys(tagged)) {
			a.Groups = append(a.Groups, Group{tag, ScoreOf(tagged[tag])})
		}
		agents = append(agents, a)
	}
	return agents
}
