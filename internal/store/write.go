package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// ErrOver is the error for a trial whose run was cancelled, deleted or resumed after the trial began.
var ErrOver = errors.New("was cancelled, deleted or resumed elsewhere")

// PutTrial stores a redacted record in a transaction of its own, so that a run
// which dies keeps every trial that had ended. A position is filled once: a second
// record for it is dropped, unless the first is an error from an earlier round.
func (s *Store) PutTrial(ctx context.Context, round, position int, rec *record.Trial) error {
	r, err := s.encode(rec)
	if err != nil {
		return s.writeError(err)
	}
	if added, err := s.insertWithoutParts(ctx, r, round, position); err != nil {
		return s.writeError(err)
	} else if added {
		s.remember(r.parts)
		return nil
	}
	err = s.change(ctx, func(tx *sql.Tx) error {
		if added, err := r.insert(ctx, tx, round, position); added || err != nil {
			return err
		}
		var present int
		err := tx.QueryRowContext(ctx, `SELECT round FROM runs WHERE id = $1`, rec.Run).Scan(&present)
		if errors.Is(err, sql.ErrNoRows) || err == nil && present != round {
			return fmt.Errorf("run %s %w", rec.Run, ErrOver)
		} else if err != nil {
			return err
		}
		err = r.replace(ctx, tx, ByResume, `run = $1 AND position = $2 AND round < $3 AND verdict = 'error'`, rec.Run, position, round)
		if errors.Is(err, sql.ErrNoRows) {
			r.parts = nil
			return nil
		} else if err == nil {
			_, err = tx.ExecContext(ctx, `UPDATE trials SET round = $2 WHERE id = $1`, rec.ID, round)
		}
		return err
	})
	if err == nil {
		s.remember(r.parts)
	}
	return err
}

// insertWithoutParts adds a trial whose parts are all stored, as most are. That takes one
// statement, which is prepared once and is a transaction by itself.
func (s *Store) insertWithoutParts(ctx context.Context, r *row, round, position int) (added bool, err error) {
	if slices.ContainsFunc(r.parts, func(p part) bool { return p.content != nil }) {
		return false, nil
	}
	err = s.Patiently(ctx, func() error {
		insert, err := s.preparedInsert(ctx)
		if err == nil {
			added, err = changedRows(insert.ExecContext(ctx, r.with(r.id, position, r.run, round)...))
		}
		return err
	})
	return added, err
}

// preparedInsert prepares insertTrial on first use, without holding a lock while it waits for
// a connection. If two callers race, the statement that is not kept is closed with the store.
func (s *Store) preparedInsert(ctx context.Context) (*sql.Stmt, error) {
	if insert := s.insert.Load(); insert != nil {
		return insert, nil
	}
	insert, err := s.db.PrepareContext(ctx, insertTrial)
	s.insert.CompareAndSwap(nil, insert)
	return insert, err
}

// Rejudge puts a record in place of the one with its id, whose verdict is kept
// among the trial's Earlier ones.
func (s *Store) Rejudge(ctx context.Context, rec *record.Trial) error {
	r, err := s.encode(rec)
	if err == nil {
		err = s.transact(ctx, func(tx *sql.Tx) error { return r.replace(ctx, tx, ByJudge, `id = $1 AND run = $2`, rec.ID, rec.Run) })
	}
	if errors.Is(err, sql.ErrNoRows) {
		return s.readError("trial "+rec.ID, err)
	} else if err == nil {
		s.remember(r.parts)
	}
	return s.writeError(err)
}

// Import stores a run with its records, all or nothing, and returns how many of
// those are new. A later export of an imported run brings it up to date, and a run that
// was made in this store stays as it is. records must not use the store, and its error
// comes back as it is.
func (s *Store) Import(ctx context.Context, run Run, scenarios []bundle.Scenario, records iter.Seq2[Record, error]) (added int, err error) {
	var bad error
	err = s.transact(ctx, func(tx *sql.Tx) error {
		created, err := addRun(ctx, tx, run, scenarios)
		if err != nil {
			return err
		}
		// A run whose scenario files are stored is treated as one that was made in this store.
		var own bool
		const query = `SELECT round, EXISTS (SELECT 1 FROM scenarios WHERE run = $1) FROM runs WHERE id = $1`
		if err := tx.QueryRowContext(ctx, query, run.ID).Scan(&run.Round, &own); err != nil {
			return err
		}
		// current counts the records that are as recent as the store's.
		current := 0
		named, oldSweep := len(run.Agents) > 0, false
		for rec, err := range records {
			bad = err
			if bad == nil && (rec.Trial.Run != run.ID || rec.Position < 1) {
				bad = fmt.Errorf("trial %s has no place in run %s", rec.Trial.ID, run.ID)
			}
			if bad != nil {
				return bad
			}
			// The first line of an export in format 1 does not name the run's agents.
			if !named && rec.Trial.Format == 0 && !slices.Contains(run.Agents, rec.Trial.Agent) {
				run.Agents = append(run.Agents, rec.Trial.Agent)
			}
			oldSweep = oldSweep || rec.Trial.Format == 0 && rec.Trial.Sweep != nil
			if created {
				current++
			} else if !own {
				if recent, err := deleteSuperseded(ctx, tx, rec); err != nil {
					return err
				} else if recent {
					current++
				}
			}
			fresh, err := s.importTrial(ctx, tx, run.Round, rec)
			switch {
			case err != nil:
				return err
			case fresh && own && !created:
				bad = fmt.Errorf("run %s was made in this store, and has no trial %s; import the file into another --store", run.ID, rec.Trial.ID)
				return bad
			case fresh:
				added++
			}
		}
		if own {
			return nil
		}
		var stored int
		if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM trials WHERE run = $1`, run.ID).Scan(&stored); err != nil || current < stored {
			return err
		}
		if oldSweep && !run.VariantsUnfinished {
			if run.VariantsUnfinished, err = lacksVariants(ctx, tx, run.ID); err != nil {
				return err
			}
		}
		return updateRun(ctx, tx, &run)
	})
	switch {
	case bad != nil:
		return 0, bad
	case err != nil:
		return 0, s.writeError(err)
	}
	return added, nil
}

// deleteSuperseded deletes the stored trial if rec is a later version of it, which means that rec's earlier
// verdicts continue the stored ones. It reports whether rec is at least as recent as the stored trial.
func deleteSuperseded(ctx context.Context, tx *sql.Tx, rec Record) (recent bool, err error) {
	const place = ` WHERE run = $1 AND position = $2`
	var number int
	var text []byte
	var last Earlier
	err = tx.QueryRowContext(ctx, `SELECT number, verdict FROM earlier`+place+` ORDER BY number DESC LIMIT 1`, rec.Trial.Run, rec.Position).Scan(&number, &text)
	if errors.Is(err, sql.ErrNoRows) {
		number, err = -1, nil
	} else if err == nil {
		err = json.Unmarshal(text, &last)
	}
	if err != nil || number >= len(rec.Earlier) || number >= 0 && !rec.Earlier[number].Replaced.Equal(last.Replaced) {
		return false, err
	}
	for _, table := range []string{"trials", "earlier"} {
		if err == nil && number+1 < len(rec.Earlier) {
			_, err = tx.ExecContext(ctx, `DELETE FROM `+table+place, rec.Trial.Run, rec.Position)
		}
	}
	return true, err
}

func (s *Store) importTrial(ctx context.Context, tx *sql.Tx, round int, rec Record) (bool, error) {
	r, err := s.encode(rec.Trial)
	if err != nil {
		return false, err
	}
	added, err := r.insert(ctx, tx, round, rec.Position)
	for _, e := range rec.Earlier {
		if added && err == nil {
			err = addEarlier(ctx, tx, rec.Trial.Run, rec.Position, e)
		}
	}
	return added, err
}

// A row is a record that is ready to be written.
type row struct {
	id, run string
	parts   []part
	// values has one value for each name in columns.
	values []any
}

const (
	columns      = `verdict, swept, requests, input, cached, output, cost, summary, seed, source, system, exposures, record, cache_write`
	placeholders = `$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14`
	// insertTrial adds nothing if the position is taken, or the run is not in that round.
	insertTrial = `INSERT INTO trials (` + columns + `, id, position, run, round)
		SELECT ` + placeholders + `, $15, $16, id, round FROM runs WHERE id = $17 AND round = $18
		ON CONFLICT DO NOTHING`
)

func (s *Store) encode(rec *record.Trial) (*row, error) {
	bare := *rec
	bare.Seed, bare.Source, bare.System = value.Object{}, value.Object{}, ""
	bare.Turns = slices.Clone(rec.Turns)
	exposed := make(exposures, len(bare.Turns))
	for i := range bare.Turns {
		exposed[i], bare.Turns[i].Exposure = bare.Turns[i].Exposure, record.Exposure{}
	}
	var setups []part
	bare.Events, setups = s.splitSetups(rec.Run, rec.Events)
	body, err := bare.MarshalJSON()
	if err != nil {
		return nil, err
	}
	summary, err := json.Marshal(rec.Summary)
	parts := []part{s.partFor(rec.Run, rec.Seed), s.partFor(rec.Run, rec.Source), s.partFor(rec.Run, rec.System), s.partFor(rec.Run, &exposed)}
	return &row{id: rec.ID, run: rec.Run, parts: slices.Concat(parts, setups, imageParts(rec)), values: []any{
		string(rec.Verdict), rec.Sweep != nil, rec.Usage.Requests, rec.Usage.Input, rec.Usage.Cached, rec.Usage.Output, rec.Cost,
		string(summary), parts[0].hash, parts[1].hash, parts[2].hash, parts[3].hash, string(body), rec.Usage.CacheWrite,
	}}, err
}

func (r *row) with(more ...any) []any { return slices.Concat(r.values, more) }

func (r *row) insert(ctx context.Context, tx *sql.Tx, round, position int) (bool, error) {
	added, err := changedRows(tx.ExecContext(ctx, insertTrial, r.with(r.id, position, r.run, round)...))
	if added {
		err = addParts(ctx, tx, r.parts...)
	}
	return added, err
}

// replace overwrites the trial that fits the condition, or returns sql.ErrNoRows.
func (r *row) replace(ctx context.Context, tx *sql.Tx, by, where string, args ...any) error {
	var position int
	var body []byte
	var old record.Trial
	// This no-op update locks the row, so that a second writer waits and then checks the condition again.
	err := tx.QueryRowContext(ctx, `UPDATE trials SET round = round WHERE `+where+` RETURNING position, record`, args...).Scan(&position, &body)
	if err == nil {
		err = old.UnmarshalJSON(body)
	}
	if err != nil {
		return err
	}
	earlier := Earlier{Replaced: time.Now().UTC(), By: by, Summary: old.Summary}
	for _, turn := range old.Turns {
		earlier.Checks = append(earlier.Checks, turn.Checks...)
	}
	earlier.Checks = append(earlier.Checks, old.Checks...)
	if err := addEarlier(ctx, tx, r.run, position, earlier); err != nil {
		return err
	}
	if err := addParts(ctx, tx, r.parts...); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE trials SET (`+columns+`) = (`+placeholders+`) WHERE run = $15 AND position = $16`, r.with(r.run, position)...)
	return err
}

func addEarlier(ctx context.Context, tx *sql.Tx, run string, position int, e Earlier) error {
	var paid *float64
	if e.By == ByResume {
		paid = e.Summary.Cost
	}
	text, err := json.Marshal(e)
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT INTO earlier (run, position, number, paid, verdict)
			VALUES ($1, $2, (SELECT count(*) FROM earlier WHERE run = $1 AND position = $2), $3, $4)`, run, position, paid, string(text))
	}
	return err
}
