package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// migrations[i] takes a store from version i to i+1, in SQL that both databases
// read. A released one is never edited: a change is a new entry.
var migrations = [][]string{{
	`CREATE TABLE runs (
		id TEXT PRIMARY KEY,
		started BIGINT NOT NULL, -- microseconds since 1970
		planned BIGINT NOT NULL,
		round INTEGER NOT NULL, -- grows when the run is resumed or cancelled
		flags TEXT NOT NULL, -- what a rerun needs besides its scenario and agent, as JSON
		settings TEXT NOT NULL -- what a resume or a worker needs, as JSON
	)`,
	`CREATE INDEX runs_by_start ON runs (started, id)`,
	`CREATE TABLE parts ( -- what many records or runs share
		hash TEXT PRIMARY KEY,
		content BYTEA NOT NULL
	)`,
	`CREATE TABLE uses (
		hash TEXT NOT NULL REFERENCES parts (hash),
		run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
		PRIMARY KEY (hash, run)
	)`,
	`CREATE TABLE scenarios (
		run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
		position INTEGER NOT NULL,
		bundle TEXT NOT NULL, -- JSON; the text of each file is a part
		PRIMARY KEY (run, position)
	)`,
	`CREATE TABLE trials (
		id TEXT PRIMARY KEY,
		run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
		position BIGINT NOT NULL,
		round INTEGER NOT NULL,
		verdict TEXT NOT NULL,
		swept BOOLEAN NOT NULL,
		requests BIGINT NOT NULL,
		input BIGINT NOT NULL,
		cached BIGINT NOT NULL,
		output BIGINT NOT NULL,
		cost DOUBLE PRECISION,
		summary TEXT NOT NULL, -- JSON
		seed TEXT NOT NULL, -- these four are hashes of parts
		source TEXT NOT NULL,
		system TEXT NOT NULL,
		exposures TEXT NOT NULL, -- a list, with that of each turn
		record TEXT NOT NULL, -- JSON, without those parts
		UNIQUE (run, position)
	)`,
	`CREATE TABLE earlier ( -- verdicts that were replaced
		run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
		position BIGINT NOT NULL,
		number INTEGER NOT NULL,
		paid DOUBLE PRECISION, -- the cost of an attempt that the trial's record no longer counts
		verdict TEXT NOT NULL, -- JSON
		PRIMARY KEY (run, position, number)
	)`,
}, {
	// The records of version 2 may also hold items that were appended to a list, and splices,
	// which a build that knows only version 1 would misread.
	`ALTER TABLE trials ADD COLUMN cache_write BIGINT NOT NULL DEFAULT 0`,
}, {
	// These two are what a run's outcome depends on besides its trials.
	`ALTER TABLE runs ADD COLUMN criteria TEXT NOT NULL DEFAULT '{}'`,
	`ALTER TABLE runs ADD COLUMN sweep_unfinished BOOLEAN NOT NULL DEFAULT FALSE`,
}, {
	// The commit, branch, agents and labels, as JSON. The criteria of this version may have gates.
	`ALTER TABLE runs ADD COLUMN about TEXT NOT NULL DEFAULT '{}'`,
}}

// notesUnfinishedSweeps is the version that added runs.sweep_unfinished.
const notesUnfinishedSweeps = 3

// prepare brings the schema up to date. A database that is not ours, or is newer
// than this build, is refused before anything is written to it.
func (s *Store) prepare(ctx context.Context) error {
	if current, err := s.version(ctx, s.db); err != nil || current == len(migrations) {
		return err
	}
	if err := s.engine.enableSharing(ctx, s.db); err != nil {
		return err
	}
	return s.transact(ctx, func(tx *sql.Tx) error {
		if err := s.engine.lockSchema(ctx, tx); err != nil {
			return err
		}
		// Another process may have got here first.
		current, err := s.version(ctx, tx)
		if err != nil {
			return err
		}
		statements := []string{`CREATE TABLE IF NOT EXISTS proctor_schema (version INTEGER NOT NULL)`, `DELETE FROM proctor_schema`}
		for _, migration := range migrations[current:] {
			statements = append(statements, migration...)
		}
		for _, statement := range statements {
			if _, err := tx.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		if current < notesUnfinishedSweeps {
			if err := markCutSweeps(ctx, tx); err != nil {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO proctor_schema VALUES ($1)`, len(migrations))
		return err
	})
}

func (s *Store) version(ctx context.Context, q querier) (int, error) {
	var tables, ours, version int
	err := q.QueryRowContext(ctx, `SELECT count(*), count(*) FILTER (WHERE name = 'proctor_schema') FROM `+s.engine.tables()).Scan(&tables, &ours)
	switch {
	case err != nil || tables == 0:
		return 0, err
	case ours == 0:
		return 0, errors.New("it is a database of some other program")
	}
	if err := q.QueryRowContext(ctx, `SELECT version FROM proctor_schema`).Scan(&version); err != nil {
		return 0, err
	}
	if version > len(migrations) || version < 0 {
		return 0, fmt.Errorf("it has format version %d, and this Proctor reads up to %d; upgrade Proctor", version, len(migrations))
	}
	return version, nil
}
