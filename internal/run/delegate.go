package run

import (
	"context"
	"iter"
	"slices"
)

// A Queue hands tasks to workers, which record their trials in the run's Past.
type Queue interface {
	Put(ctx context.Context, tasks []Task) error
	// Wait returns once no more than the given number of tasks are unfinished.
	Wait(ctx context.Context, unfinished int) error
}

// Delegate is like Execute, but workers play the trials. All trials are queued at once, so that they go on if this
// process dies. With MaxCost, only Jobs are queued at a time, since a trial's cost is known only afterwards.
func (s *Session) Delegate(ctx context.Context, q Queue) error {
	s.Run.Past = storedRun{s.db, s.Run.ID}
	if err := s.Run.delegate(ctx, q); err != nil {
		return err
	}
	return s.finish(ctx)
}

func (r *Run) delegate(ctx context.Context, q Queue) error {
	a, err := r.agenda(ctx)
	if err == nil {
		err = r.send(ctx, q, a.trials)
	}
	if err != nil || len(r.Variants) == 0 {
		return err
	}
	if a, err = r.agenda(ctx); err != nil {
		return err
	}
	variants, err := a.variants(ctx)
	if err != nil {
		return err
	}
	r.announce(variants)
	return r.send(ctx, q, slices.Values(variants))
}

func (r *Run) send(ctx context.Context, q Queue, tasks iter.Seq[Task]) error {
	var batch []Task
	var spent error
	for t := range tasks {
		if r.MaxCost > 0 {
			if err := q.Wait(ctx, r.Jobs-1); err != nil {
				return err
			}
			b, err := r.spending(ctx)
			if err != nil {
				return err
			}
			spent = b.spent()
			if spent != nil {
				break
			}
		}
		batch = append(batch, t)
		if len(batch) == 500 || r.MaxCost > 0 {
			if err := q.Put(ctx, batch); err != nil {
				return err
			}
			batch = nil
		}
	}
	if batch != nil {
		if err := q.Put(ctx, batch); err != nil {
			return err
		}
	}
	if err := q.Wait(ctx, 0); err != nil {
		return err
	}
	return spent
}
