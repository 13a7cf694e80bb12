package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/agents/program"
	"github.com/proctor/proctor/record"
)

// cost returns what a trial cost, or nil if that is not known.
func cost(rec *record.Trial, a agents.Agent, cast agents.Cast) *float64 {
	// A request that failed has no tokens to report, so a trial that broke may have none.
	broke := rec.Stop != nil && rec.Stop.Verdict != record.Fail
	total := 0.0
	for i, part := range []struct {
		usage record.Usage
		price *agents.Price
	}{{rec.Usage, a.Price}, {rec.UserUsage, cast.UserPrice}, {rec.GraderUsage, cast.GraderPrice}} {
		u, price, isAgent := part.usage, part.price, i == 0
		// A program may use a model and report nothing.
		used := u.Requests > 0 || isAgent && a.Origin.Kind == "program"
		switch silent := u.Input+u.Output == 0; {
		case price != nil && *price == agents.Price{}:
		case isAgent && hasUncountedRequests(rec):
			return nil
		case silent && (!used || broke):
		case silent || price == nil:
			return nil
		default:
			total += price.Of(u)
		}
	}
	return &total
}

// hasUncountedRequests reports whether the agent's model may have answered requests whose tokens
// are missing from the record, because they were not reported or Proctor could not see them.
func hasUncountedRequests(rec *record.Trial) bool {
	return slices.ContainsFunc(rec.Events, func(e record.Event) bool {
		if s := e.Step; s != nil {
			return s.Usage.Requests > 0 && s.Usage.Input+s.Usage.Output == 0 && s.Error == ""
		}
		return e.Kind == record.KindNote && e.Code == program.ModelUnseen && rec.Usage.Input+rec.Usage.Output == 0
	})
}

// ErrSpent is wrapped by the error of a run that has reached its MaxCost.
var ErrSpent = errors.New("stopped at a cost")

// A budget is a limit on a run's cost. With no limit it is never spent.
type budget struct {
	limit, total float64
	// unknown is the id of a trial whose cost could not be counted.
	unknown string
}

// spending returns a budget that starts from what the run has cost so far.
func (r *Run) spending(ctx context.Context) (b *budget, err error) {
	b = cmp.Or(r.budget, &budget{})
	b.limit = r.MaxCost
	if b.limit > 0 && r.Past != nil {
		b.total, b.unknown, err = r.Past.Spent(ctx)
	}
	return b, err
}

func (b *budget) charge(rec *record.Trial) {
	if rec.Cost == nil {
		b.unknown = rec.ID
	} else {
		b.total += *rec.Cost
	}
}

// spent says why no more trials may start, or returns nil.
func (b *budget) spent() error {
	switch {
	case b.limit == 0:
	case b.unknown != "":
		return fmt.Errorf("stopped, since the cost of trial %s is unknown and --max-cost could not be kept: its model reported no tokens", b.unknown)
	case b.total >= b.limit:
		return fmt.Errorf("%w of %.4g, since --max-cost is %g", ErrSpent, b.total, b.limit)
	}
	return nil
}
