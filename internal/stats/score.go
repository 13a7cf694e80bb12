package stats

import (
	"math"

	"github.com/proctor/proctor/record"
)

// A Score is how one agent did on some scenarios.
type Score struct {
	record.Tally
	// Scenarios counts those with a trial that passed or failed.
	Scenarios int `json:"scenarios"`
	// Rate is nil if there is none.
	Rate *Rate `json:"rate"`
	// Repeats is for k from 1 to 10, then 20, 50, 100 and so on, and for the
	// most trials that any scenario has.
	Repeats []Repeat `json:"repeats,omitzero"`
}

// A Rate is the mean of the scenarios' pass rates, with its 95% interval.
type Rate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	// Effective is the number of independent trials that the data are worth.
	Effective float64 `json:"effective_trials"`
}

// A Repeat is what to expect of K trials of one scenario.
type Repeat struct {
	K int `json:"k"`
	// Any is pass@k, the chance that one or more pass. All is pass^k.
	Any float64 `json:"pass_at_k"`
	All float64 `json:"pass_hat_k"`
	// Scenarios counts those with K decided trials, the only ones that can tell.
	Scenarios int `json:"scenarios"`
}

// ScoreOf scores cells of one agent.
func ScoreOf(cells []*Cell) Score {
	var s Score
	var decided []*Cell
	most := 0
	for _, c := range cells {
		s.Tally.Add(c.Tally)
		if c.Decided() > 0 {
			decided, most = append(decided, c), max(most, c.Decided())
		}
	}
	if s.Scenarios = len(decided); s.Scenarios == 0 {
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

// rate gives Wilson's interval at an effective sample size. Trials of one
// scenario tend to agree, so that size lies between the number of scenarios and
// the number of trials, as the spread between scenarios decides.
func rate(cells []*Cell) *Rate {
	m := float64(len(cells))
	var p, inverse, squares float64
	for _, c := range cells {
		p += c.Share()
		inverse += 1 / float64(c.Decided())
	}
	p /= m
	for _, c := range cells {
		squares += (c.Share() - p) * (c.Share() - p)
	}
	n := m
	switch {
	case m == 1:
		n = float64(cells[0].Decided())
	case p > 0 && p < 1:
		// Few scenarios tell their spread badly, hence Korn and Graubard's factor.
		trust := z / student(len(cells)-1)
		n = max(m, min(p*(1-p)/(squares/(m-1)/m), m*m/inverse)*trust*trust)
	}
	centre, half := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	bound := func(x float64) float64 { return min(max(x/(1+z*z/n), 0), 1) }
	r := &Rate{Value: p, Low: bound(centre - half), High: bound(centre + half), Effective: n}
	if p == 0 {
		r.Low = 0
	} else if p == 1 {
		r.High = 1
	}
	return r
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

// student returns the 97.5th percentile of Student's t, by bisection on the
// finite series that its distribution has for whole degrees of freedom.
func student(df int) float64 {
	low, high := 0.0, math.Pi/2
	for range 52 {
		angle := (low + high) / 2
		sin, cos := math.Sincos(angle)
		sum, term := 0.0, math.Pow(cos, float64(df%2))
		for power := df % 2; power <= df-2; power += 2 {
			sum += term
			term *= cos * cos * float64(power+1) / float64(power+2)
		}
		within := sin * sum
		if df%2 == 1 {
			within = (angle + within) * 2 / math.Pi
		}
		if within < 0.95 {
			low = angle
		} else {
			high = angle
		}
	}
	return math.Sqrt(float64(df)) * math.Tan(low)
}
