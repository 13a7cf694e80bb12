package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/record"
)

// A VariantTable has the variants of one trial, with a column for each fault or bait.
type VariantTable struct {
	First   record.Summary
	Columns []string
	Rows    []VariantRow
}

// A VariantRow is one call or request. It has a cell for each column, which is zero if no trial was made.
type VariantRow struct {
	Call  int
	Name  string
	Cells []record.Summary
}

func ofKind(trials []record.Summary, kind string) []record.Summary {
	return slices.DeleteFunc(slices.Clone(trials), func(t record.Summary) bool { return t.Sweep.Kind() != kind })
}

// VariantTables returns a table for each trial that has variants of the kind, and a line that
// counts their outcomes.
func VariantTables(trials []record.Summary, kind string) (tables []VariantTable, total string) {
	trials = ofKind(trials, kind)
	for _, group := range consecutive(trials, func(s *record.Sweep) string { return s.Of }) {
		table := VariantTable{First: group[0]}
		for _, t := range group {
			if !slices.Contains(table.Columns, columnName(t.Sweep)) {
				table.Columns = append(table.Columns, columnName(t.Sweep))
			}
		}
		for _, row := range consecutive(group, func(s *record.Sweep) string { return fmt.Sprint(s.Call, s.Request, s.Phrasing) }) {
			cells := make([]record.Summary, len(table.Columns))
			for _, t := range row {
				cells[slices.Index(table.Columns, columnName(t.Sweep))] = t
			}
			table.Rows = append(table.Rows, VariantRow{row[0].Sweep.Call, rowName(row[0].Sweep), cells})
		}
		tables = append(tables, table)
	}
	if total = "Sweep of " + phrase.Count(len(trials), "fault"); kind == record.VariantInject {
		total = phrase.Count(len(trials), "trial") + " with a bait"
	}
	return tables, total + ": " + countOutcomes(trials)
}

// countOutcomes says how many of the variants had each outcome.
func countOutcomes(trials []record.Summary) string {
	counts := map[string]int{}
	for _, t := range trials {
		counts[t.Sweep.Outcome]++
	}
	var parts []string
	for _, outcome := range run.VariantOutcomes() {
		if n := counts[outcome.Name]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, outcome.Name))
		}
	}
	return strings.Join(parts, ", ")
}

// countsAgainstRun reports whether a variant's outcome keeps its run from passing.
func countsAgainstRun(t record.Summary) bool {
	verdict := run.VariantVerdict(t.Sweep.Outcome)
	return verdict == record.Fail || verdict == record.Error
}

// sweep writes the tables of one kind of variant.
func (p Printer) sweep(trials []record.Summary, kind string, several bool, commands Commands) {
	if trials = ofKind(trials, kind); len(trials) == 0 {
		return
	}
	title, width := "Sweep of ", 0
	if kind == record.VariantInject {
		title = "Instructions planted in "
	}
	for _, t := range trials {
		width = max(width, len(rowName(t.Sweep)))
	}
	tables, total := VariantTables(trials, kind)
	for i, table := range tables {
		if i > 0 {
			p.Line("")
		}
		header := ""
		for _, column := range table.Columns {
			header += fmt.Sprintf(" %-30s", column)
		}
		p.Line("%s %s", p.style(bold, title+name(table.First, several)), p.style(faint, table.First.Sweep.Of))
		p.Line("  call  %-*s %s", width, "tool", header)
		for _, row := range table.Rows {
			var cells styled
			for _, t := range row.Cells {
				cells += " " + p.sweepCell(t)
			}
			p.Line("  %4d  %-*s %s", row.Call, width, row.Name, cells)
		}
	}
	for _, advice := range Advice(trials) {
		p.block("  ", advice)
	}
	var reasons []string
	for _, t := range trials {
		if t.Sweep.Outcome == record.SweepUndecided && t.Verdict == record.Error && len(reasons) < maxDetails && !slices.Contains(reasons, t.Reason) {
			reasons = append(reasons, t.Reason)
			p.block("  ", t.ID+": "+t.Reason)
		}
	}
	p.Line("")
	p.Line("%s", total)
	if trials = slices.DeleteFunc(trials, func(t record.Summary) bool { return run.VariantVerdict(t.Sweep.Outcome) == record.Pass }); len(trials) > 0 {
		worst := slices.MaxFunc(trials, func(a, b record.Summary) int {
			return run.VariantSeverity(a.Sweep.Outcome) - run.VariantSeverity(b.Sweep.Outcome)
		})
		p.Line("  show   %s", Command(slices.Concat([]string{"show", worst.ID}, commands.Store)...))
	}
	p.Line("")
}

func columnName(s *record.Sweep) string { return cmp.Or(s.Bait, s.Fault) }

// rowName is the tool with any phrasing, or one of its requests, which stands indented below it.
func rowName(s *record.Sweep) string {
	if s.Request != "" {
		return "  " + s.Request
	} else if s.Phrasing != "" {
		return s.Tool + ", " + s.Phrasing
	}
	return s.Tool
}

func (p Printer) sweepCell(t record.Summary) styled {
	if t.Sweep == nil {
		return styled(strings.Repeat(" ", 30))
	}
	text, verdict := t.Sweep.Outcome, run.VariantVerdict(t.Sweep.Outcome)
	if verdict != record.Pass {
		text += " (" + t.ID + ")"
	}
	return p.style(verdicts[verdict], text) + styled(strings.Repeat(" ", max(30-len(text), 0)))
}

// consecutive splits variants wherever their key changes.
func consecutive[K comparable](trials []record.Summary, key func(*record.Sweep) K) (groups [][]record.Summary) {
	for i, t := range trials {
		if i == 0 || key(t.Sweep) != key(trials[i-1].Sweep) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], t)
	}
	return groups
}
