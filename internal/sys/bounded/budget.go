package bounded

import (
	"context"
	"errors"
	"sync"
	"time"
)

// A Budget is an agent's time limit over all its turns. Time that is lost to the provider is
// refunded, up to the size of the limit itself. Time that Proctor takes is never counted.
type Budget struct {
	mu sync.Mutex
	// left is the time that remains as of since, and spare what can still be given back.
	left, spare time.Duration
	since       time.Time
	// alarm is nil between turns.
	alarm *time.Timer
	// pauses counts the pauses that are under way.
	pauses int
}

// NewBudget returns a budget that does not run until Spend.
func NewBudget(limit time.Duration) *Budget { return &Budget{left: limit, spare: limit} }

// Spend starts the clock, which runs until stop is called. The context ends with [context.DeadlineExceeded]
// when the budget runs out. Its Deadline assumes the largest possible refund, so only a pause moves it.
func (b *Budget) Spend(parent context.Context) (_ context.Context, stop func()) {
	ended, end := context.WithCancelCause(parent)
	b.adjust(func() {
		b.alarm = time.AfterFunc(forever, func() { end(context.DeadlineExceeded) })
		if b.left <= 0 {
			end(context.DeadlineExceeded)
		}
	})
	return &budgetContext{Context: parent, ended: ended, budget: b}, func() {
		b.adjust(func() { b.alarm = nil })
		end(nil)
	}
}

const forever = 100 * 365 * 24 * time.Hour

func (b *Budget) running() bool { return b.alarm != nil && b.pauses == 0 }

// adjust brings the budget up to date, makes a change, and sets the alarm anew.
func (b *Budget) adjust(change func()) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	if b.running() {
		b.left -= now.Sub(b.since)
	}
	if b.alarm != nil {
		b.alarm.Stop()
	}
	b.since = now
	change()
	if b.running() {
		b.alarm.Reset(b.left)
	}
}

// move extends the budget by d, as far as the spare time allows, and returns by how much. A negative d shortens it.
func (b *Budget) move(d time.Duration) (moved time.Duration) {
	b.adjust(func() {
		if b.alarm != nil && b.left > 0 {
			moved = min(d, b.spare)
			b.left, b.spare = b.left+moved, b.spare-moved
		}
	})
	return moved
}

// latest returns the time by which the budget will have run out, pauses aside.
func (b *Budget) latest() time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running() {
		return b.since.Add(b.left).Add(b.spare)
	}
	return time.Now().Add(b.left).Add(b.spare)
}

// Pause stops the context's budget, if it has one, until resume is called. The
// work in between needs a deadline of its own.
func Pause(ctx context.Context) (resume func()) {
	b := budgetOf(ctx)
	b.adjust(func() { b.pauses++ })
	return func() { b.adjust(func() { b.pauses-- }) }
}

type budgetKey struct{}

func budgetOf(ctx context.Context) *Budget {
	b, _ := ctx.Value(budgetKey{}).(*Budget)
	return b
}

// GiveBack returns lost time to the context's budget, if it has one, and says
// how much of it could be returned.
func GiveBack(ctx context.Context, lost time.Duration) time.Duration { return budgetOf(ctx).move(lost) }

// Excuse calls wait and gives back the time that it took, as GiveBack does. The spare time
// is lent in advance, so that the budget does not run out during the wait.
func Excuse(ctx context.Context, wait func()) (lost, returned time.Duration) {
	b, began := budgetOf(ctx), time.Now()
	lent := b.move(forever)
	wait()
	lost = time.Since(began)
	if lost < lent {
		b.move(lost - lent)
	}
	return lost, min(lost, lent)
}

// A budgetContext is a context whose deadline can move. It looks up values in the parent and
// not in ended. Otherwise a context made from it would report Canceled for a deadline.
type budgetContext struct {
	context.Context
	ended  context.Context
	budget *Budget
}

func (s *budgetContext) Done() <-chan struct{} { return s.ended.Done() }

// AfterFunc lets package context derive a context from this one without starting a goroutine.
func (s *budgetContext) AfterFunc(f func()) func() bool { return context.AfterFunc(s.ended, f) }

func (s *budgetContext) Deadline() (time.Time, bool) {
	latest := s.budget.latest()
	if outer, ok := s.Context.Deadline(); ok && outer.Before(latest) {
		return outer, true
	}
	return latest, true
}

func (s *budgetContext) Err() error {
	err := s.ended.Err()
	if err != nil && errors.Is(context.Cause(s.ended), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}

func (s *budgetContext) Value(key any) any {
	if key == (budgetKey{}) {
		return s.budget
	}
	return s.Context.Value(key)
}
