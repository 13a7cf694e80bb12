package provider

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
)

// A Clock tracks how much of a conversation's time the provider has lost, so that the
// right party is blamed when the time runs out.
type Clock struct {
	// began and ended bound the requests under the current deadline, and earlier
	// is the time taken under those before it: a trial's turns share one budget.
	deadline, began, ended time.Time
	earlier                time.Duration
	// lost is the time taken by failed attempts and by waits, returned is the part
	// of it that the agent got back, and cause is the latest reason for it.
	lost, returned time.Duration
	cause          string
	// heard is when the model last showed that it is at work, or zero between
	// requests.
	heard time.Time
	// longest is the longest silence that a good reply had, and pending the
	// longest in the reply that is being read.
	longest, pending time.Duration
}

// RunTo is called before each request. A new deadline means a new turn, and the
// time between turns is nobody's.
func (c *Clock) RunTo(deadline time.Time) {
	if c.began.IsZero() || !deadline.Equal(c.deadline) {
		c.earlier += c.ended.Sub(c.began)
		c.deadline, c.began = deadline, time.Now()
	}
}

// Rest is called after each request.
func (c *Clock) Rest() { c.ended = time.Now() }

func (c *Clock) lose(d, returned time.Duration) { c.lost, c.returned = c.lost+d, c.returned+returned }

// Lose counts the time of a failed attempt, and gives the agent as much of it back as can be.
func (c *Clock) Lose(ctx context.Context, d time.Duration, cause string) {
	c.lose(d, bounded.GiveBack(ctx, d))
	c.cause = cause
}

// Listen is called when a request has been sent.
func (c *Clock) Listen() { c.heard, c.pending = time.Now(), 0 }

// Hear is called whenever the model shows that it is at work.
func (c *Clock) Hear() {
	now := time.Now()
	c.heard, c.pending = now, max(c.pending, now.Sub(c.heard))
}

// StopListening is called when a response has ended.
func (c *Clock) StopListening(good bool) {
	c.Hear()
	if good {
		c.longest = max(c.longest, c.pending)
	}
	c.heard, c.pending = time.Time{}, 0
}

// Overdue returns an error if the context's time is up and the named provider, not the model,
// used it. That error does not wrap the context's.
//
// A deadline nearly always falls while a request is out, so that alone proves
// nothing. The provider is blamed if its faults took time that was not given back,
// which might have been all that the model lacked; if one silence took half of the
// rest; or if it has now been silent for a tenth and for twice as long as ever before.
func (c *Clock) Overdue(ctx context.Context, provider string) error {
	if c.began.IsZero() || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil
	}
	total := c.earlier + time.Since(c.began) - c.returned
	usual := max(c.longest, c.pending)
	var silent time.Duration
	if !c.heard.IsZero() {
		silent = time.Since(c.heard)
	}
	switch {
	case c.lost > c.returned:
		return fmt.Errorf("%s used up the time: its faults took %v: %s", provider, rounded(c.lost), c.cause)
	case max(usual, silent) > total/2, silent > total/10 && silent > 2*usual:
		return fmt.Errorf("%s used up the time: it stalled for %v", provider, rounded(max(usual, silent)))
	}
	return nil
}
