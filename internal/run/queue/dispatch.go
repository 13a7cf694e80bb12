package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/bounded"
)

// A Dispatch is the [run.Queue] of one round of a run.
type Dispatch struct {
	*Queue
	// Done is called for each trial that a worker has recorded.
	Done func(store.Entry)
	// Idle is called when no worker has taken a task of the run for some seconds, with what a worker would need to
	// offer. It is called with nil when work resumes.
	Idle func(*Need)
	// Warn is called if the workers could not be stopped after an interrupt.
	Warn func(error)

	session   *run.Session
	head      *store.Run
	worlds    map[string]Need
	idleSince time.Time
	told      bool
}

// NewDispatch returns the dispatch of a session on db.
func NewDispatch(db *store.Store, s *run.Session, needs WorldNeeds) *Dispatch {
	d := &Dispatch{Queue: &Queue{db: db}, session: s, head: s.Head, worlds: map[string]Need{}, Done: func(store.Entry) {}}
	for _, sc := range s.Run.Scenarios {
		d.worlds[sc.ID] = NeedOf(sc.Kind, needs(sc.Kind, sc.Source.Object("world")))
	}
	return d
}

func (d *Dispatch) need(t run.Task) Need {
	need := d.worlds[t.Scenario]
	need.Commands = need.Commands || slices.ContainsFunc(d.session.Run.Agents, func(a agents.Agent) bool { return a.Name == t.Agent && a.Origin.Kind == "program" })
	return need
}

// Delegate has workers play the session's trials.
func (d *Dispatch) Delegate(ctx context.Context) error {
	return d.connected(ctx, func() error { return d.session.Delegate(ctx, d) })
}

// Settle deals with the tasks that a resumed run left queued when its process was killed. A remote resume passes their
// number to waiting and lets the workers finish them. A local resume cancels them.
func (d *Dispatch) Settle(ctx context.Context, waiting func(tasks int)) error {
	if !run.IsRemote(d.head) || !d.db.IsPostgres() {
		return nil
	}
	return d.connected(ctx, func() error {
		if !d.session.Run.Settings.Remote {
			return d.NextRound(ctx, d.head)
		}
		if n, err := d.Unfinished(ctx); err != nil {
			return err
		} else if n > 0 {
			waiting(n)
		}
		return d.Wait(ctx, 0)
	})
}

// connected calls work with the queue open. If ctx ends, it stops the run's trials on all workers.
func (d *Dispatch) connected(ctx context.Context, work func() error) (err error) {
	if d.Queue, err = Open(ctx, d.db); err != nil {
		return err
	}
	defer d.Close()
	if err = work(); ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		if err := d.NextRound(ctx, d.head); err != nil {
			d.Warn(fmt.Errorf("the workers may go on with the run, until `proctor cancel %s`: %w", d.head.ID, err))
		}
	}
	return err
}

// Put implements [run.Queue].
func (d *Dispatch) Put(ctx context.Context, tasks []run.Task) error {
	var jobs []river.InsertManyParams
	for _, t := range tasks {
		jobs = append(jobs, insertion(Job{Run: d.head.ID, Round: d.head.Round, Task: t}, d.need(t).queue()))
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
		// A slow query means a large run, which is polled less often to reduce the load on the database.
		pause := min(max(5*time.Since(began), 100*time.Millisecond), 2*time.Second)
		if err == nil {
			err = errors.Join(d.collect(ctx), d.checkRound(ctx))
		}
		if err != nil || left <= unfinished {
			return err
		}
		if err := bounded.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// checkRound fails if the round is over. It must come after counting the jobs, because a
// cancel first ends the round and then empties the queue.
func (d *Dispatch) checkRound(ctx context.Context) error {
	// No trial has position 0.
	present, err := d.db.Wants(ctx, d.head.ID, d.head.Round, 0)
	if err != nil || present {
		return err
	}
	return errors.Join(fmt.Errorf("run %s %w", d.head.ID, store.ErrOver), d.drop(ctx, d.head.ID, d.head.Round))
}

// Unfinished counts the tasks that are queued or under way.
func (d *Dispatch) Unfinished(ctx context.Context) (left int, err error) {
	var running int
	var queue string
	err = d.db.Patiently(ctx, func() error {
		return d.pool.QueryRow(ctx, `SELECT count(*), count(*) FILTER (WHERE state = 'running' AND attempted_at > now() - interval '10 seconds'), coalesce(min(queue), '')
			FROM river_job WHERE args @> $1 AND finalized_at IS NULL`, jobsOf(d.head.ID)).Scan(&left, &running, &queue)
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

// collect takes finished jobs off the queue. Only the display of progress depends
// on it, so it does no harm if the server's answer is lost.
func (d *Dispatch) collect(ctx context.Context) error {
	var jobs []Job
	err := d.db.Patiently(ctx, func() (err error) {
		rows, _ := d.pool.Query(ctx, `DELETE FROM river_job WHERE args @> $1 AND state IN ('completed', 'cancelled', 'discarded') RETURNING args`, jobsOf(d.head.ID))
		jobs, err = pgx.CollectRows(rows, pgx.RowTo[Job]) // This also returns the error of the query.
		return err
	})
	for _, job := range jobs {
		d.busy()
		page, err := d.db.Page(ctx, d.head.ID, job.Position-1, 1)
		if err != nil {
			return err
		}
		if len(page) == 1 && page[0].Position == job.Position && job.Round == d.head.Round {
			d.Done(page[0])
		}
	}
	return err
}
