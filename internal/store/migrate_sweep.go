package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// migrateSweep brings a sweep's trial of format 1 up to date. That format has the
// sweep's fault first among the faults of Source, where it does not belong.
func migrateSweep(rec *record.Trial) {
	faults := rec.Source.List("faults")
	if rec.Sweep == nil || rec.Variant.Kind != "" || len(faults) == 0 {
		return
	}
	rec.Variant = record.Variant{Kind: record.VariantSweep, Change: value.NewObject("faults", faults[:1:1])}
	if len(faults) == 1 {
		rec.Source = rec.Source.Without("faults")
	} else {
		rec.Source = rec.Source.With("faults", faults[1:])
	}
}

// markCutSweeps notes which sweeps of format 1 were cut short, since that format does not say.
func markCutSweeps(ctx context.Context, tx *sql.Tx) error {
	runs, err := texts(ctx, tx, `SELECT id FROM runs WHERE settings LIKE '%"sweep":true%'`)
	if err != nil {
		return err
	}
	for _, run := range runs {
		cut, err := lacksVariants(ctx, tx, run)
		if err == nil {
			_, err = tx.ExecContext(ctx, `UPDATE runs SET sweep_unfinished = $2 WHERE id = $1`, run, cut)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lacksVariants reports whether a sweep of format 1 is incomplete. For each scenario and agent, such a
// sweep has two trials for every write of one passing trial, which is the first unless the sweep names another.
func lacksVariants(ctx context.Context, tx *sql.Tx, run string) (bool, error) {
	summaries, err := texts(ctx, tx, `SELECT summary FROM trials WHERE run = $1 AND (swept OR verdict = 'pass') ORDER BY position`, run)
	if err != nil {
		return false, err
	}
	bases, variants := map[[2]string]string{}, map[string]int{}
	for _, text := range summaries {
		var t record.Summary
		if err := json.Unmarshal([]byte(text), &t); err != nil {
			return false, err
		}
		if cell := [2]string{t.Scenario, t.Agent}; t.Sweep != nil {
			bases[cell] = t.Sweep.Of
			variants[t.Sweep.Of]++
		} else if bases[cell] == "" {
			bases[cell] = t.ID
		}
	}
	for _, id := range bases {
		var body []byte
		var base record.Trial
		err := tx.QueryRowContext(ctx, `SELECT record FROM trials WHERE id = $1`, id).Scan(&body)
		if err == nil {
			err = base.UnmarshalJSON(body)
		}
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return false, err
		}
		writes := slices.DeleteFunc(record.Calls(base.Events), func(c record.Call) bool { return !c.Wrote() })
		if variants[id] < 2*len(writes) {
			return true, nil
		}
	}
	return false, nil
}

// texts returns the only column of a query's rows.
func texts(ctx context.Context, tx *sql.Tx, query string, args ...any) (list []string, err error) {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var text string
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		list = append(list, text)
	}
	return list, rows.Err()
}
