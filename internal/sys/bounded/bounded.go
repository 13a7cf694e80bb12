// Package bounded calls code that Proctor does not control, a world's or an
// agent's, so that neither a panic nor a hang in it takes the run along.
package bounded

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// grace is how long a call has to return once its context has ended.
const grace = 5 * time.Second

// Call returns what f returns. A panic in f becomes an error. If f has not
// returned soon after ctx ends, it is left behind and the error wraps ctx's.
func Call[T any](ctx context.Context, f func() (T, error)) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	start(ctx, func(free func()) {
		// This error remains if f neither returns nor panics, as when it calls t.Fatal.
		o := outcome{err: errors.New("it ended its goroutine without returning")}
		defer func() {
			if cause := recover(); cause != nil {
				o.err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
			done <- o
		}()
		o.result, o.err = f()
		free()
	})
	var o outcome
	select {
	case o = <-done:
	case <-ctx.Done():
		select {
		case o = <-done:
		case <-time.After(grace):
			o.err = fmt.Errorf("it did not stop when told to: %w", ctx.Err())
		}
	}
	return o.result, o.err
}

// Do is Call for a function with no result.
func Do(ctx context.Context, f func() error) error {
	_, err := Call(ctx, func() (struct{}, error) { return struct{}{}, f() })
	return err
}

// Sleep waits for the given time, or until ctx ends. It returns the error of ctx.
func Sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return ctx.Err()
}
