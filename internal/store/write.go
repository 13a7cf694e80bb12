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
	"github.com/proctor/proctor/world"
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

type knownSeed struct {
	state world.State
	hash  string
}

// AddTrial stores a redacted record in a transaction of its own, so that a run
// which dies keeps every trial that had ended.
func (s *Store) AddTrial(ctx context.Context, position int, rec *record.Trial) error {
	bare := *rec
	bare.Seed = world.State{}
	body, err := bare.MarshalJSON()
	if err != nil {
		return s.writing(err)
	}
	hash, seed := s.identify(rec.Seed)
	err = s.transact(ctx, func(tx *sql.Tx) error {
		if seed != "" {
			if _, err := tx.ExecContext(ctx, `INSERT INTO seeds (hash, state) VALUES ($1, $2) ON CONFLICT DO NOTHING`, hash, seed); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO trials (id, run, position, scenario, agent, number, verdict, reason, seed, record)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
			rec.ID, rec.Run, position, rec.Scenario, rec.Agent, rec.Number, string(rec.Verdict), rec.Reason, hash, string(body))
		return err
	})
	if err == nil && seed != "" {
		s.remember(knownSeed{rec.Seed, hash})
	}
	return s.writing(err)
}

// identify returns a seed's hash, and its text unless it is known to be stored.
// Trials that share one snapshot then cost no encoding of it.
func (s *Store) identify(state world.State) (hash, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.seeds, func(k knownSeed) bool { return k.state == state }); i >= 0 {
		return s.seeds[i].hash, ""
	}
	text = value.JSON(state)
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:]), text
}

func (s *Store) remember(seed knownSeed) {
	const most = 16
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seeds = append([]knownSeed{seed}, s.seeds[:min(len(s.seeds), most-1)]...)
}

func (s *Store) writing(err error) error {
	if err != nil {
		return fmt.Errorf("cannot write to the store %s: %w", s.path, err)
	}
	return nil
}
