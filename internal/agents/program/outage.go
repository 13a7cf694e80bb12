package program

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
)

// An outage follows the faults of a preset's provider, so that they neither cost
// the program its time nor excuse it once they are over.
type outage struct {
	// ctx is the turn's, and has its budget.
	ctx context.Context
	// since is when the program was last heard from before any fault. The request
	// that failed began no earlier.
	since time.Time
	// fault is the last one if the model has not answered since, and unpaid one
	// whose time could not be given back.
	fault, unpaid string
}

func (o *outage) beginTurn(ctx context.Context) { o.ctx, o.since, o.fault = ctx, time.Now(), "" }

func (o *outage) heard() {
	if o.fault == "" {
		o.since = time.Now()
	}
}

// end takes an answer from the model.
func (o *outage) end() {
	if lost := time.Since(o.since); o.fault != "" && bounded.GiveBack(o.ctx, lost) < lost {
		o.unpaid = o.fault
	}
	o.since, o.fault = time.Now(), ""
}

// blame returns an error if the time is up, and that is the provider's doing.
func (o *outage) blame() error {
	if fault := cmp.Or(o.fault, o.unpaid); fault != "" && errors.Is(o.ctx.Err(), context.DeadlineExceeded) {
		return errors.New("its provider's faults used up the time: " + fault)
	}
	return nil
}
