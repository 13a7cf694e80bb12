package terminal

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/stats"
	"github.com/proctor/proctor/record"
)

// Commands holds the flags that the commands in a report need in order to work when they are
// pasted.
type Commands struct {
	// Store has the flags that name the store, and Run has the other flags for a rerun, each
	// followed by its value. If Run names agents, its flags for the model's server apply only to
	// those agents.
	Store, Run []string
}

// Resume returns the command that resumes a run.
func (c Commands) Resume(run string, flags ...string) string {
	return Command(slices.Concat([]string{"run", "--resume", run}, c.Store, flags)...)
}

// rerun returns the flags of Run that go with one agent.
func (c Commands) rerun(agent string) (flags []string) {
	var server, agents []string
	for pair := range slices.Chunk(c.Run, 2) {
		switch pair[0] {
		case "--agent":
			agents = append(agents, pair[1:]...)
		case "--base-url", "--api-key-env":
			server = append(server, pair...)
		default:
			flags = append(flags, pair...)
		}
	}
	if agents != nil && !slices.Contains(agents, agent) {
		server = nil
	}
	return slices.Concat([]string{"--agent", agent}, server, flags)
}

// A Loader gives a trial's record.
type Loader func(id string) (*record.Trial, error)

// These keep the report of a large run short.
const (
	maxDetails = 25
	maxLines   = 250
)

// Run writes one trial of each scenario and agent that did not pass, in detail,
// then a line for every scenario and agent, then the statistics and the totals.
func (p Printer) Run(d *Digest, commands Commands, load Loader) error {
	run := &d.Head.Run
	if run.Why != nil {
		p.Why(run, commands)
		return nil
	}
	several := len(d.ByAgent()) > 1
	notable := Notable(d.Cells())
	for _, c := range notable[:min(len(notable), maxDetails)] {
		rec, err := load(c.Worst.ID)
		if err != nil {
			return err
		}
		p.Failure(rec, Standing(c, several), commands)
	}
	if more := len(notable) - maxDetails; more > 0 {
		p.Line("%d more did not pass; `proctor show TRIAL` tells why.", more)
		p.Line("")
	}
	p.cells(d.Cells(), several)
	p.sweep(d.Sweep, record.VariantSweep, several, commands)
	p.sweep(d.Sweep, record.VariantInject, several, commands)
	p.Gaps(&d.Gaps)
	p.statistics(d.Agents())
	p.Spending(d)
	p.Gates(run.Gates)
	if missing := run.Planned - run.Total(); missing > 0 {
		p.Line("Incomplete: %d of %s did not finish.", missing, phrase.Count(run.Planned, "trial"))
	}
	p.Line("%s  (run %s)", p.style(bold, d.Headline()), run.ID)
	return nil
}

// Gates writes a line for each gate and agent.
func (p Printer) Gates(results []record.GateResult) {
	for _, g := range results {
		p.Line("%s", p.style(verdicts[g.Verdict], g.String()))
	}
}

// About lists what tells a run from others, in the form that chooses runs by label.
func About(a record.About) (facts []string) {
	for _, agent := range a.Agents {
		facts = append(facts, "agent="+agent)
	}
	if a.Branch != "" && a.Labels["branch"] == "" {
		facts = append(facts, "branch="+a.Branch)
	}
	if a.Commit != "" && a.Labels["commit"] == "" {
		facts = append(facts, fmt.Sprintf("commit=%.10s", a.Commit))
	}
	for _, key := range slices.Sorted(maps.Keys(a.Labels)) {
		facts = append(facts, key+"="+a.Labels[key])
	}
	return facts
}

// Notable returns the cells whose worst trial should be shown in detail.
func Notable(cells []*stats.Cell) (notable []*stats.Cell) {
	told := map[string]bool{}
	for _, c := range cells {
		// An error or a skip is shown once for each reason, since one dead server can cause
		// hundreds.
		if w := c.Worst; w.Verdict == record.Fail && c.Known == "" || w.Verdict != record.Pass && w.Verdict != record.Fail && !told[w.Reason] {
			told[w.Reason], notable = true, append(notable, c)
		}
	}
	return notable
}

func (p Printer) cells(all []*stats.Cell, several bool) {
	list := all
	if len(all) > maxLines {
		list = slices.DeleteFunc(slices.Clone(all), func(c *stats.Cell) bool { return c.Worst.Verdict == record.Pass && c.Known == "" })
		list = list[:min(len(list), maxLines)]
	}
	width := 0
	for _, c := range list {
		width = max(width, utf8.RuneCountInString(name(c.Worst, several)))
	}
	for _, c := range list {
		var details []string
		if c.Total() > 1 {
			details = append(details, tally(c.Tally))
		}
		label := p.label(c.Worst.Verdict, 5)
		if c.Known != "" && c.Failed > 0 {
			label, details = p.style(verdicts[record.Skipped], "KNOWN"), append(details, "known to fail: "+phrase.Cut(c.Known, 2*brief))
		} else if c.Known != "" && c.Passed > 0 {
			details = append(details, "marked as known to fail, but it passed")
		}
		p.Line("%s %-*s  %s  %s", label, width, name(c.Worst, several), p.style(faint, c.Worst.ID), strings.Join(details, "; "))
	}
	if len(list) < len(all) {
		p.Line("(%d of %d lines left out; --json has every trial)", len(all)-len(list), len(all))
	}
	if len(all) > 0 {
		p.Line("")
	}
}

func name(t record.Summary, several bool) string {
	if several {
		return t.Scenario + "  " + t.Agent
	}
	return t.Scenario
}

// Standing says which trial of a cell is shown, and how many of the cell's trials had the same
// verdict.
func Standing(c *stats.Cell, several bool) string {
	var parts []string
	if several {
		parts = append(parts, c.Agent)
	}
	if c.Total() > 1 {
		n, what := c.Failed, "failed"
		switch c.Worst.Verdict {
		case record.Error:
			n, what = c.Errors, "ended in error"
		case record.Skipped:
			n, what = c.Skipped, "were skipped"
		}
		parts = append(parts, fmt.Sprintf("trial %d; %d of %d trials %s", c.Worst.Number, n, c.Total(), what))
	}
	return strings.Join(parts, ", ")
}
