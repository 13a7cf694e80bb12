package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/proctor/proctor/record"
)

// ErrNotFound is the error for an id that the store does not hold.
var ErrNotFound = errors.New("not in the store")

// Last, in place of an id, is the run that started last.
const Last = "last"

// Run returns a run with the summary of each of its trials.
func (s *Store) Run(ctx context.Context, id string) (*Run, error) {
	run := &Run{Run: record.Run{Trials: []record.Summary{}}}
	var started int64
	var flags []byte
	err := s.db.QueryRowContext(ctx, `SELECT id, started, planned, flags FROM runs WHERE id = $1 OR $1 = $2 ORDER BY started DESC LIMIT 1`, id, Last).
		Scan(&run.ID, &started, &run.Planned, &flags)
	if err == nil {
		err = json.Unmarshal(flags, &run.Flags)
	}
	if err != nil {
		return nil, s.reading("run "+id, err)
	}
	run.Started = time.UnixMicro(started).UTC()

	rows, err := s.db.QueryContext(ctx, `SELECT summary FROM trials WHERE run = $1 ORDER BY position`, run.ID)
	if err != nil {
		return nil, s.reading("run "+id, err)
	}
	defer rows.Close()
	for rows.Next() {
		var t record.Summary
		var summary []byte
		if err = rows.Scan(&summary); err == nil {
			err = json.Unmarshal(summary, &t)
		}
		if err != nil {
			return nil, s.reading("run "+id, err)
		}
		run.Add(t)
	}
	return run, s.reading("run "+id, rows.Err())
}

// Trial returns a trial's whole record.
func (s *Store) Trial(ctx context.Context, id string) (*record.Trial, error) {
	var body, seed, source, system []byte
	rec := &record.Trial{}
	err := s.db.QueryRowContext(ctx, `SELECT record, a.json, b.json, c.json FROM trials
		JOIN parts a ON a.hash = seed JOIN parts b ON b.hash = source JOIN parts c ON c.hash = system
		WHERE id = $1`, id).Scan(&body, &seed, &source, &system)
	if err == nil {
		err = errors.Join(rec.UnmarshalJSON(body), rec.Seed.UnmarshalJSON(seed), rec.Source.UnmarshalJSON(source), json.Unmarshal(system, &rec.System))
	}
	if err != nil {
		return nil, s.reading("trial "+id, err)
	}
	return rec, nil
}

func (s *Store) reading(what string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sql.ErrNoRows):
		return fmt.Errorf("%s is %w %s", what, ErrNotFound, s.path)
	}
	return fmt.Errorf("cannot read %s from the store %s: %w", what, s.path, err)
}
