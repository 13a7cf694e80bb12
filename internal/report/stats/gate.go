package stats

import "slices"

// KnownFailures counts the failed trials that their scenarios expect.
func (t *Table) KnownFailures() (n int) {
	for _, c := range t.cells {
		if c.Known != "" {
			n += c.Failed
		}
	}
	return n
}

// A Gate is one agent's pass rate, set against the least that is accepted.
type Gate struct {
	Agent string
	// Floor is the Rate with each error counted as a failure.
	Rate, Floor float64
	// Met is true if even the Floor is enough, and Missed if even the Rate is
	// not. If neither is true, the answer depends on the errors.
	Met, Missed bool
}

// Gates weighs each agent on the scenarios that it is not known to fail. One
// without a pass or a failure there has no rate, and is left out.
func (t *Table) Gates(least float64) (gates []Gate) {
	for _, cells := range t.ByAgent() {
		agent := cells[0].Agent
		s := ScoreOf(slices.DeleteFunc(cells, func(c *Cell) bool { return c.Known != "" }))
		if s.Rate == nil {
			continue
		}
		g := Gate{Agent: agent, Rate: s.Rate.Value, Floor: s.Rate.Value}
		if s.Floor != nil {
			g.Floor = s.Floor.Rate.Value
		}
		// A mean of fractions may miss its exact value in the last bit.
		g.Met, g.Missed = g.Floor >= least-1e-12, g.Rate < least-1e-12
		gates = append(gates, g)
	}
	return gates
}
