package run

import (
	"fmt"

	"github.com/proctor/proctor/record"
)

// A Price is what a million tokens cost.
type Price struct {
	Input, Cached, Output float64
}

// cost returns what a trial cost, or nil if that is not known.
func cost(rec *record.Trial, a Agent, cast Cast) *float64 {
	// A request that failed has no tokens to report.
	broke := rec.Stop != nil && rec.Stop.Verdict != record.Fail
	total := 0.0
	for i, part := range []struct {
		usage record.Usage
		price *Price
	}{{rec.Usage, a.Price}, {rec.UserUsage, cast.UserPrice}, {rec.GraderUsage, cast.GraderPrice}} {
		u, price := part.usage, part.price
		// A program may use a model and report nothing.
		used := u.Requests > 0 || i == 0 && a.Origin.Kind == "program"
		switch silent := u.Input+u.Output == 0; {
		case silent && (!used || broke), price != nil && *price == Price{}:
		case silent || price == nil:
			return nil
		default:
			total += (float64(u.Input-u.Cached)*price.Input + float64(u.Cached)*price.Cached + float64(u.Output)*price.Output) / 1e6
		}
	}
	return &total
}

// A budget is a limit on a run's cost. With no limit it is never spent.
type budget struct {
	limit, total float64
	// unknown is a trial whose cost could not be counted.
	unknown string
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
		return fmt.Errorf("stopped at a cost of %.4g, since --max-cost is %g", b.total, b.limit)
	}
	return nil
}
