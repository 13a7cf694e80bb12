package proxy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/wire"
)

// A blame tracks the provider's faults that no later successful request has recovered from. A program may catch such a
// fault and apologise. It must then neither pass nor fail for what it left undone.
type blame struct {
	clock  provider.Clock
	faults []fault
	// answered is when the latest good reply ended.
	answered time.Time
}

type fault struct {
	err error
	// requestKey identifies the failed request, so that only a successful retry of it clears the fault. It is empty for
	// a fault that is not worth retrying, which any later success clears.
	requestKey string
	since      time.Time
}

func (b *blame) begin(ctx context.Context) {
	deadline, _ := ctx.Deadline()
	b.clock.RunTo(deadline)
	b.faults = nil
}

// failed notes a request that was sent at the given time and got no reply that can be used.
func (b *blame) failed(requestKey string, sent time.Time, kind wire.FaultKind, err error) {
	if kind > wire.RateLimited {
		requestKey = ""
	}
	b.faults = append(b.faults, fault{err, requestKey, sent})
}

// abandoned notes a request for which the program stopped waiting. That is no fault
// if another was answered meanwhile, as when a guardrail's verdict cancels the main request.
func (b *blame) abandoned(requestKey string, sent time.Time) {
	if b.answered.Before(sent) {
		b.failed(requestKey, sent, wire.Transient, fmt.Errorf("the provider had not answered when the program stopped waiting, after %v", time.Since(sent).Round(time.Millisecond)))
	}
}

// succeeded clears the faults that a successful reply has recovered from, and gives their time back to the agent.
func (b *blame) succeeded(ctx context.Context, requestKey string, sent time.Time) {
	b.answered = time.Now()
	counted := false
	b.faults = slices.DeleteFunc(b.faults, func(f fault) bool {
		mended := f.since.Before(sent) && (f.requestKey == "" || f.requestKey == requestKey)
		if mended && !counted {
			counted = true
			b.clock.Lose(ctx, sent.Sub(f.since), f.err.Error())
		}
		return mended
	})
}

// provider returns the provider's latest uncleared fault, or an error if it used up the time, or else the context's error.
func (b *blame) provider(ctx context.Context) error {
	if n := len(b.faults); n > 0 {
		return b.faults[n-1].err
	}
	return cmp.Or(b.clock.Overdue(ctx, "the provider"), ctx.Err())
}

// explain returns a fault of the response's server, worded for the user and without the key.
func (r *Response) explain(fault *wire.Fault) *wire.Fault {
	return &wire.Fault{Kind: fault.Kind, Message: r.Client.Failed(fault, 1).Error()}
}
