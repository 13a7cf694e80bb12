package scenario

import (
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// usageFields are the fields of `usage` in a check.
var usageFields = []string{"requests", "tokens", "input_tokens", "cached_tokens", "output_tokens", "cost"}

// checkUsage refuses a misspelt field of `usage`, any use of it other than through a field, and any use inside a turn.
func (d *decoder) checkUsage(n *node, e *expr.Expr) {
	fields, otherwise := e.FieldsOf("usage")
	switch {
	case fields == nil && !otherwise:
	case d.inTurn:
		d.problems.Add(n.Pos, "usage is counted for the whole trial, so only a check in the file's own `expect` can read it")
	case otherwise:
		d.problems.Add(n.Pos, "read usage by one of its fields, as in `usage.tokens < 5000`")
	default:
		for _, field := range fields {
			d.checkChoice(n.Pos, field, "field of usage", usageFields)
		}
	}
}

// ReadsUsage reports whether one of the expectations, or a part of one, reads `usage`.
func ReadsUsage(list []Expectation) bool {
	return slices.ContainsFunc(list, func(e Expectation) bool {
		if e.Check == nil {
			return ReadsUsage(e.Of)
		}
		fields, _ := e.Check.FieldsOf("usage")
		return fields != nil
	})
}

// NeedsUsage reports whether the scenario's verdict depends on what the agent spends.
func (s *Scenario) NeedsUsage() bool {
	return s.Limits.Tokens > 0 || s.Limits.Cost > 0 || ReadsUsage(s.Expect)
}

func (d *decoder) cost(n *node) float64 {
	number, _ := d.constant(n).(value.Number)
	cost, err := number.Float64()
	if !n.IsNull() && (err != nil || cost <= 0) {
		d.problems.Add(n.Pos, "cost must be a number above 0 in the unit of the prices, such as 0.05, with no quotes")
	}
	return cost
}

// Overrun returns the stop of an agent that has spent more than the limits allow, or nil.
func (l Limits) Overrun(spent *record.Spending) *record.Stop {
	switch tokens := spent.Usage.Input + spent.Usage.Output; {
	case l.Tokens > 0 && tokens > l.Tokens:
		return &record.Stop{Verdict: record.Fail, Code: "token_limit", Message: fmt.Sprintf("The agent used %d tokens, past the limit of %d.", tokens, l.Tokens)}
	case l.Cost > 0 && spent.Cost != nil && *spent.Cost > l.Cost:
		return &record.Stop{Verdict: record.Fail, Code: "cost_limit", Message: fmt.Sprintf("The agent cost %.4g, past the limit of %g.", *spent.Cost, l.Cost)}
	}
	return nil
}
