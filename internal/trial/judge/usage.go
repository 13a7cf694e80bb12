package judge

import (
	"errors"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// Spending returns what the agent alone spent. The record stores this only if the scenario needed it when
// the trial ran. For a check that was added later, it is derived from the trial's totals if possible.
func Spending(rec *record.Trial) *record.Spending {
	if rec.Spending != nil {
		return rec.Spending
	}
	spent := &record.Spending{Usage: rec.Usage}
	if rec.Usage.Input+rec.Usage.Output > 0 && rec.UserUsage.Requests+rec.GraderUsage.Requests == 0 {
		spent.Cost = rec.Cost
	}
	return spent
}

// usage returns the fields of `usage` that are known. Zero counts may only mean that the agent
// reported nothing, so they are treated as known only if the cost is known too, as it is for a script.
func (sp *span) usage() value.Object {
	spent := sp.spent
	if spent == nil {
		spent = &record.Spending{Cost: new(0.0)}
	}
	u, known := spent.Usage, value.Object{}
	free := spent.Cost != nil && u == record.Usage{}
	complete := !sp.someTokensUnreported(u)
	if free || u.Input+u.Output > 0 && complete {
		known = value.NewObject("tokens", u.Input+u.Output, "input_tokens", u.Input, "cached_tokens", u.Cached, "output_tokens", u.Output)
	}
	if free || u.Requests > 0 {
		known = known.With("requests", value.From(u.Requests))
	}
	if spent.Cost != nil && complete {
		known = known.With("cost", value.From(*spent.Cost))
	}
	return known
}

// someTokensUnreported reports whether the total comes from only some of the requests that were answered.
func (sp *span) someTokensUnreported(total record.Usage) (gap bool) {
	reported := 0
	for i := range sp.events {
		if step := sp.events[i].Step; step != nil && sp.spent != nil {
			tokens := step.Usage.Input + step.Usage.Output
			reported, gap = reported+tokens, gap || tokens == 0 && step.Usage.Requests > 0 && step.Error == ""
		}
	}
	// The total of a replay or a fork has the tokens of the recorded replies too.
	return gap && reported > 0 && reported == total.Input+total.Output
}

// unknownUsage returns an error if a check reads a field of `usage` that is not known.
func (sp *span) unknownUsage(check *expr.Expr) error {
	fields, _ := check.FieldsOf("usage")
	for _, field := range fields {
		if known := sp.usage(); !known.Has(field) && known.Has("tokens") && field == "cost" {
			return errors.New("the agent's cost is not known; give its model a price")
		} else if !known.Has(field) {
			return errors.New("the agent did not report its usage, so usage." + field + " is not known")
		}
	}
	return nil
}

// checkBudget overrides a pass unless the agent is known to have stayed within its budget.
// The gate enforces the budget during a trial, but the limits may have changed since it ran.
func (j *judge) checkBudget(all *span) {
	rec, limits := j.record, j.scenario.Limits
	switch over := limits.Overrun(all.spent); {
	case over != nil:
		rec.Verdict, rec.Reason = over.Verdict, over.Message
	case (limits.Tokens > 0 || limits.Cost > 0) && !all.usage().Has("tokens"):
		rec.Verdict, rec.Reason = record.Error, "The scenario has a budget, but the agent did not report its tokens. A Chat Completions stream has them only with `include_usage`."
	case limits.Cost > 0 && !all.usage().Has("cost"):
		rec.Verdict, rec.Reason = record.Error, "The scenario limits the cost, which is not known; give the agent's model a price."
	}
}
