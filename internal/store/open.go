// Package store keeps runs and the records of their trials in SQLite.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	_ "modernc.org/sqlite" // registers the driver
)

// migrations[i] takes a store from version i to i+1. A released one is never
// edited: a change is a new entry.
var migrations = [][]string{{
	`CREATE TABLE runs (
		id TEXT PRIMARY KEY,
		started BIGINT NOT NULL, -- microseconds since 1970
		planned INTEGER NOT NULL,
		flags TEXT NOT NULL -- what a rerun needs besides its scenario and agent, as JSON
	)`,
	`CREATE TABLE parts ( -- what many records share
		hash TEXT PRIMARY KEY,
		json TEXT NOT NULL
	)`,
	`CREATE TABLE trials (
		id TEXT PRIMARY KEY,
		run TEXT NOT NULL REFERENCES runs (id),
		position INTEGER NOT NULL,
		scenario TEXT NOT NULL,
		agent TEXT NOT NULL,
		number INTEGER NOT NULL,
		verdict TEXT NOT NULL,
		summary TEXT NOT NULL, -- JSON
		seed TEXT NOT NULL REFERENCES parts (hash),
		source TEXT NOT NULL REFERENCES parts (hash),
		system TEXT NOT NULL REFERENCES parts (hash),
		record TEXT NOT NULL, -- JSON, without those three parts
		UNIQUE (run, position)
	)`,
}}

// A Store is safe for concurrent use, and several processes may share its file.
type Store struct {
	db   *sql.DB
	path string

	mu sync.Mutex
	// known has recent parts that are known to be stored.
	known []part
}

// errURL does not quote the address, which may hold a password.
var errURL = errors.New("the store must be the path of a SQLite file, not a URL")

// Create opens the store at path for writing, and makes it if there is none.
func Create(ctx context.Context, path string) (*Store, error) {
	if strings.Contains(path, "://") {
		return nil, errURL
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the store %s: %w", path, err)
	}
	// SQLite would make the file readable by all. Its journals take this mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	} else if info, _ := os.Stat(path); info != nil && info.Mode().IsRegular() && info.Size() == 0 {
		// An empty file, as touch leaves one, is a new store too.
		err = os.Chmod(path, 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("cannot make the store: %w", err)
	}
	return Open(ctx, path)
}

// Open opens a store that exists.
func Open(ctx context.Context, path string) (*Store, error) {
	if strings.Contains(path, "://") {
		return nil, errURL
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no store at %s; `proctor run` makes one, and --store names another", path)
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("the store %s is a folder; name a file, such as %s", path, filepath.Join(path, "proctor.db"))
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	name := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: "mode=rw&_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(normal)&_pragma=foreign_keys(on)",
	}
	db, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{db: db, path: path}
	if err := s.prepare(ctx); err != nil {
		db.Close()
		return nil, fmt.Errorf("cannot open the store %s: %w", path, err)
	}
	return s, nil
}

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// prepare brings the schema up to date. A file that is not ours, or is newer
// than this build, is refused before anything is written to it.
func (s *Store) prepare(ctx context.Context) error {
	if current, err := version(ctx, s.db); err != nil || current == len(migrations) {
		return err
	}
	if err := s.shareReads(ctx); err != nil {
		return err
	}
	return s.transact(ctx, func(tx *sql.Tx) error {
		// Another process may have got here first.
		current, err := version(ctx, tx)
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
		_, err = tx.ExecContext(ctx, `INSERT INTO proctor_schema VALUES ($1)`, len(migrations))
		return err
	})
}

// shareReads turns on the write-ahead log, so that readers do not hold up a run.
// SQLite does not wait for the lock that this needs, so we do.
func (s *Store) shareReads(ctx context.Context) error {
	for try := 0; ; try++ {
		_, err := s.db.ExecContext(ctx, `PRAGMA journal_mode = wal`)
		if err == nil || try == 500 || !strings.Contains(err.Error(), "SQLITE_BUSY") {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func version(ctx context.Context, q querier) (int, error) {
	var tables, ours, version int
	err := q.QueryRowContext(ctx, `SELECT count(*), count(*) FILTER (WHERE name = 'proctor_schema') FROM sqlite_schema`).Scan(&tables, &ours)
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

func (s *Store) transact(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // do's error says more than a failure to roll back would
		return err
	}
	return tx.Commit()
}
