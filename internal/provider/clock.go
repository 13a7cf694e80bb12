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
	// began and ended span the requests under the current deadline. earlier is the time spent under previous deadlines,
	// since a trial's turns share one budget.
	deadline, began, ended time.Time
	earlier                time.Duration
	// lost is the time taken by failed attempts and waits. returned is how much of it was added back to the agent's
	// time limit, and cause is the latest reason for a loss.
	lost, returned time.Duration
	cause          string
	// heard is when the model last produced output, or when the request was sent. It is zero between requests.
	heard time.Time
	// longest is the longest pause within a successful reply, and pending is the longest within the current one.
	longest, pending time.Duration
}

// RunTo is called before each request. A new deadline means a new turn, and the time between turns is not counted.
func (c *Clock) RunTo(deadline time.Time) {
	if c.began.IsZero() || !deadline.Equal(c.deadline) {
		c.earlier += c.ended.Sub(c.began)
		c.deadline, c.began = deadline, time.Now()
	}
}

// Rest is called after each request.
func (c *Clock) Rest() { c.ended = time.Now() }

func (c *Clock) lose(d, returned time.Duration) { c.lost, c.returned = c.lost+d, c.returned+returned }

// Lose counts the time of a failed attempt, and extends the agent's deadline by as much of it as is allowed.
func (c *Clock) Lose(ctx context.Context, d time.Duration, cause string) {
	c.lose(d, bounded.GiveBack(ctx, d))
	c.cause = cause
}

// Listen is called when a request has been sent.
func (c *Clock) Listen() { c.heard, c.pending = time.Now(), 0 }

// Hear is called whenever the model produces output.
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

// Overdue returns an error if the context's deadline has passed and the named provider, not the model, used up the
// time. That error does not wrap the context's.
//
// A deadline nearly always passes during a request, so that alone proves nothing. The provider is blamed if its faults
// took time that was not given back, if one pause took over half of the total time, or if the current pause has lasted
// over a tenth of the total and over twice as long as any earlier one.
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
