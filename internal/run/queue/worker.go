package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// A Worker says which tasks a process takes, and how it plays them.
type Worker struct {
	Takes []Need
	// Jobs is how many trials may be under way at once.
	Jobs int
	// Lease is how long another worker may be silent before its trials are taken
	// from it. It must be MinLease or more.
	Lease time.Duration
	// Play returns a job's record. After an error the job is tried again.
	Play func(context.Context, Job) (*record.Trial, error)
	// Done is called with each stored record, and Note with other messages for the user. Both are called concurrently.
	Done func(*record.Trial)
	Note func(string)
}

// maxLost limits how often a job is requeued after losing its worker, in case the trial is what crashes the workers.
const maxLost = 5

type worker struct {
	river.WorkerDefaults[Job]
	Worker
	*Queue
	// slots bounds the trials of all queues together, which River does not.
	slots    chan struct{}
	stopping <-chan struct{}
	leases   leases
}

// Work plays tasks until ctx ends, and then finishes those that are under way.
func (q *Queue) Work(ctx context.Context, settings Worker) error {
	w := &worker{Worker: settings, Queue: q, slots: make(chan struct{}, settings.Jobs), stopping: ctx.Done()}
	config := &river.Config{
		Logger: slog.New(&errorLog{note: w.Note}), Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{},
		// A trial has its own limits, and a lease tells a dead worker from a slow one.
		JobTimeout: -1, FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 500 * time.Millisecond,
	}
	river.AddWorker(config.Workers, w)
	for _, need := range w.Takes {
		config.Queues[need.queue()] = river.QueueConfig{MaxWorkers: w.Jobs}
	}
	client, err := river.NewClient(riverpgxv5.New(q.pool), config)
	if err != nil {
		return err
	}
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	if err := q.db.Patiently(ctx, func() error { return client.Start(lasting) }); err != nil {
		return err
	}
	kept := make(chan struct{})
	go func() {
		defer close(kept)
		w.keepLeases(lasting)
	}()
	<-ctx.Done()
	if n := len(w.slots); n > 0 {
		w.Note(fmt.Sprintf("Finishing the trials under way (%d). A second signal leaves them to other workers.", n))
	}
	err = client.Stop(lasting)
	stop()
	<-kept
	return err
}

// Work implements river.Worker.
func (w *worker) Work(ctx context.Context, job *river.Job[Job]) error {
	ctx, release := w.leases.hold(ctx, job.ID)
	defer release()
	select {
	case w.slots <- struct{}{}:
		defer func() { <-w.slots }()
	case <-w.stopping:
		return river.JobSnooze(0)
	case <-ctx.Done():
		return river.JobSnooze(0)
	}
	err := w.record(ctx, job.Args)
	switch {
	case err != nil && ctx.Err() != nil, errors.Is(err, store.ErrOver):
		w.Note(fmt.Sprintf("Dropped trial %s-%d: it was cancelled, or given to another worker.", job.Args.Run, job.Args.Position))
		return river.JobSnooze(0)
	case err != nil:
		w.Note(fmt.Sprintf("Trial %s-%d will be tried again: %v", job.Args.Run, job.Args.Position, err))
	}
	return err
}

func (w *worker) record(ctx context.Context, job Job) error {
	// A worker may have died between storing the record and telling River.
	wanted, err := w.db.Wants(ctx, job.Run, job.Round, job.Position)
	if err != nil || !wanted {
		return err
	}
	rec, err := w.play(ctx, job)
	if err != nil {
		return err
	}
	if err = w.db.PutTrial(context.WithoutCancel(ctx), job.Round, job.Position, rec); err == nil {
		w.Done(rec)
	}
	return err
}

// play runs a job. After a panic or too many lost workers it returns an error record, since River would otherwise retry
// the job for weeks while the run waits.
func (w Worker) play(ctx context.Context, job Job) (rec *record.Trial, err error) {
	if job.Lost >= maxLost {
		return job.Abandon(job.Run, "workers_lost", fmt.Sprintf("%d workers fell silent while they ran this trial, so it was given to no more.", job.Lost)), nil
	}
	defer func() {
		// The panic's value is left out, since it has not been redacted.
		if recover() != nil {
			rec = job.Abandon(job.Run, "worker_broke", "The worker panicked, which is a fault of Proctor's.")
			w.Note(fmt.Sprintf("Trial %s-%d panicked: %s", job.Run, job.Position, debug.Stack()))
		}
	}()
	return w.Play(ctx, job)
}
