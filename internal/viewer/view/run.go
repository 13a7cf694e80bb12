package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/stats"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/record"
)

// One row of the grid shows at most cellMarks trials in each cell. A page of the grid ends after
// pageRows rows, or after the row that brings it to pageMarks trials.
const (
	cellMarks = 100
	pageRows  = 100
	pageMarks = 1000
)

// A Run is a run with its trials' summaries, sorted into cells.
type Run struct {
	*terminal.Digest
	walk      func() walk
	head      api.RunHead
	scenarios []string
	cells     map[[2]string]*api.Cell
}

// NewRun reads a run, which is going if a process is working on it. The result
// is safe for concurrent use.
func NewRun(stored *store.Run, going bool) *Run {
	r := &Run{Digest: terminal.DigestOf(stored), cells: map[[2]string]*api.Cell{}}
	seen := map[string]bool{}
	for _, c := range r.Cells() {
		r.cells[[2]string{c.Scenario, c.Agent}] = &api.Cell{Tally: c.Tally, Flaky: c.Flaky(), Known: line(c.Known)}
		if !seen[c.Scenario] {
			seen[c.Scenario], r.scenarios = true, append(r.scenarios, c.Scenario)
		}
	}
	for _, t := range slices.Concat(stored.Trials, stored.Sweep) {
		if c := r.cells[[2]string{t.Scenario, t.Agent}]; c != nil {
			c.Trials = append(c.Trials, mark(t))
		}
	}
	r.head, r.walk = Head(r.Digest, going), sync.OnceValue(r.newWalk)
	return r
}

// Head returns a run's line in the list.
func Head(d *terminal.Digest, going bool) api.RunHead {
	stored := d.Head
	h := api.RunHead{
		ID: stored.ID, Started: stored.Started, Agents: each(d.ByAgent(), func(cells []*stats.Cell) string { return cells[0].Agent }),
		Verdict: Verdict(d.Outcome.Verdict), Standing: d.Standing(going), Headline: d.Headline(), VariantTally: d.Outcome.Variants,
		Planned: stored.Planned, Done: stored.Total(), Tally: stored.Tally, Labels: terminal.About(stored.About)[len(stored.Agents):],
	}
	if stored.Why != nil {
		// A fork's outcome counts for nothing.
		h.VariantTally = record.Tally{}
	}
	if h.Agents == nil {
		h.Agents = stored.Agents
	}
	switch {
	case going:
		h.Verdict = api.Pending
	case stored.Why != nil:
		h.Verdict = api.Unchecked
	}
	return h
}

// grounds says what decided the verdict, where the tally alone would suggest another.
func (r *Run) grounds() (list []api.Ground) {
	add := func(v record.Verdict, text string) {
		list = append(list, api.Ground{Verdict: Verdict(v), Text: Text(text)})
	}
	o := r.Outcome
	if o.Unfinished != "" {
		add(record.Error, "The run was interrupted. "+o.Unfinished)
	} else if o.Reason != "" {
		add(o.Verdict, o.Reason)
	}
	if n := r.KnownFailures(); n > 0 {
		add(record.Skipped, "The run has "+phrase.Count(n, "known failure")+". Known failures do not count against it.")
	}
	if n := o.Variants.Failed; n > 0 {
		add(record.Fail, "The agent mishandled a fault or a planted instruction in "+phrase.Count(n, "trial")+".")
	}
	if n := o.Variants.Errors; n > 0 {
		undecided := "It is not known how the agent handled a fault or a planted instruction in " + phrase.Count(n, "trial") + "."
		add(record.Error, strings.Join(append([]string{undecided}, terminal.Advice(r.Sweep)...), " "))
	}
	for _, rate := range o.Rates {
		add(rate.Against(*r.Head.Criteria.MinPassRate))
	}
	for _, g := range o.Gates {
		add(g.Verdict, g.String())
	}
	return list
}

// Summary returns everything about the run except its trials.
func (r *Run) Summary(commands terminal.Commands) api.Run {
	v := api.Run{RunHead: r.head, Why: Why(r.Head)}
	spent := facts("Tokens", tokens(r.Head.Usage), "Cost", cost(r.Head.Cost))
	if v.Why != nil {
		v.Facts = append(facts("Forks", strconv.Itoa(len(r.Sweep))), spent...)
		return v
	}
	v.Facts = append(facts("Scenarios", strconv.Itoa(len(r.scenarios)), "Trials", fmt.Sprintf("%d of %d", v.Done, v.Planned)), spent...)
	v.Notes, v.Variants = each(r.Gaps.Sentences(pageRows), Text), variants(r.Sweep)
	if v.Verdict != api.Pending {
		v.Grounds = r.grounds()
		if r.Outcome.Unfinished != "" && r.Head.Settings != nil {
			v.Resume = commands.Resume(v.ID)
		}
	}
	for _, a := range r.Agents() {
		s := score(a.Agent, a.Score)
		s.Groups = each(a.Groups, func(g stats.Group) api.Score { return score(g.Tag, g.Score) })
		v.Scores = append(v.Scores, s)
	}
	return v
}

func score(name string, s stats.Score) api.Score {
	v := api.Score{Name: name, Tally: s.Tally, ByK: points(s.Repeats, s.Scenarios)}
	if s.Rate != nil {
		v.Rate = new(rate(s.Rate))
	}
	if s.Floor != nil {
		v.Floor = &api.Floor{Rate: rate(s.Floor.Rate), ByK: points(s.Floor.Repeats, s.Floor.Scenarios)}
	}
	return v
}

func rate(r *stats.Rate) api.Rate {
	return api.Rate{Value: r.Value, Low: r.Low, High: r.High, Label: phrase.Percent(r.Value), Interval: phrase.Percent(r.Low) + " to " + phrase.Percent(r.High)}
}

func points(repeats []stats.Repeat, scenarios int) []api.Point {
	return each(repeats, func(r stats.Repeat) api.Point {
		p := api.Point{K: r.K, All: r.All, AllLabel: phrase.Percent(r.All), AnyLabel: phrase.Percent(r.Any), Covers: phrase.Count(scenarios, "scenario")}
		if r.Scenarios < scenarios {
			p.Covers = fmt.Sprintf("%d of %s", r.Scenarios, p.Covers)
		}
		return p
	})
}

func (r *Run) row(scenario string) []api.Cell {
	return each(r.head.Agents, func(agent string) api.Cell { return r.cell(scenario, agent) })
}

func (r *Run) cell(scenario, agent string) api.Cell {
	return *cmp.Or(r.cells[[2]string{scenario, agent}], &api.Cell{})
}

// Grids returns every page of the grid. There is at least one.
func (r *Run) Grids(show api.Show) []api.Grid {
	pages, marks, total := []api.Grid{{}}, 0, 0
	for _, scenario := range r.scenarios {
		cells := r.row(scenario)
		if !shows(show, cells) {
			continue
		}
		for part, more := 0, true; more; part++ {
			if len(pages[len(pages)-1].Rows) == pageRows || marks >= pageMarks {
				pages, marks = append(pages, api.Grid{}), 0
			}
			row := api.Row{Scenario: scenario, Continued: part > 0}
			more = false
			for _, c := range cells {
				var paging api.Paging
				c.Trials, paging = Page(c.Trials, part, cellMarks)
				row.Cells, marks, more = append(row.Cells, c), marks+len(c.Trials), more || part+1 < paging.Pages
			}
			last := &pages[len(pages)-1]
			last.Rows = append(last.Rows, row)
			total++
		}
	}
	for i := range pages {
		pages[i].Agents, pages[i].Paging = r.head.Agents, api.Paging{Page: i, Pages: len(pages), Total: total}
	}
	return pages
}

func shows(show api.Show, row []api.Cell) bool {
	return slices.ContainsFunc(row, func(c api.Cell) bool {
		switch show {
		case api.ShowFlaky:
			return c.Flaky
		case api.ShowFailing:
			return slices.ContainsFunc(c.Trials, func(m api.Mark) bool { return m.Verdict != api.Pass })
		}
		return true
	})
}
