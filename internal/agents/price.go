package agents

import "github.com/proctor/proctor/record"

// A Price is what a million tokens cost.
type Price struct {
	Input, Cached, CacheWrite, Output float64
}

// Of returns what the usage costs.
func (p Price) Of(u record.Usage) float64 {
	// Some servers and programs count the cached tokens apart from the input.
	fresh := u.Input - u.Cached - u.CacheWrite
	if fresh < 0 {
		fresh = u.Input
	}
	return (float64(fresh)*p.Input + float64(u.Cached)*p.Cached + float64(u.CacheWrite)*p.CacheWrite + float64(u.Output)*p.Output) / 1e6
}
