package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/record"
)

// sweep writes a table of call by fault for each trial that was swept.
func (p Printer) sweep(trials []record.Summary, several bool, commands Commands) {
	if len(trials) == 0 {
		return
	}
	width, counts := 0, map[string]int{}
	for _, t := range trials {
		width = max(width, len(t.Sweep.Tool))
		counts[t.Sweep.Outcome]++
	}
	for rest := trials; len(rest) > 0; {
		first := rest[0]
		if len(rest) == len(trials) || first.Sweep.Of != trials[len(trials)-len(rest)-1].Sweep.Of {
			p.Line("%s %s", p.style(bold, "Sweep of "+name(first, several)), p.style(faint, first.Sweep.Of))
			p.Line("  call  %-*s  %-30s %s", width, "tool", "error", "lost_ack")
		}
		cells := map[string]styled{"error": styled(strings.Repeat(" ", 30))}
		for ; len(rest) > 0 && rest[0].Sweep.Of == first.Sweep.Of && rest[0].Sweep.Call == first.Sweep.Call; rest = rest[1:] {
			cells[rest[0].Sweep.Fault] = p.sweepCell(rest[0])
		}
		p.Line("  %4d  %-*s  %s %s", first.Sweep.Call, width, first.Sweep.Tool, cells["error"], cells["lost_ack"])
	}
	var parts []string
	for _, outcome := range []string{record.SweepRecovered, record.SweepGaveUp, record.SweepAppliedTwice, record.SweepNotReached, record.SweepUndecided} {
		if counts[outcome] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[outcome], outcome))
		}
	}
	p.Line("")
	p.Line("Sweep of %s: %s", phrase.Count(len(trials), "fault"), strings.Join(parts, ", "))
	if i := slices.IndexFunc(trials, func(t record.Summary) bool { return t.Sweep.Outcome != record.SweepRecovered }); i >= 0 {
		p.Line("  show   %s", Command(slices.Concat([]string{"show", trials[i].ID}, commands.Store)...))
	}
	p.Line("")
}

func (p Printer) sweepCell(t record.Summary) styled {
	text, verdict := t.Sweep.Outcome+" ("+t.ID+")", record.Fail
	switch t.Sweep.Outcome {
	case record.SweepRecovered:
		text, verdict = t.Sweep.Outcome, record.Pass
	case record.SweepNotReached, record.SweepUndecided:
		verdict = record.Error
	}
	return p.style(verdicts[verdict], text) + styled(strings.Repeat(" ", max(30-len(text), 0)))
}
