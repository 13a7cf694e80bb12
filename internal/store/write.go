package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Run is a stored run.
type Run struct {
	record.Run
	// Flags are what the command to rerun one of its trials needs, besides the
	// scenario and the agent.
	Flags []string `json:"-"`
}

// AddRun stores a run that has no trials yet.
func (s *Store) AddRun(ctx context.Context, run Run) error {
	flags, err := json.Marshal(run.Flags)
	if err == nil {
		_, err = s.db.ExecContext(ctx, `INSERT INTO runs (id, started, planned, flags) VALUES ($1, $2, $3, $4)`,
			run.ID, run.Started.UnixMicro(), run.Planned, string(flags))
	}
	return s.writing(err)
}

// A part is an object or a string that many records share, and is stored once.
type part struct {
	value any
	hash  string
	// text is empty if the part is known to be stored.
	text string
}

// AddTrial stores a redacted record in a transaction of its own, so that a run
// which dies keeps every trial that had ended.
func (s *Store) AddTrial(ctx context.Context, position int, rec *record.Trial) error {
	bare := *rec
	bare.Seed, bare.Source, bare.System = value.Object{}, value.Object{}, ""
	body, err := bare.MarshalJSON()
	if err != nil {
		return s.writing(err)
	}
	summary, err := json.Marshal(rec.Summary)
	if err != nil {
		return s.writing(err)
	}
	seed, source, system := s.identify(rec.Seed), s.identify(rec.Source), s.identify(rec.System)
	fresh := slices.DeleteFunc([]part{seed, source, system}, func(p part) bool { return p.text == "" })
	err = s.transact(ctx, func(tx *sql.Tx) error {
		for _, p := range fresh {
			if _, err := tx.ExecContext(ctx, `INSERT INTO parts (hash, json) VALUES ($1, $2) ON CONFLICT DO NOTHING`, p.hash, p.text); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO trials (id, run, position, scenario, agent, number, verdict, summary, seed, source, system, record)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
			rec.ID, rec.Run, position, rec.Scenario, rec.Agent, rec.Number, string(rec.Verdict), string(summary), seed.hash, source.hash, system.hash, string(body))
		return err
	})
	if err == nil {
		s.remember(fresh)
	}
	return s.writing(err)
}

// identify hashes a part, unless it is a recent one. Trials that share one
// snapshot then cost no encoding of it.
func (s *Store) identify(v any) part {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.known, func(p part) bool { return p.value == v }); i >= 0 {
		return s.known[i]
	}
	text := value.JSON(v)
	sum := sha256.Sum256([]byte(text))
	return part{value: v, hash: hex.EncodeToString(sum[:]), text: text}
}

func (s *Store) remember(stored []part) {
	const most = 48
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range stored {
		s.known = append(s.known, part{value: p.value, hash: p.hash})
	}
	s.known = slices.Delete(s.known, 0, max(len(s.known)-most, 0))
}

func (s *Store) writing(err error) error {
	if err != nil {
		return fmt.Errorf("cannot write to the store %s: %w", s.path, err)
	}
	return nil
}
