package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/record"
)

// Last can be given in place of an id, and means the newest run. The runs of forks that `proctor
// why` stores are skipped, so that explaining a failure does not change which run is the last.
const Last = "last"

// A Run is a stored run.
type Run struct {
	record.Run
	// Flags are the command-line flags needed to rerun one of its trials, besides the scenario and the agent.
	Flags []string `json:"-"`
	// Settings hold what is needed to resume the run, without secrets. A run that has none cannot be resumed.
	Settings json.RawMessage `json:"-"`
	// Round starts at 0, and goes up each time the run is resumed or cancelled.
	Round int `json:"-"`
	// Criteria are those of the last command that ran the trials or judged them.
	Criteria Criteria `json:"-"`
	// VariantsUnfinished says that the run's variants are still going on or were cut short.
	VariantsUnfinished bool `json:"-"`
	// Revision grows whenever one of the run's trials is added or replaced.
	Revision int `json:"-"`
}

// Criteria decide whether a run passes. The zero value allows no skips, and no failures but known ones.
type Criteria struct {
	AllowSkips bool `json:"allow_skips,omitzero"`
	// MinPassRate, if set, lets trials fail as long as each agent's pass rate reaches it.
	MinPassRate *float64 `json:"min_pass_rate,omitzero"`
	// Gates must all hold, whatever MinPassRate allows.
	Gates []record.Gate `json:"gates,omitzero"`
}

// AddRun stores a run that has no trials yet, with the files of its scenarios.
func (s *Store) AddRun(ctx context.Context, run Run, scenarios ...bundle.Scenario) error {
	return s.change(ctx, func(tx *sql.Tx) error {
		_, err := addRun(ctx, tx, run, scenarios)
		return err
	})
}

// addRun inserts a run and reports whether it was new. It fails if a run with another start time has the same id.
func addRun(ctx context.Context, tx *sql.Tx, run Run, scenarios []bundle.Scenario) (bool, error) {
	flags, err := json.Marshal(run.Flags)
	if err != nil {
		return false, err
	}
	criteria, err := json.Marshal(run.Criteria)
	if err != nil {
		return false, err
	}
	about, _ := json.Marshal(run.About) // Text always encodes.
	started := run.Started.UnixMicro()
	added, err := changedRows(tx.ExecContext(ctx, `INSERT INTO runs (id, started, planned, round, flags, settings, criteria, sweep_unfinished, about)
		VALUES ($1, $2, $3, 0, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
		run.ID, started, run.Planned, string(flags), string(run.Settings), string(criteria), run.VariantsUnfinished, string(about)))
	if err != nil {
		return false, err
	}
	if added {
		return true, addScenarios(ctx, tx, run.ID, scenarios)
	}
	var other int64
	if err = tx.QueryRowContext(ctx, `SELECT started FROM runs WHERE id = $1`, run.ID).Scan(&other); err == nil && other != started {
		err = fmt.Errorf("it holds another run with the id %s", run.ID)
	}
	return false, err
}

func changedRows(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// Runs returns at most limit runs as Head does, the newest first. To get the next
// page, give the id of this page's last run as before. For the first page, give "".
func (s *Store) Runs(ctx context.Context, before string, limit int) ([]*Run, error) {
	runs, err := s.heads(ctx, `$1 = '' OR (started, id) < (SELECT started, id FROM runs WHERE id = $1)`, before, limit)
	return runs, s.readError("the runs", err)
}

// Head returns a run with its tally, usage and cost, but without its trials.
func (s *Store) Head(ctx context.Context, id string) (*Run, error) {
	runs, err := s.heads(ctx, `id = $1 OR $1 = '`+Last+`' AND about NOT LIKE '%"why":{%'`, id, 1)
	if err == nil && runs == nil {
		err = sql.ErrNoRows
	}
	if err != nil {
		return nil, s.readError("run "+id, err)
	}
	return runs[0], nil
}

func (s *Store) heads(ctx context.Context, where, arg string, limit int) ([]*Run, error) {
	runs, err := collect(ctx, s, func(rows *sql.Rows, into **Run) error {
		r := &Run{Run: record.Run{Trials: []record.Summary{}}}
		var started int64
		var flags, settings, criteria, about []byte
		if err := rows.Scan(&r.ID, &started, &r.Planned, &r.Round, &flags, &settings, &criteria, &r.VariantsUnfinished, &about); err != nil {
			return err
		}
		r.Started, *into = time.UnixMicro(started).UTC(), r
		if len(settings) > 0 {
			r.Settings = settings
		}
		if len(about) == len("{}") {
			// A run of an earlier release names its agents only in its settings, if it has any.
			_ = json.Unmarshal(settings, &struct{ Agents *[]string }{&r.Agents})
		}
		return errors.Join(json.Unmarshal(flags, &r.Flags), json.Unmarshal(criteria, &r.Criteria), json.Unmarshal(about, &r.About))
	}, `SELECT id, started, planned, round, flags, settings, criteria, sweep_unfinished, about FROM runs WHERE `+where+` ORDER BY started DESC, id DESC LIMIT $2`, arg, limit)
	for _, r := range runs {
		if err == nil {
			err = s.row(ctx, `SELECT count(*) FILTER (WHERE NOT swept AND verdict = 'pass'), count(*) FILTER (WHERE NOT swept AND verdict = 'fail'),
				count(*) FILTER (WHERE NOT swept AND verdict = 'error'), count(*) FILTER (WHERE NOT swept AND verdict = 'skipped'),
				CAST(coalesce(sum(requests), 0) AS BIGINT), CAST(coalesce(sum(input), 0) AS BIGINT),
				CAST(coalesce(sum(cached), 0) AS BIGINT), CAST(coalesce(sum(output), 0) AS BIGINT), CAST(coalesce(sum(cache_write), 0) AS BIGINT),
				CASE WHEN count(cost) = count(*) THEN sum(cost) END, count(*) + (SELECT count(*) FROM earlier WHERE run = $1)
				FROM trials WHERE run = $1`, []any{r.ID},
				&r.Passed, &r.Failed, &r.Errors, &r.Skipped, &r.Usage.Requests, &r.Usage.Input, &r.Usage.Cached, &r.Usage.Output, &r.Usage.CacheWrite, &r.Cost, &r.Revision)
		}
	}
	return runs, err
}

// Run returns a run with the summary of each of its trials. Head and Summaries
// give the same without holding it all.
func (s *Store) Run(ctx context.Context, id string) (*Run, error) {
	run, err := s.Head(ctx, id)
	if err != nil {
		return nil, err
	}
	run.Run = record.Run{ID: run.ID, Started: run.Started, About: run.About, Planned: run.Planned, Trials: []record.Summary{}}
	for entry, err := range s.Summaries(ctx, run.ID) {
		if err != nil {
			return nil, err
		}
		run.Add(entry.Summary)
	}
	return run, nil
}

// Lookup returns the head of the run that has this id, or else the record of the trial that has it.
func (s *Store) Lookup(ctx context.Context, id string) (*Run, *record.Trial, error) {
	head, err := s.Head(ctx, id)
	if !errors.Is(err, ErrNotFound) {
		return head, nil, err
	}
	rec, err := s.Trial(ctx, id)
	if errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("the store %s holds no run or trial %q; `proctor show last` gives the ids of the last run", s.name, id)
	}
	return nil, rec, err
}

// Select yields the records that an id stands for: all those of a run, or that of one
// trial. An error is the last thing yielded.
func (s *Store) Select(ctx context.Context, id string) iter.Seq2[*record.Trial, error] {
	return func(yield func(*record.Trial, error) bool) {
		head, rec, err := s.Lookup(ctx, id)
		if head == nil {
			yield(rec, err)
			return
		}
		for rec, err := range s.Records(ctx, head.ID) {
			if !yield(rec.Trial, err) {
				return
			}
		}
	}
}

// One returns the record of a trial, which may be named by a run that has no other.
func (s *Store) One(ctx context.Context, id string) (only *record.Trial, _ error) {
	for rec, err := range s.Select(ctx, id) {
		if err != nil {
			return nil, err
		} else if only != nil {
			return nil, fmt.Errorf("run %s has several trials; name one, such as %s", only.Run, only.ID)
		}
		only = rec
	}
	if only == nil {
		return nil, fmt.Errorf("run %s has no trial", id)
	}
	return only, nil
}

// ErrBusy is the error for a run that another process is working on.
var ErrBusy = errors.New("is still going on in another process")

// Lock claims a run until release is called or this process ends, however it ends.
func (s *Store) Lock(ctx context.Context, run string) (release func(), err error) {
	if release, err = s.engine.lock(ctx, s.db, run); errors.Is(err, ErrBusy) {
		return nil, fmt.Errorf("run %s %w", run, err)
	}
	return release, s.writeError(err)
}

// Busy reports whether some process has claimed the run with Lock.
func (s *Store) Busy(ctx context.Context, run string) (bool, error) {
	busy, err := s.engine.locked(ctx, s.db, run)
	return busy, s.readError("run "+run, err)
}

// NextRound increments the run's Round, here and in the store, and stores its Settings.
// Trials that began in an earlier round can then no longer be recorded.
func (s *Store) NextRound(ctx context.Context, run *Run) error {
	return s.change(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, `UPDATE runs SET round = round + 1, settings = $2 WHERE id = $1 RETURNING round`, run.ID, string(run.Settings)).Scan(&run.Round)
		if errors.Is(err, sql.ErrNoRows) {
			return s.readError("run "+run.ID, err)
		}
		return err
	})
}

// UpdateRun stores the run's Criteria, VariantsUnfinished and About.
func (s *Store) UpdateRun(ctx context.Context, run *Run) error {
	return s.change(ctx, func(tx *sql.Tx) error { return updateRun(ctx, tx, run) })
}

func updateRun(ctx context.Context, tx *sql.Tx, run *Run) error {
	criteria, err := json.Marshal(run.Criteria)
	if err != nil {
		return err
	}
	about, _ := json.Marshal(run.About) // Text and finite numbers always encode.
	_, err = tx.ExecContext(ctx, `UPDATE runs SET criteria = $2, sweep_unfinished = $3, about = $4 WHERE id = $1`, run.ID, string(criteria), run.VariantsUnfinished, string(about))
	return err
}

// Spent returns what the run has cost, with the attempts that a resume replaced.
// If the cost of a trial is not known, unknown is its id.
func (s *Store) Spent(ctx context.Context, run string) (total float64, unknown string, err error) {
	err = s.row(ctx, `SELECT coalesce(sum(cost), 0) + (SELECT coalesce(sum(paid), 0) FROM earlier WHERE run = $1),
		coalesce(min(id) FILTER (WHERE cost IS NULL), '') FROM trials WHERE run = $1`, []any{run}, &total, &unknown)
	return total, unknown, s.readError("run "+run, err)
}

// Old returns the runs that are not among the newest keep, and that started more
// than age ago if age is not 0.
func (s *Store) Old(ctx context.Context, keep int, age time.Duration) ([]*Run, error) {
	runs, err := s.Runs(ctx, "", math.MaxInt32)
	return slices.DeleteFunc(runs[min(keep, len(runs)):], func(r *Run) bool { return age > 0 && time.Since(r.Started) <= age }), err
}

// Delete removes a run, and all that only it used. It refuses one that is going on.
func (s *Store) Delete(ctx context.Context, run string) error {
	release, err := s.Lock(ctx, run)
	if err != nil {
		return err
	}
	defer release()
	err = s.change(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM runs WHERE id = $1`, run)
		if err == nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM parts WHERE NOT EXISTS (SELECT 1 FROM uses WHERE uses.hash = parts.hash)`)
		}
		return err
	})
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.known = nil
	s.mu.Unlock()
	return s.writeError(s.engine.shrink(ctx, s.db))
}
