package desktop

import (
	"context"
	"errors"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/world"
)

const (
	// quiet is how long a person must have left the machine alone.
	quiet = time.Second
	// fresh is how long a probe may take, and its answer still be believed.
	fresh = time.Second
)

// lastInput returns the latest time at which the last user input may have happened. A probe that
// fails or is slow is retried, so that a busy machine is not mistaken for an active user.
func (d *desktop) lastInput(ctx context.Context) (at time.Time, known bool) {
	for range 3 {
		soon, cancel := context.WithTimeout(ctx, fresh)
		began := time.Now()
		age, err := d.session.InputAge(soon)
		now := time.Now()
		cancel()
		if err == nil && age >= 0 && now.Sub(began) <= fresh {
			return now.Add(-age), true
		}
	}
	return at, false
}

// fence refuses an action if someone has used the computer recently or since the observation, or if
// that cannot be determined. It is the last check before a dispatch.
func (d *desktop) fence(ctx context.Context, observed time.Time) error {
	at, known := d.lastInput(ctx)
	var refusal *world.Error
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !known || time.Since(at) < quiet:
		refusal = errIntervened
	case at.After(observed):
		refusal = errReobserve
	default:
		return nil
	}
	// If the scenario allows no retry, a refusal would be blamed on the agent, so end the trial in error.
	switch {
	case d.abortOnStray && !known:
		return errors.New(refusal.Code + ": the time since the last input cannot be read, so nothing was sent")
	case d.abortOnStray && !d.nudged:
		return errors.New(refusal.Code + ": someone used the computer during the trial, so nothing was sent")
	}
	return refusal
}

// awaitQuiet waits until recent input is old enough to pass the fence. A new X server looks just
// used, and so does a desktop on which Proctor was just started. If a person keeps working, it
// gives up and leaves that to the fence.
func (d *desktop) awaitQuiet(ctx context.Context) error {
	const margin = 50 * time.Millisecond
	for range 3 {
		at, known := d.lastInput(ctx)
		left := quiet + margin - time.Since(at)
		if !known || left <= 0 {
			break
		}
		if err := bounded.Sleep(ctx, left+margin); err != nil {
			return err
		}
	}
	return ctx.Err()
}
