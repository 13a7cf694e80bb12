package queue

import (
	"context"
	"fmt"

	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
)

// Delete removes a run from db, unless the run is still going
// on. A remote run goes on while it has queued trials, even if its own process was killed
// and so holds no lock.
func Delete(ctx context.Context, db *store.Store, r *store.Run) error {
	if err := CheckIdle(ctx, db, r); err != nil {
		return err
	}
	return db.Delete(ctx, r.ID)
}

// CheckIdle returns [store.ErrBusy] for a run that a process is working on or that has queued trials.
func CheckIdle(ctx context.Context, db *store.Store, r *store.Run) error {
	if run.IsRemote(r) && db.IsPostgres() {
		q, err := Open(ctx, db)
		if err != nil {
			return err
		}
		defer q.Close()
		var queued bool
		err = db.Patiently(ctx, func() error {
			return q.pool.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM river_job WHERE args @> $1 AND finalized_at IS NULL)`, jobsOf(r.ID)).Scan(&queued)
		})
		if err != nil {
			return err
		} else if queued {
			return fmt.Errorf("run %s %w: it has trials queued for workers, and `proctor cancel %[1]s` stops those", r.ID, store.ErrBusy)
		}
	}
	release, err := db.Lock(ctx, r.ID)
	if err == nil {
		release()
	}
	return err
}

// Cancel takes a remote run's trials off the queue, and stops those that are under way.
func Cancel(ctx context.Context, db *store.Store, r *store.Run) error {
	if !run.IsRemote(r) {
		return fmt.Errorf("run %s is not remote; Ctrl-C stops it where it runs", r.ID)
	}
	q, err := Open(ctx, db)
	if err != nil {
		return err
	}
	defer q.Close()
	return q.NextRound(ctx, r)
}
