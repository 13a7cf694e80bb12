package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"iter"
	"time"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// An Entry is a trial's summary and its position in the run, counted from 1. A sweep's trials come after all others.
type Entry struct {
	Position int
	record.Summary
}

// A Record is all that is stored of one trial.
type Record struct {
	Position int
	Trial    *record.Trial
	Earlier  []Earlier
}

// An Earlier is a previous verdict of a trial, which `proctor judge` or a resume has replaced.
type Earlier struct {
	Replaced time.Time `json:"replaced"`
	// By is ByJudge or ByResume.
	By      string         `json:"by"`
	Summary record.Summary `json:"summary"`
	// Checks are those of each turn, and then those of the whole trial.
	Checks []record.Check `json:"checks,omitzero"`
}

// These are the values of [Earlier.By].
const (
	ByJudge  = "judge"
	ByResume = "resume"
)

// Page returns at most limit of a run's trials whose position is greater than after. In this
// file, run must be an id and cannot be Last.
func (s *Store) Page(ctx context.Context, run string, after, limit int) ([]Entry, error) {
	page, err := collect(ctx, s, func(rows *sql.Rows, e *Entry) error {
		var summary []byte
		if err := rows.Scan(&e.Position, &summary); err != nil {
			return err
		}
		return json.Unmarshal(summary, &e.Summary)
	}, `SELECT position, summary FROM trials WHERE run = $1 AND position > $2 ORDER BY position LIMIT $3`, run, after, limit)
	return page, s.readError("run "+run, err)
}

// Summaries yields a run's trials in order, and holds few at a time. The loop's
// body may use the store. An error is the last thing yielded.
func (s *Store) Summaries(ctx context.Context, run string) iter.Seq2[Entry, error] {
	const size = 512
	return func(yield func(Entry, error) bool) {
		for after := 0; ; {
			page, err := s.Page(ctx, run, after, size)
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, entry := range page {
				after = entry.Position
				if !yield(entry, nil) {
					return
				}
			}
			if len(page) < size {
				return
			}
		}
	}
}

// Records is Summaries for whole records.
func (s *Store) Records(ctx context.Context, run string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		parts := partCache{}
		for entry, err := range s.Summaries(ctx, run) {
			r := Record{Position: entry.Position}
			if err == nil {
				r.Trial, err = s.trial(ctx, entry.ID, parts)
			}
			if err == nil {
				r.Earlier, err = s.Earlier(ctx, entry.ID)
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

// Trial returns a trial's whole record.
func (s *Store) Trial(ctx context.Context, id string) (*record.Trial, error) {
	return s.trial(ctx, id, partCache{})
}

func (s *Store) trial(ctx context.Context, id string, parts partCache) (*record.Trial, error) {
	var body []byte
	var hashes [4]string
	var shared [4]any
	rec := &record.Trial{}
	err := s.row(ctx, `SELECT record, seed, source, system, exposures FROM trials WHERE id = $1`, []any{id}, &body, &hashes[0], &hashes[1], &hashes[2], &hashes[3])
	if err == nil {
		err = rec.UnmarshalJSON(body)
	}
	if err == nil {
		err = s.joinSetups(ctx, rec.Events, parts)
	}
	if err == nil {
		err = s.joinImages(ctx, rec)
	}
	for i, decode := range []func([]byte) (any, error){value.Parse, value.Parse, value.Parse, decodeExposures} {
		if err == nil {
			shared[i], err = parts.get(ctx, s, hashes[i], decode)
		}
	}
	if err != nil {
		return nil, s.readError("trial "+id, err)
	}
	rec.Seed, _ = shared[0].(value.Object)
	rec.Source, _ = shared[1].(value.Object)
	rec.System, _ = shared[2].(string)
	migrateSweep(rec)
	exposed, _ := shared[3].(exposures)
	for i := range min(len(rec.Turns), len(exposed)) {
		rec.Turns[i].Exposure = exposed[i]
	}
	return rec, nil
}

// Earlier returns the verdicts that a trial had before its present one, the oldest first.
func (s *Store) Earlier(ctx context.Context, trial string) ([]Earlier, error) {
	list, err := collect(ctx, s, scanJSON[Earlier], `SELECT earlier.verdict FROM trials JOIN earlier USING (run, position) WHERE id = $1 ORDER BY number`, trial)
	return list, s.readError("trial "+trial, err)
}

// Wants reports whether PutTrial would store a trial at the position.
func (s *Store) Wants(ctx context.Context, run string, round, position int) (wanted bool, err error) {
	err = s.row(ctx, `SELECT EXISTS (SELECT 1 FROM runs WHERE id = $1 AND round = $2)
		AND NOT EXISTS (SELECT 1 FROM trials WHERE run = $1 AND position = $3 AND (verdict <> 'error' OR round >= $2))`, []any{run, round, position}, &wanted)
	return wanted, s.readError("run "+run, err)
}
