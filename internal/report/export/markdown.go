package export

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/stats"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/sys/inert"
	"github.com/proctor/proctor/record"
)

// These keep a summary within the 1 MiB that GitHub shows for a step.
const (
	maxRows    = 200
	maxDetails = 10
	maxText    = 200
	maxBlock   = 8000
)

// Markdown writes a summary for a pull request. Text from agents and scenarios goes into code spans
// and blocks, so that it cannot become a link, an image, a tag or a mention.
func Markdown(ctx context.Context, w io.Writer, r *Run) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## Proctor: %s\n\nRun %s", r.Headline(), code(r.Head.ID))
	if missing := r.Head.Planned - r.Head.Total(); missing > 0 {
		fmt.Fprintf(&b, " is **incomplete**: %d of %s did not finish", missing, phrase.Count(r.Head.Planned, "trial"))
	} else if r.Head.VariantsUnfinished {
		b.WriteString(" is **incomplete**: the sweep did not finish")
	}
	b.WriteString(".\n")
	if r.Head.Why != nil {
		var finding strings.Builder
		(terminal.Printer{Out: &finding}).Why(&r.Head.Run, r.Commands)
		_, err := io.WriteString(w, b.String()+"\n"+Block(finding.String()))
		return err
	}
	var gates strings.Builder
	(terminal.Printer{Out: &gates}).Gates(r.Outcome.Gates)
	if gates.Len() > 0 {
		b.WriteString("\n" + Block(gates.String()))
	}
	agents := r.Agents()
	scoreHeader(&b, "Agent")
	for _, a := range agents {
		scoreRow(&b, a.Agent, a.Score)
	}
	if gaps := r.Gaps.Sentences(maxRows); gaps != nil {
		for i, sentence := range gaps {
			gaps[i] = inert.Text(phrase.Cut(sentence, 2*maxText))
		}
		b.WriteString("\n" + Block(strings.Join(gaps, "\n")))
	}
	var spending strings.Builder
	(terminal.Printer{Out: &spending}).Spending(r.Digest)
	if spending.Len() > 0 {
		b.WriteString("\n" + Block(spending.String()))
	}
	for _, a := range agents {
		agentSection(&b, a)
	}
	r.notPassed(&b)
	notable := terminal.Notable(r.Cells())
	for _, c := range notable[:min(len(notable), maxDetails)] {
		text, err := r.failure(ctx, c.Worst.ID, terminal.Standing(c, len(agents) > 1))
		if err != nil {
			return err
		}
		fmt.Fprintf(&b, "\n### %s\n\n%s", code(c.Scenario), Block(phrase.Cut(text, maxBlock)))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func agentSection(b *strings.Builder, a stats.Agent) {
	repeats, floor, groups := terminal.Repeats(a.Score), terminal.FloorRepeats(a.Score), terminal.Groups(a)
	if repeats == "" && floor == "" && groups == nil {
		return
	}
	fmt.Fprintf(b, "\n### %s\n", code(a.Agent))
	for _, line := range []string{repeats, floor} {
		if line != "" {
			fmt.Fprintf(b, "\n%s\n", code(line))
		}
	}
	if a.Flaky != nil {
		fmt.Fprintf(b, "\nFlaky: %s\n", terminal.Flaky(a, code))
	}
	if groups != nil {
		scoreHeader(b, "Tag")
	}
	for _, g := range groups {
		scoreRow(b, g.Tag, g.Score)
	}
}

func scoreHeader(b *strings.Builder, first string) {
	fmt.Fprintf(b, "\n| %s | Pass rate (95%% interval) | Passed | Failed | Errors | Skipped |\n|---|---|--:|--:|--:|--:|\n", first)
}

func scoreRow(b *strings.Builder, name string, s stats.Score) {
	fmt.Fprintf(b, "| %s | %s | %d | %d | %d | %d |\n", cell(name), terminal.Rate(s.Rate)+terminal.Floor(s), s.Passed, s.Failed, s.Errors, s.Skipped)
}

// notPassed lists the scenarios that did not pass, and the sweep's faults that the agent did not
// recover from.
func (r *Run) notPassed(b *strings.Builder) {
	var rows []string
	row := func(t record.Summary, outcome, reason string) {
		rows = append(rows, fmt.Sprintf("| %s | %s | %s | %s |\n", cell(t.Scenario), cell(t.Agent), outcome, cell(reason)))
	}
	for _, c := range slices.DeleteFunc(slices.Clone(r.Cells()), func(c *stats.Cell) bool { return c.Passed == c.Total() }) {
		if c.Known != "" && c.Failed > 0 {
			row(c.Worst, terminal.Totals(c.Tally, c.Failed), c.Known)
		} else {
			row(c.Worst, terminal.Totals(c.Tally, 0), c.Worst.Reason)
		}
	}
	for _, t := range r.Sweep {
		if s := t.Sweep; run.VariantVerdict(s.Outcome) != record.Pass {
			row(t, s.Kind(), fmt.Sprintf("%s after %s at call %d (%s)", s.Outcome, s.Change(), s.Call, s.Tool))
		}
	}
	if rows == nil {
		return
	}
	b.WriteString("\n### What did not pass\n\n| Scenario | Agent | Trials | Why |\n|---|---|---|---|\n")
	b.WriteString(strings.Join(rows[:min(len(rows), maxRows)], ""))
	if more := len(rows) - maxRows; more > 0 {
		fmt.Fprintf(b, "\nAnd %d more.\n", more)
	}
}

// fence returns a run of backticks that the text does not hold.
func fence(text string, least int) string {
	run := 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

func code(text string) string {
	text = inert.Text(phrase.Cut(strings.TrimSpace(text), maxText))
	if text == "" {
		return ""
	}
	ticks := fence(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// pipes escapes a table's column separator. Markdown parsers disagree about a pipe that follows a
// backslash, so an invisible word joiner is put between the two.
var pipes = strings.NewReplacer(`\|`, "\\\u2060\\|", "|", `\|`)

func cell(text string) string { return pipes.Replace(code(text)) }

// Block returns lines of a terminal's report as a Markdown code block.
func Block(text string) string {
	ticks := fence(text, 3)
	return ticks + "text\n" + strings.TrimRight(text, "\n") + "\n" + ticks + "\n"
}
