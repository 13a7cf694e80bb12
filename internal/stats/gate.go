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
	Rate  float64
	Met   bool
}

// Gates weighs each agent on the scenarios that it is not known to fail. One
// without a pass or a failure there has no rate, and is left out.
func (t *Table) Gates(least float64) (gates []Gate) {
	for _, cells := range t.ByAgent() {
		agent := cells[0].Agent
		if rate := ScoreOf(slices.DeleteFunc(cells, func(c *Cell) bool { return c.Known != "" })).Rate; rate != nil {
			// A mean of fractions may miss its exact value in the last bit.
			gates = append(gates, Gate{agent, rate.Value, rate.Value >= least-1e-12})
		}
	}
	return gates
}
