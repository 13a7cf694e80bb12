package bounded

import (
	"context"
	"errors"
	"sync"
	"time"
)

// A Budget is an agent's time, over all its turns. Time that is lost under the
// agent is given back, up to as much again.
type Budget struct {
	mu sync.Mutex
	// left is the time that remains as of since, and spare what can still be given back.
	left, spare time.Duration
	since       time.Time
	// alarm is nil between turns.
	alarm *time.Timer
}

// NewBudget returns a budget that does not run until Spend.
func NewBudget(limit time.Duration) *Budget { return &Budget{left: limit, spare: limit} }

// Spend runs the budget until stop is called. The context ends with
// [context.DeadlineExceeded] when the budget does. Its Deadline is the latest at
// which that can be.
func (b *Budget) Spend(parent context.Context) (_ context.Context, stop func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	ended, end := context.WithCancelCause(parent)
	b.since, b.alarm = time.Now(), time.AfterFunc(b.left, func() { end(context.DeadlineExceeded) })
	if b.left <= 0 {
		end(context.DeadlineExceeded)
	}
	return &spending{Context: parent, ended: ended, budget: b, latest: b.since.Add(b.left).Add(b.spare)}, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.alarm.Stop()
		b.left, b.alarm = b.left-time.Since(b.since), nil
		end(nil)
	}
}

// move puts the end off by d, or as much of it as it can, which it returns. A
// negative d takes time back.
func (b *Budget) move(d time.Duration) time.Duration {
	if b == nil {
		return 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.alarm == nil || !b.alarm.Stop() {
		return 0
	}
	d = min(d, b.spare)
	b.left, b.spare = b.left+d, b.spare-d
	b.alarm.Reset(b.left - time.Since(b.since))
	return d
}

type budgetKey struct{}

func budgetOf(ctx context.Context) *Budget {
	b, _ := ctx.Value(budgetKey{}).(*Budget)
	return b
}

// GiveBack returns lost time to the context's budget, if it has one, and says
// how much of it could be returned.
func GiveBack(ctx context.Context, lost time.Duration) time.Duration { return budgetOf(ctx).move(lost) }

// Excuse is GiveBack for a wait, during which the budget must not run out.
func Excuse(ctx context.Context, wait func()) (lost, returned time.Duration) {
	const forever = 100 * 365 * 24 * time.Hour
	b, began := budgetOf(ctx), time.Now()
	lent := b.move(forever)
	wait()
	lost = time.Since(began)
	if lost < lent {
		b.move(lost - lent)
	}
	return lost, min(lost, lent)
}

// A spending is a context whose deadline can move. Its values bypass ended, or
// the contexts made from it would take their error from that one, as Canceled.
type spending struct {
	context.Context
	ended  context.Context
	budget *Budget
	latest time.Time
}

func (s *spending) Done() <-chan struct{} { return s.ended.Done() }

// AfterFunc spares each context that is made from this one a goroutine.
func (s *spending) AfterFunc(f func()) func() bool { return context.AfterFunc(s.ended, f) }

func (s *spending) Deadline() (time.Time, bool) {
	if outer, ok := s.Context.Deadline(); ok && outer.Before(s.latest) {
		return outer, true
	}
	return s.latest, true
}

func (s *spending) Err() error {
	err := s.ended.Err()
	if err != nil && errors.Is(context.Cause(s.ended), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}

func (s *spending) Value(key any) any {
	if key == (budgetKey{}) {
		return s.budget
	}
	return s.Context.Value(key)
}
