package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/compare"
	"github.com/proctor/proctor/internal/report/stats"
	"github.com/proctor/proctor/record"
)

// Undecided is the conclusion of a comparison that found no regression, but may have missed one.
const Undecided = "Undecided: a regression could lie in what could not be compared."

// Comparison writes the scenarios that differ between two runs, then the figures.
func (p Printer) Comparison(c *compare.Comparison) {
	for _, pair := range c.Agents {
		p.Line("%s  A: %s, %s   B: %s, %s", p.style(bold, "Comparing"), c.A, pair.A.Agent, c.B, pair.B.Agent)
		p.Line("")
		p.changes(pair.Scenarios)
		for _, v := range pair.Sweep {
			p.Line("%-10s %s, %s", strings.ToUpper(string(v.Change)), v.Scenario, v.String())
		}
		if pair.Sweep != nil {
			p.Line("")
		}
		p.figures(pair)
		p.Line("")
	}
	if c.OnlyA != nil {
		p.Line("Not compared, since only A has it: %s", strings.Join(c.OnlyA, ", "))
	}
	if c.OnlyB != nil {
		p.Line("Not compared, since only B has it: %s", strings.Join(c.OnlyB, ", "))
	}
	for _, note := range c.Notes {
		p.Line("%s", note)
	}
	if c.Missing > 0 {
		p.Line("B is incomplete: %s did not finish.", phrase.Count(c.Missing, "trial"))
	}
	conclusions := map[record.Verdict]string{record.Fail: "B has regressed.", record.Error: Undecided, record.Pass: "No regression."}
	p.Line("%s", p.style(verdicts[c.Verdict()], conclusions[c.Verdict()]))
}

func (p Printer) changes(all []compare.Scenario) {
	rows := slices.DeleteFunc(slices.Clone(all), func(s compare.Scenario) bool { return s.Change == compare.Same && !s.Edited })
	slices.SortStableFunc(rows, func(a, b compare.Scenario) int { return compare.Order(a.Change, b.Change) })
	shown, width := rows[:min(len(rows), maxLines)], 0
	for _, s := range shown {
		width = max(width, utf8.RuneCountInString(s.Scenario))
	}
	for _, s := range shown {
		style := faint
		var notes []string
		switch s.Change {
		case compare.Regression, compare.Worse:
			style, notes = verdicts[record.Fail], []string{"see " + s.B.Worst.ID}
			if s.B.Known != "" {
				notes = append(notes, "known to fail")
			}
		case compare.Fix:
			style = verdicts[record.Pass]
		}
		if s.Change == compare.Worse || s.Change == compare.Better {
			notes = append(notes, "within chance")
		}
		if s.Edited {
			notes = append(notes, "the scenario itself changed")
		}
		p.Line("%s %-*s  %s -> %s  %s", p.style(style, fmt.Sprintf("%-10s", strings.ToUpper(string(s.Change)))), width, s.Scenario, share(s.A), share(s.B), strings.Join(notes, "; "))
	}
	if len(shown) < len(rows) {
		p.Line("(and %d more; --json has them all)", len(rows)-len(shown))
	}
	if len(rows) > 0 {
		p.Line("")
	}
}

func share(c *stats.Cell) string {
	if c == nil {
		return "not run"
	}
	return fmt.Sprintf("%d/%d", c.Passed, c.Decided()) + errorsAndSkips(c.Tally)
}

// errorsAndSkips describes the trials that a pass rate leaves out, or returns "" if there are none.
func errorsAndSkips(t record.Tally) string {
	if _, rest, ok := strings.Cut(tally(t), " failed, "); ok {
		return " and " + rest
	}
	return ""
}

func (p Printer) figures(pair compare.Agents) {
	a, b := pair.A, pair.B
	if b.Scenarios == 0 {
		p.Line("No scenario has a pass or a failure on both sides.")
		return
	}
	counts := pair.Counts()
	p.Line("%s paired: %d regressed, %d fixed, %d worse or better within chance", phrase.Count(b.Scenarios, "scenario"),
		counts[compare.Regression], counts[compare.Fix], counts[compare.Worse]+counts[compare.Better])
	p.Line("  pass rate     %s%s -> %s%s", Rate(a.Rate), errorsAndSkips(a.Tally), Rate(b.Rate), errorsAndSkips(b.Tally))
	if a.Floor != nil || b.Floor != nil {
		lowest := func(s stats.Score) string { return Rate(cmp.Or(s.Floor, &stats.Floor{Rate: s.Rate}).Rate) }
		p.Line("                %s -> %s %s", lowest(a.Score), lowest(b.Score), ifErrorsFailed)
	}
	switch {
	case a.Cost == nil || b.Cost == nil:
		p.Line("  cost a trial  %s -> %s", cost(a.Cost), cost(b.Cost))
	case *a.Cost+*b.Cost > 0:
		p.Line("  cost a trial  %s -> %s%s", cost(a.Cost), cost(b.Cost), growth(*a.Cost, *b.Cost))
	}
	p.Line("  time a trial  %s -> %s%s", duration(a.Seconds), duration(b.Seconds), growth(a.Seconds, b.Seconds))
	finding := map[compare.Change]string{compare.Regression: "B is worse, beyond chance", compare.Fix: "B is better, beyond chance"}[pair.Overall]
	chance := fmt.Sprintf("p = %.2g", pair.P)
	if pair.P < 0.0001 {
		chance = "p < 0.0001"
	}
	p.Line("  Over all, %s (%s).", cmp.Or(finding, "the difference is within chance"), chance)
}

func cost(amount *float64) string {
	if amount == nil {
		return "unknown"
	}
	// Three digits, and no exponent: one trial may cost very little.
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", *amount), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func growth(a, b float64) string {
	if a == 0 {
		return ""
	}
	return fmt.Sprintf(" (%+.0f%%)", (b/a-1)*100)
}
