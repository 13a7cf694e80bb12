package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A part is a file, or an object or a string that many records share. It is
// stored once, and kept for as long as some run uses it.
type part struct {
	run   string
	value any
	hash  string
	// content is nil if the part is known to be stored for the run.
	content []byte
}

func newPart(run string, content []byte) part {
	sum := sha256.Sum256(content)
	return part{run: run, hash: hex.EncodeToString(sum[:]), content: append([]byte{}, content...)}
}

// partFor returns the part for a value. A recently stored value is found in the cache, so
// trials that share a snapshot do not encode and hash it again.
func (s *Store) partFor(run string, v any) part {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.known, func(p part) bool { return p.run == run && same(p.value, v) }); i >= 0 {
		return s.known[i]
	}
	p := newPart(run, value.AppendJSON(nil, v))
	p.value = v
	return p
}

// exposures has the tool exposure of each turn of a record. It is stored as a part, because in a
// world with many tools it is half of the record, and most trials of a scenario have the same one.
type exposures []record.Exposure

// same compares exposures by what they hold, since each trial has made its own.
func same(a, b any) bool {
	x, ok1 := a.(*exposures)
	y, ok2 := b.(*exposures)
	return a == b || ok1 && ok2 && slices.EqualFunc(*x, *y, sameExposure)
}

func sameExposure(a, b record.Exposure) bool {
	return slices.Equal(a.Always, b.Always) && slices.Equal(a.WorldOwned, b.WorldOwned) &&
		slices.EqualFunc(a.Optional, b.Optional, func(x, y record.Unlocked) bool { return x.Tool == y.Tool && slices.Equal(x.Grants, y.Grants) }) &&
		slices.EqualFunc(a.Withheld, b.Withheld, func(x, y record.Withheld) bool {
			return x.Tool == y.Tool && x.Reason == y.Reason && slices.Equal(x.Missing, y.Missing)
		})
}

// remember notes parts whose transaction has been committed.
func (s *Store) remember(stored []part) {
	const most = 48
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range stored {
		// A part that is used again moves to the end of the list. Otherwise the parts of
		// many scenarios would push out the seed that they share.
		p.content = nil
		s.known = append(slices.DeleteFunc(s.known, func(k part) bool { return k.run == p.run && k.value == p.value }), p)
	}
	s.known = slices.Delete(s.known, 0, max(len(s.known)-most, 0))
}

func addParts(ctx context.Context, tx *sql.Tx, parts ...part) error {
	for _, p := range parts {
		if p.content == nil {
			continue
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO parts (hash, content) VALUES ($1, $2) ON CONFLICT DO NOTHING`, p.hash, p.content); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO uses (hash, run) VALUES ($1, $2) ON CONFLICT DO NOTHING`, p.hash, p.run); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) content(ctx context.Context, hash string) (content []byte, err error) {
	err = s.row(ctx, `SELECT content FROM parts WHERE hash = $1`, []any{hash}, &content)
	return content, err
}

// A partCache keeps the parts that were decoded last, which the next record is likely to share.
type partCache map[string]any

func (cache partCache) get(ctx context.Context, s *Store, hash string, decode func([]byte) (any, error)) (any, error) {
	if v, ok := cache[hash]; ok {
		return v, nil
	}
	content, err := s.content(ctx, hash)
	if err != nil {
		return nil, err
	}
	if len(cache) >= 24 {
		clear(cache)
	}
	cache[hash], err = decode(content)
	return cache[hash], err
}

func decodeExposures(content []byte) (any, error) {
	var list exposures
	err := json.Unmarshal(content, &list)
	return list, err
}
