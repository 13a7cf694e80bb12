package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/compare"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/record"
)

const pairMarks = 20

var (
	changeNotes = map[compare.Change]string{
		compare.Worse: "within chance", compare.Better: "within chance", compare.Undecided: "one side has only errors and skips",
		compare.Added: "only in the second run", compare.Removed: "only in the first run",
	}
	conclusions = map[record.Verdict]string{record.Fail: "The second run has regressed.", record.Error: terminal.Undecided, record.Pass: "No regression."}
)

// Compare returns one page of the comparison of two runs. An agent that is named is the only one
// of its run that is compared.
func Compare(before, after *Run, agentBefore, agentAfter string, page int) api.Comparison {
	a, b := compare.Whole(before.Head), compare.Whole(after.Head)
	a.Agent, b.Agent = agentBefore, agentAfter
	v := api.Comparison{Before: before.head, After: after.head, Verdict: api.Error}
	c, err := compare.Runs(a, b)
	if err != nil {
		v.Conclusion = "These agents cannot be paired. Choose one agent of each run."
		return v
	}
	v.Verdict, v.Conclusion, v.Notes = Verdict(c.Verdict()), conclusions[c.Verdict()], c.Notes
	if alone := slices.Concat(c.OnlyA, c.OnlyB); len(alone) > 0 {
		v.Notes = append(v.Notes, "Only one of the runs has "+strings.Join(alone, ", ")+".")
	}
	if c.Missing > 0 {
		v.Notes = append(v.Notes, "The second run lacks "+phrase.Count(c.Missing, "trial")+".")
	}
	for _, agents := range c.Agents {
		v.Matches = append(v.Matches, matchOf(agents))
		// add shows the marks of the trials with this fault, or of those without any if it is empty.
		add := func(p api.Pair, fault string) {
			marks := func(c api.Cell) api.Cell {
				c.Trials = slices.DeleteFunc(slices.Clone(c.Trials), func(m api.Mark) bool { return m.Fault != fault })
				if fault != "" {
					c = api.Cell{Trials: c.Trials}
				}
				return worstFirst(c)
			}
			p.Agent, p.Before, p.After = agents.B.Agent, marks(before.cell(p.Scenario, agents.A.Agent)), marks(after.cell(p.Scenario, agents.B.Agent))
			v.Pairs = append(v.Pairs, p)
		}
		for _, s := range agents.Scenarios {
			if s.Change != compare.Same || s.Edited {
				add(api.Pair{Scenario: s.Scenario, Change: s.Change, Note: changeNotes[s.Change], Edited: s.Edited}, "")
			}
		}
		for _, changed := range agents.Sweep {
			add(api.Pair{Scenario: changed.Scenario, Change: changed.Change, Note: changed.String()}, changed.Fault)
		}
	}
	slices.SortStableFunc(v.Pairs, func(a, b api.Pair) int { return compare.Order(a.Change, b.Change) })
	v.Pairs, v.Paging = Page(v.Pairs, page, pageRows)
	return v
}

func worstFirst(c api.Cell) api.Cell {
	c.Trials = slices.Clone(c.Trials)
	slices.SortStableFunc(c.Trials, func(a, b api.Mark) int { return count(a.Verdict == api.Pass) - count(b.Verdict == api.Pass) })
	c.Trials = c.Trials[:min(len(c.Trials), pairMarks)]
	return c
}

func matchOf(c compare.Agents) api.Match {
	m := api.Match{Before: score(c.A.Agent, c.A.Score), After: score(c.B.Agent, c.B.Score)}
	changes := c.Counts()
	if c.A.Rate == nil || c.B.Rate == nil {
		m.Conclusion = "No scenario was decided in both runs."
		return m
	}
	m.Difference = fmt.Sprintf("%+.1f points", 100*(c.B.Rate.Value-c.A.Rate.Value))
	m.Conclusion = fmt.Sprintf("%s (p = %.2g).", map[compare.Change]string{
		compare.Same:       "Over all scenarios, the difference in pass rate is within chance",
		compare.Regression: "Over all scenarios, the second run is worse beyond chance",
		compare.Fix:        "Over all scenarios, the second run is better beyond chance",
	}[c.Overall], c.P)
	var costs string
	if c.A.Cost != nil || c.B.Cost != nil {
		costs = cost(c.A.Cost) + " → " + cost(c.B.Cost)
	}
	m.Facts = facts(
		"Scenarios paired", strconv.Itoa(c.B.Scenarios), "Regressions", strconv.Itoa(changes[compare.Regression]), "Fixes", strconv.Itoa(changes[compare.Fix]),
		"Cost of a trial", costs, "Time of a trial", seconds(c.A.Seconds)+" → "+seconds(c.B.Seconds))
	return m
}
