package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/stats"
	"github.com/proctor/proctor/internal/sys/inert"
)

// Rate writes a pass rate with its interval.
func Rate(r *stats.Rate) string {
	if r == nil {
		return "none"
	}
	return fmt.Sprintf("%s (%s to %s)", phrase.Percent(r.Value), phrase.Percent(r.Low), phrase.Percent(r.High))
}

// ifErrorsFailed introduces the figures of a [stats.Floor].
const ifErrorsFailed = "if the errors were failures"

// Floor writes how low a score's pass rate could be, as an addition to a line.
// It returns "" if there was no error.
func Floor(s stats.Score) string {
	if s.Floor == nil {
		return ""
	}
	return "; " + Rate(s.Floor.Rate) + " " + ifErrorsFailed
}

// FloorRepeats is like Repeats, with each error counted as a failure. It returns "" if there was no
// error.
func FloorRepeats(s stats.Score) string {
	if s.Floor == nil || len(s.Floor.Repeats) < 2 {
		return ""
	}
	return ifErrorsFailed + ": " + Repeats(stats.Score{Scenarios: s.Floor.Scenarios, Repeats: s.Floor.Repeats})
}

// Repeats writes pass@k and pass^k for a few k, or "" if no trial was repeated.
func Repeats(s stats.Score) string {
	var parts []string
	for i, r := range s.Repeats {
		if r.K == 1 || !slices.Contains([]int{2, 3, 5, 10}, r.K) && i < len(s.Repeats)-1 {
			continue
		}
		part := fmt.Sprintf("pass@%d %s, pass^%[1]d %[3]s", r.K, phrase.Percent(r.Any), phrase.Percent(r.All))
		if r.Scenarios < s.Scenarios {
			part += " in " + phrase.Count(r.Scenarios, "scenario")
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

// Groups returns the tag groups to show in a table, with the lowest pass rate first. It returns
// none if every trial passed.
func Groups(a stats.Agent) []stats.Group {
	const most = 30
	if a.Total() == a.Passed || !slices.ContainsFunc(a.Groups, func(g stats.Group) bool { return g.Total() < a.Total() }) {
		return nil
	}
	rate := func(g stats.Group) float64 { return cmp.Or(g.Rate, &stats.Rate{Value: -1}).Value }
	groups := slices.SortedStableFunc(slices.Values(a.Groups), func(g, h stats.Group) int { return cmp.Compare(rate(g), rate(h)) })
	return groups[:min(len(groups), most)]
}

// maxFlaky bounds the flaky scenarios that are named for one agent.
const maxFlaky = 20

// Flaky names an agent's flaky scenarios, each written by quote.
func Flaky(a stats.Agent, quote func(string) string) string {
	var names []string
	for _, f := range a.Flaky[:min(len(a.Flaky), maxFlaky)] {
		names = append(names, fmt.Sprintf("%s (%d of %d passed)", quote(f.Scenario), f.Passed, f.Passed+f.Failed))
	}
	if more := len(a.Flaky) - maxFlaky; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

func (p Printer) statistics(agents []stats.Agent) {
	for _, a := range agents {
		if a.Total() < 2 && len(agents) == 1 {
			continue
		}
		if r := a.Rate; r == nil {
			p.Line("%s: no pass rate; %s", p.style(bold, a.Agent), tally(a.Tally))
		} else {
			p.Line("%s: pass rate %s (95%% interval %s to %s) in %s; %s", p.style(bold, a.Agent),
				phrase.Percent(r.Value), phrase.Percent(r.Low), phrase.Percent(r.High), phrase.Count(a.Scenarios, "scenario"), tally(a.Tally))
		}
		if repeats := Repeats(a.Score); repeats != "" {
			p.Line("  %s", repeats)
		}
		if f := a.Floor; f != nil {
			p.Line("  %s: pass rate %s (95%% interval %s to %s) in %s", ifErrorsFailed,
				phrase.Percent(f.Rate.Value), phrase.Percent(f.Rate.Low), phrase.Percent(f.Rate.High), phrase.Count(f.Scenarios, "scenario"))
		}
		if repeats := FloorRepeats(a.Score); repeats != "" {
			p.Line("  %s", repeats)
		}
		if a.Flaky != nil {
			p.Line("  flaky: %s", Flaky(a, inert.Text))
		}
		groups, width := Groups(a), 0
		for _, g := range groups {
			width = max(width, utf8.RuneCountInString(g.Tag))
		}
		for _, g := range groups {
			p.Line("  %-*s  %-23s %s%s", width, g.Tag, Rate(g.Rate), tally(g.Tally), Floor(g.Score))
		}
		p.Line("")
	}
}
