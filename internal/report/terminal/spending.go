package terminal

import (
	"fmt"
	"slices"
	"time"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/record"
)

// An agentUsage is the tokens, cost and time of one agent's trials, including those of a sweep.
type agentUsage struct {
	agent   string
	usage   record.Usage
	cost    *float64
	seconds []float64
}

func (d *Digest) spend(t record.Summary) {
	i := slices.IndexFunc(d.usages, func(s *agentUsage) bool { return s.agent == t.Agent })
	if i < 0 {
		i, d.usages = len(d.usages), append(d.usages, &agentUsage{agent: t.Agent, cost: new(0.0)})
	}
	s := d.usages[i]
	s.usage.Add(t.Usage)
	s.seconds = append(s.seconds, t.Seconds)
	if t.Cost == nil {
		s.cost = nil
	} else if s.cost != nil {
		*s.cost += *t.Cost
	}
}

// Spending writes the tokens, the time and the cost of each agent that is not free.
func (p Printer) Spending(d *Digest) {
	for _, s := range d.usages {
		if s.usage.Requests == 0 && s.cost != nil && *s.cost == 0 {
			continue
		}
		slices.Sort(s.seconds)
		p.Line("%s: %s; median trial %s, slowest %s", s.agent, spent(s.usage, s.cost), duration(s.seconds[(len(s.seconds)-1)/2]), duration(slices.Max(s.seconds)))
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
