package queue

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
)

// A Dispatch is the [run.Queue] of one round of a run.
type Dispatch struct {
	*Queue
	Run   string
	Round int
	Need  func(run.Task) Need
	// Done is told of each trial that a worker has recorded.
	Done func(store.Entry)
	// Idle is told what a worker must take for the run to go on, once none has
	// had a task of it for some seconds. It is given nil when one has again.
	Idle func(*Need)

	idleSince time.Time
	told      bool
}

// Put implements [run.Queue].
func (d *Dispatch) Put(ctx context.Context, tasks []run.Task) error {
	var jobs []river.InsertManyParams
	for _, t := range tasks {
		jobs = append(jobs, insertion(Job{Run: d.Run, Round: d.Round, Task: t}, d.Need(t).queue()))
	}
	return d.db.Patiently(ctx, func() error {
		_, err := d.client.InsertMany(ctx, jobs)
		return err
	})
}

// Wait implements [run.Queue]. If the round is over, its error is a [store.ErrOver].
func (d *Dispatch) Wait(ctx context.Context, unfinished int) error {
	for {
		began := time.Now()
		left, err := d.Unfinished(ctx)
		// A large run is looked at less often, to leave the server to the workers.
		pause := min(max(5*time.Since(began), 100*time.Millisecond), 2*time.Second)
		if err == nil {
			err = errors.Join(d.harvest(ctx), d.check(ctx))
		}
		if err != nil || left <= unfinished {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// check comes after the count, since a cancel ends the round and then empties the queue.
func (d *Dispatch) check(ctx context.Context) error {
	// No trial has position 0.
	present, err := d.db.Wants(ctx, d.Run, d.Round, 0)
	if err != nil || present {
		return err
	}
	return errors.Join(fmt.Errorf("run %s %w", d.Run, store.ErrOver), d.drop(ctx, d.Run, d.Round))
}

// Unfinished counts the tasks that are queued or under way.
func (d *Dispatch) Unfinished(ctx context.Context) (left int, err error) {
	var running int
	var queue string
	err = d.db.Patiently(ctx, func() error {
		return d.pool.QueryRow(ctx, `SELECT count(*), count(*) FILTER (WHERE state = 'running' AND attempted_at > now() - interval '10 seconds'), coalesce(min(queue), '')
			FROM river_job WHERE args @> $1 AND finalized_at IS NULL`, jobsOf(d.Run)).Scan(&left, &running, &queue)
	})
	switch {
	case left == 0 || running > 0:
		d.busy()
	case d.idleSince.IsZero():
		d.idleSince = time.Now()
	case !d.told && time.Since(d.idleSince) > 3*time.Second:
		world, commands := strings.CutSuffix(queue, withCommands)
		d.told = true
		d.Idle(&Need{World: world, Commands: commands})
	}
	return left, err
}

func (d *Dispatch) busy() {
	if d.told {
		d.Idle(nil)
	}
	d.idleSince, d.told = time.Time{}, false
}

// harvest takes finished jobs off the queue. Only the progress that is shown
// rests on it, so an answer that is lost does no harm.
func (d *Dispatch) harvest(ctx context.Context) error {
	var jobs []Job
	err := d.db.Patiently(ctx, func() (err error) {
		rows, _ := d.pool.Query(ctx, `DELETE FROM river_job WHERE args @> $1 AND state IN ('completed', 'cancelled', 'discarded') RETURNING args`, jobsOf(d.Run))
		jobs, err = pgx.CollectRows(rows, pgx.RowTo[Job]) // which has the query's error too
		return err
	})
	for _, job := range jobs {
		d.busy()
		page, err := d.db.Page(ctx, d.Run, job.Position-1, 1)
		if err != nil {
			return err
		}
		if len(page) == 1 && page[0].Position == job.Position && job.Round == d.Round {
			d.Done(page[0])
		}
	}
	return err
}
