package queue

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

// River considers a job lost only after the longest time that any job may run, which for a trial would be hours. So
// each worker renews attempted_at on the jobs that it holds, and requeues the jobs that nobody has renewed. All times
// come from the database server's clock.
const (
	heartbeat = 500 * time.Millisecond
	// MinLease allows for a few heartbeats that come late.
	MinLease = 4 * heartbeat
)

// leases holds a cancel function for each job that this worker holds, by the job's id.
type leases struct {
	mu   sync.Mutex
	held map[int64]context.CancelFunc
}

func (l *leases) hold(ctx context.Context, id int64) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held == nil {
		l.held = map[int64]context.CancelFunc{}
	}
	l.held[id] = cancel
	return ctx, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.held, id)
		cancel()
	}
}

func (l *leases) all() map[int64]context.CancelFunc {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.held)
}

func (w *worker) keepLeases(ctx context.Context) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	// If this worker could not reach the server, the others may not have either. It gives them a whole lease to
	// reconnect before it requeues their jobs.
	connectedSince := time.Now()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		beat, cancel := context.WithTimeout(ctx, 10*time.Second)
		began := time.Now()
		if err := w.renew(beat); err != nil || time.Since(began) > w.Lease/2 {
			connectedSince = time.Now()
		} else if time.Since(connectedSince) > w.Lease {
			_ = w.rescue(beat) // the next heartbeat tries again, and River reports a server that is away
		}
		cancel()
	}
}

// renew extends this worker's leases, and stops the jobs that have been cancelled or requeued.
func (w *worker) renew(ctx context.Context) error {
	held := w.leases.all()
	rows, _ := w.pool.Query(ctx, `WITH renewed AS (
			UPDATE river_job SET attempted_at = now()
			WHERE id IN (SELECT id FROM river_job WHERE id = ANY($1) AND state = 'running' FOR UPDATE SKIP LOCKED)
		) SELECT id FROM river_job WHERE id = ANY($1)`, slices.Collect(maps.Keys(held)))
	present, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return err
	}
	for _, id := range present {
		delete(held, id)
	}
	for _, stop := range held {
		stop()
	}
	return nil
}

// rescue requeues the jobs whose lease has expired. Each gets a new id, so that a late report from its old worker cannot affect it.
func (w *worker) rescue(ctx context.Context) error {
	type lost struct {
		Job   Job
		Queue string
	}
	var list []lost
	err := pgx.BeginFunc(ctx, w.pool, func(tx pgx.Tx) (err error) {
		rows, _ := tx.Query(ctx, `DELETE FROM river_job WHERE id IN (
				SELECT id FROM river_job WHERE kind = $1 AND state = 'running'
				AND greatest(attempted_at, pg_postmaster_start_time()) < now() - $2::interval FOR UPDATE SKIP LOCKED
			) RETURNING args, queue`, Job{}.Kind(), w.Lease)
		if list, err = pgx.CollectRows(rows, pgx.RowToStructByPos[lost]); err != nil || len(list) == 0 {
			return err
		}
		var jobs []river.InsertManyParams
		for _, l := range list {
			l.Job.Lost++
			jobs = append(jobs, insertion(l.Job, l.Queue))
		}
		_, err = w.client.InsertManyTx(ctx, tx, jobs)
		return err
	})
	if err != nil {
		return err
	}
	for _, l := range list {
		w.Note(fmt.Sprintf("Queued trial %s-%d again: its worker fell silent.", l.Job.Run, l.Job.Position))
	}
	return nil
}
