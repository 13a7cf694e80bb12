package queue

import (
	"context"
	"fmt"

	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
)

// Delete removes a run from db, whose address it is given, unless the run is still going
// on. A remote run goes on while it has queued trials, even if its own process was killed
// and so holds no lock.
func Delete(ctx context.Context, db *store.Store, address string, r *store.Run) error {
	if err := CheckIdle(ctx, db, address, r); err != nil {
		return err
	}
	return db.Delete(ctx, r.ID)
}

// CheckIdle returns [store.ErrBusy] for a run that a process is working on or that has queued trials.
func CheckIdle(ctx context.Context, db *store.Store, address string, r *store.Run) error {
	if run.IsRemote(r) && store.IsPostgres(address) {
		q, err := Open(ctx, db, address)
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
