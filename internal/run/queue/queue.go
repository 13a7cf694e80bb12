// Package queue carries a run's tasks to workers on other machines, through River
// in the store's own PostgreSQL database.
//
// A task may be played more than once, if its worker dies or is cut off. The
// store sees to it that only one of its records counts.
package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/machine"
	"github.com/proctor/proctor/value"
)

// A Job is a task of one round of a run.
type Job struct {
	Run   string `json:"run"`
	Round int    `json:"round"`
	run.Task
	// Lost counts the workers whose lease on this job expired.
	Lost int `json:"lost,omitzero"`
}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "proctor_trial" }

// A Need is what a task requires of a worker. Each Need has a River queue of its own.
type Need struct {
	World string
	// Commands says that the scenario or the agent starts a program, or uses the worker's files.
	Commands bool
}

// WorldNeeds says what a kind of world needs with the given settings. It starts nothing.
type WorldNeeds func(kind string, settings value.Object) machine.Needs

// NeedOf returns what a world asks of a worker. Reading the worker's files takes the
// same permission as running a program there. Every worker allows the network.
func NeedOf(kind string, needs machine.Needs) Need {
	return Need{World: kind, Commands: needs.Commands || needs.Files}
}

const withCommands = "_commands"

func (n Need) queue() string {
	if n.Commands {
		return n.World + withCommands
	}
	return n.World
}

// A Queue is the job queue in one store's database.
type Queue struct {
	db   *store.Store
	pool *pgxpool.Pool
	// client only inserts jobs. Work creates a separate client to run them.
	client *river.Client[pgx.Tx]
}

// ErrNotPostgres is the error for a store that cannot have a queue.
var ErrNotPostgres = errors.New("workers need a store that they can all reach: give --store postgres://USER@HOST/DATABASE, or set PROCTOR_STORE")

// Open opens the queue of db, and makes it if there is none.
func Open(ctx context.Context, db *store.Store) (*Queue, error) {
	if !db.IsPostgres() {
		return nil, ErrNotPostgres
	}
	config, err := db.PostgresConfig()
	if err != nil {
		return nil, err
	}
	q := &Queue{db: db}
	if q.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	if q.client, err = river.NewClient(riverpgxv5.New(q.pool), &river.Config{Logger: silent}); err == nil {
		err = q.db.Patiently(ctx, func() error { return q.migrate(ctx, config.ConnConfig) })
	}
	if err != nil {
		q.Close()
		return nil, fmt.Errorf("cannot open the queue in %s: %w", db, err)
	}
	return q, nil
}

var silent = slog.New(slog.DiscardHandler)

// migrate holds a lock, since workers that start together would all make the tables.
func (q *Queue) migrate(ctx context.Context, config *pgx.ConnConfig) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtextextended('proctor queue', 0))`); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(riverpgxv5.New(q.pool), &rivermigrate.Config{Logger: silent})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

// Close closes the queue, and leaves its store open.
func (q *Queue) Close() { q.pool.Close() }

// insertion marks a job as unique, so that an insert can safely be repeated after a lost connection.
func insertion(job Job, queue string) river.InsertManyParams {
	return river.InsertManyParams{Args: job, InsertOpts: &river.InsertOpts{Queue: queue, UniqueOpts: river.UniqueOpts{ByArgs: true}}}
}

// jobsOf returns the JSON that selects a run's jobs in `args @> $1`.
func jobsOf(run string) string {
	text, _ := json.Marshal(map[string]string{"run": run}) // strings always encode
	return string(text)
}

// NextRound begins the run's next round in the store, and takes the jobs of earlier rounds off the queue.
// The workers that have one drop it at their next heartbeat.
func (q *Queue) NextRound(ctx context.Context, r *store.Run) error {
	if err := q.db.NextRound(ctx, r); err != nil {
		return err
	}
	return q.drop(ctx, r.ID, r.Round-1)
}

func (q *Queue) drop(ctx context.Context, run string, round int) error {
	return q.db.Patiently(ctx, func() error {
		_, err := q.pool.Exec(ctx, `DELETE FROM river_job WHERE args @> $1 AND (args->>'round')::int <= $2`, jobsOf(run), round)
		return err
	})
}
