package stats

import (
	"math"
	"slices"

	"github.com/proctor/proctor/record"
)

// A Score is how one agent did on some scenarios.
type Score struct {
	record.Tally
	// Scenarios counts those with a trial that passed or failed.
	Scenarios int `json:"scenarios"`
	// Rate is nil if no trial passed or failed.
	Rate *Rate `json:"rate"`
	// Repeats is for k from 1 to 10, then 20, 50, 100 and so on, and for the
	// most trials that any scenario has.
	Repeats []Repeat `json:"repeats,omitzero"`
	// Floor is set if some trials ended in error.
	Floor *Floor `json:"if_errors_failed,omitzero"`
}

// A Floor is how low a score could be: its figures with each error counted as a
// failure. An error may hide a failure, since a hard case is often the one that breaks.
type Floor struct {
	Scenarios int      `json:"scenarios"`
	Rate      *Rate    `json:"rate"`
	Repeats   []Repeat `json:"repeats"`
}

// FloorOf returns nil if no trial of the cells ended in error.
func FloorOf(cells []*Cell) *Floor {
	if !slices.ContainsFunc(cells, func(c *Cell) bool { return c.Errors > 0 }) {
		return nil
	}
	s := ScoreOf(ErrorsAsFailures(cells))
	return &Floor{s.Scenarios, s.Rate, s.Repeats}
}

// ErrorsAsFailures returns copies of the cells in which each error is a failure.
func ErrorsAsFailures(cells []*Cell) []*Cell {
	copies := make([]*Cell, len(cells))
	for i, c := range cells {
		copies[i] = new(*c)
		copies[i].Failed, copies[i].Errors = c.Failed+c.Errors, 0
	}
	return copies
}

// A Rate is the mean of the scenarios' pass rates, with its 95% interval.
type Rate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// A Repeat estimates the outcome of running one scenario K times.
type Repeat struct {
	K int `json:"k"`
	// Any is pass@k, the chance that one or more pass. All is pass^k.
	Any float64 `json:"pass_at_k"`
	All float64 `json:"pass_hat_k"`
	// Scenarios counts the scenarios with at least K decided trials. Only they enter the estimate.
	Scenarios int `json:"scenarios"`
}

// ScoreOf scores cells of one agent.
func ScoreOf(cells []*Cell) Score {
	s := Score{Floor: FloorOf(cells)}
	var decided []*Cell
	most := 0
	for _, c := range cells {
		s.Add(c.Tally)
		if c.Decided() > 0 {
			decided, most = append(decided, c), max(most, c.Decided())
		}
	}
	s.Scenarios = len(decided)
	if s.Scenarios == 0 {
		return s
	}
	s.Rate = rate(decided)
	for k := 1; k < most; k = nextK(k) {
		s.Repeats = append(s.Repeats, repeat(decided, k))
	}
	s.Repeats = append(s.Repeats, repeat(decided, most))
	return s
}

func nextK(k int) int {
	lead := k
	for lead >= 10 {
		lead /= 10
	}
	switch {
	case k < 10:
		return k + 1
	case lead == 2:
		return k / 2 * 5
	}
	return k * 2
}

// z is the 97.5th percentile of the normal distribution.
const z = 1.959963984540054

// rate treats each scenario as one observation, since the trials of a scenario are correlated. If
// there is only one scenario, it uses the Wilson interval of that scenario's trials.
func rate(cells []*Cell) *Rate {
	var passes, failures moments
	for _, c := range cells {
		passes.add(c.Share())
		failures.add(1 - c.Share())
	}
	value := passes.sum / passes.n
	if c := cells[0]; len(cells) == 1 {
		n, passed, failed := float64(c.Decided()), float64(c.Passed), float64(c.Failed)
		passes, failures = moments{n, passed, passed}, moments{n, failed, failed}
	}
	return &Rate{Value: value, Low: passes.lowerBound(), High: 1 - failures.lowerBound()}
}

// moments holds the count, the sum and the sum of squares of observations between 0 and 1.
type moments struct{ n, sum, squares float64 }

func (m *moments) add(x float64) { m.n, m.sum, m.squares = m.n+1, m.sum+x, m.squares+x*x }

// lowerBound returns the lower end of a score interval for the mean. Each candidate mean is tested
// with the variance that it would have if the sample had missed some zeros. The sample's own
// variance would be too small, because a few easy scenarios agree closely and say little about a
// hard one. If every observation is 0 or 1, this is the Wilson bound.
func (m moments) lowerBound() float64 {
	if m.sum == 0 {
		return 0
	}
	// It is the smaller root of n(mean-x)² = z²x(top-x).
	mean, top, k := m.sum/m.n, m.squares/m.sum, z*z/m.n
	b := mean + k*top/2
	return mean * mean / (b + math.Sqrt(k*mean*(top-mean)+k*k*top*top/4))
}

func repeat(cells []*Cell, k int) Repeat {
	r := Repeat{K: k}
	for _, c := range cells {
		if n := c.Decided(); n >= k {
			r.Scenarios++
			r.All += drawn(c.Passed, n, k)
			r.Any += 1 - drawn(c.Failed, n, k)
		}
	}
	r.Any, r.All = r.Any/float64(r.Scenarios), r.All/float64(r.Scenarios)
	return r
}

// drawn is C(c,k)/C(n,k): the chance that k of n trials are all among a given c.
func drawn(c, n, k int) float64 {
	if c < k {
		return 0
	}
	chance := 1.0
	for i := range k {
		chance *= float64(c-i) / float64(n-i)
	}
	return chance
}
