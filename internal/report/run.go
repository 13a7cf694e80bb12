package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/proctor/proctor/internal/phrase"
	"github.com/proctor/proctor/record"
)

// Commands holds what the commands that a report offers need in order to work
// when they are pasted.
type Commands struct {
	// Store are the flags that name the store, and Run the others of a rerun.
	Store, Run []string
}

// A cell is all the trials of one scenario and one agent.
type cell struct {
	record.Tally
	// worst is the first trial with the gravest verdict.
	worst record.Summary
}

var gravity = []record.Verdict{record.Pass, record.Skipped, record.Error, record.Fail}

func cells(trials []record.Summary) []cell {
	var list []cell
	for _, t := range trials {
		if n := len(list); n == 0 || list[n-1].worst.Scenario != t.Scenario || list[n-1].worst.Agent != t.Agent {
			list = append(list, cell{worst: t})
		}
		c := &list[len(list)-1]
		if c.Count(t.Verdict); slices.Index(gravity, t.Verdict) > slices.Index(gravity, c.worst.Verdict) {
			c.worst = t
		}
	}
	return list
}

// Run writes one trial of each scenario and agent that did not pass, in detail,
// then a line for every scenario and agent, then the totals. load gives a
// trial's record.
func (p Printer) Run(run *record.Run, commands Commands, load func(id string) (*record.Trial, error)) error {
	list := cells(run.Trials)
	several := slices.ContainsFunc(list, func(c cell) bool { return c.worst.Agent != list[0].worst.Agent })
	told := map[string]bool{}
	for _, c := range list {
		// One dead server or missing package need not be told a hundred times.
		if c.worst.Verdict == record.Pass || c.worst.Verdict != record.Fail && told[c.worst.Reason] {
			continue
		}
		told[c.worst.Reason] = true
		rec, err := load(c.worst.ID)
		if err != nil {
			return err
		}
		p.Failure(rec, c.standing(several), commands)
	}

	width := 0
	for _, c := range list {
		width = max(width, utf8.RuneCountInString(c.name(several)))
	}
	for _, c := range list {
		detail := ""
		if c.Total() > 1 {
			detail = tally(c.Tally)
		}
		p.Line("%s %-*s  %s  %s", p.label(c.worst.Verdict, 5), width, c.name(several), p.style(faint, c.worst.ID), detail)
	}
	if list != nil {
		p.Line("")
	}
	p.sweep(run.Sweep, several, commands)
	p.spending(run)
	if missing := run.Planned - run.Total(); missing > 0 {
		p.Line("Incomplete: %d of %s did not finish.", missing, phrase.Count(run.Planned, "trial"))
	}
	p.Line("%s  (run %s)", p.style(bold, tally(run.Tally)), run.ID)
	return nil
}

func (c cell) name(several bool) string {
	if several {
		return c.worst.Scenario + "  " + c.worst.Agent
	}
	return c.worst.Scenario
}

// standing says where a failure stands among the trials of its kind.
func (c cell) standing(several bool) string {
	var parts []string
	if several {
		parts = append(parts, c.worst.Agent)
	}
	if c.Total() > 1 {
		n, what := c.Failed, "failed"
		switch c.worst.Verdict {
		case record.Error:
			n, what = c.Errors, "ended in error"
		case record.Skipped:
			n, what = c.Skipped, "were skipped"
		}
		parts = append(parts, fmt.Sprintf("trial %d; %d of %d trials %s", c.worst.Number, n, c.Total(), what))
	}
	return strings.Join(parts, ", ")
}

func tally(t record.Tally) string {
	text := fmt.Sprintf("%d passed, %d failed", t.Passed, t.Failed)
	if t.Errors > 0 {
		text += ", " + phrase.Count(t.Errors, "error")
	}
	if t.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", t.Skipped)
	}
	return text
}
