package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/proctor/proctor/internal/phrase"
	"github.com/proctor/proctor/record"
)

// spending writes the tokens, the time and the cost of each agent that is not free.
func (p Printer) spending(run *record.Run) {
	var names []string
	byAgent := map[string]*record.Run{}
	for _, t := range slices.Concat(run.Trials, run.Sweep) {
		if byAgent[t.Agent] == nil {
			names, byAgent[t.Agent] = append(names, t.Agent), &record.Run{}
		}
		byAgent[t.Agent].Add(t)
	}
	for _, name := range names {
		r := byAgent[name]
		if r.Usage.Requests == 0 && r.Cost != nil && *r.Cost == 0 {
			continue
		}
		var seconds []float64
		for _, t := range slices.Concat(r.Trials, r.Sweep) {
			seconds = append(seconds, t.Seconds)
		}
		slices.Sort(seconds)
		p.Line("%s: %s; median trial %s, slowest %s", name, spent(r.Usage, r.Cost), duration(seconds[(len(seconds)-1)/2]), duration(slices.Max(seconds)))
	}
}

func spent(u record.Usage, cost *float64) string {
	text := "cost unknown"
	if cost != nil {
		text = fmt.Sprintf("cost %.4f", *cost)
	}
	if u == (record.Usage{}) {
		return text
	}
	return fmt.Sprintf("%s, %d tokens in (%d cached), %d out, %s", phrase.Count(u.Requests, "request"), u.Input, u.Cached, u.Output, text)
}

func duration(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	if d < time.Second {
		return d.Round(100 * time.Microsecond).String()
	}
	return d.Round(100 * time.Millisecond).String()
}
