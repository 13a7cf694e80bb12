package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"github.com/proctor/proctor/internal/scenario/bundle"
)

// A manifest is the stored form of a bundle. The texts of its files are stored separately, as parts.
type manifest struct {
	bundle.Scenario
	// Parts has the hash of each file's text.
	Parts []string `json:"parts"`
}

func addScenarios(ctx context.Context, tx *sql.Tx, run string, scenarios []bundle.Scenario) error {
	type key struct{ path, hash string }
	stored := map[key]string{}
	for position, b := range scenarios {
		m := manifest{Scenario: b}
		m.Files = slices.Clone(b.Files)
		for i, f := range b.Files {
			k := key{f.Path, f.Hash}
			if stored[k] == "" {
				p := newPart(run, f.Text)
				if err := addParts(ctx, tx, p); err != nil {
					return err
				}
				stored[k] = p.hash
			}
			m.Files[i].Text, m.Parts = nil, append(m.Parts, stored[k])
		}
		text, err := json.Marshal(m)
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO scenarios (run, position, bundle) VALUES ($1, $2, $3)`, run, position, string(text))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func scanJSON[T any](rows *sql.Rows, into *T) error {
	var text []byte
	if err := rows.Scan(&text); err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// Scenarios returns the files of a run's scenarios, in the run's order: of those
// with the given ids, or else of all.
func (s *Store) Scenarios(ctx context.Context, run string, ids ...string) ([]bundle.Scenario, error) {
	list, err := collect(ctx, s, scanJSON[manifest], `SELECT bundle FROM scenarios WHERE run = $1 ORDER BY position`, run)
	if err != nil {
		return nil, s.readError("the scenarios of run "+run, err)
	}
	var scenarios []bundle.Scenario
	texts := map[string][]byte{}
	for _, m := range list {
		if len(ids) > 0 && !slices.Contains(ids, m.ID) {
			continue
		}
		for i, hash := range m.Parts {
			if texts[hash] == nil {
				if texts[hash], err = s.content(ctx, hash); err != nil {
					return nil, s.readError("the file "+m.Files[i].Path, err)
				}
			}
			m.Files[i].Text = texts[hash]
		}
		scenarios = append(scenarios, m.Scenario)
	}
	return scenarios, nil
}
