// Package store keeps runs and the records of their trials, in SQLite or in
// PostgreSQL. Both get the same statements; an engine holds the little that differs.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
)

// A Store is safe for concurrent use, and several processes may share its database.
type Store struct {
	db     *sql.DB
	engine engine
	// address may hold a password, and name is the same without it.
	address, name string
	// insert is insertTrial, once it has been prepared.
	insert atomic.Pointer[sql.Stmt]

	mu sync.Mutex
	// known caches the most recently used parts that are already in the database.
	known []part
}

type engine interface {
	// tables returns the SQL for a table that lists the database's tables in a column "name".
	tables() string
	// enableSharing configures a new database so that several processes can use it at once.
	enableSharing(ctx context.Context, db *sql.DB) error
	// lockSchema keeps others from changing the schema until tx ends.
	lockSchema(ctx context.Context, tx *sql.Tx) error
	// lock takes a lock that ends with this process, or returns ErrBusy.
	lock(ctx context.Context, db *sql.DB, run string) (release func(), err error)
	// locked reports whether the lock is taken. It holds a free lock for a moment at most.
	locked(ctx context.Context, db *sql.DB, run string) (bool, error)
	// shrink returns the space of deleted runs to the file system.
	shrink(ctx context.Context, db *sql.DB) error
	// transient reports whether trying again may help.
	transient(err error) bool
}

// Create opens the store at a path or a postgres:// URL, and makes it if there is none.
func Create(ctx context.Context, address string) (*Store, error) {
	if !isURL(address) {
		if err := touch(address); err != nil {
			return nil, err
		}
	}
	return Open(ctx, address)
}

// Open opens a store whose file or database exists.
func Open(ctx context.Context, address string) (*Store, error) {
	s := &Store{address: address, name: Name(address)}
	var err error
	switch {
	case IsPostgres(address):
		s.db, s.engine, err = openPostgres(ctx, address)
	case isURL(address):
		// The address is not quoted, since it may hold a password.
		err = errors.New("the store must be the path of a SQLite file or a postgres:// URL")
	default:
		s.db, s.engine, err = openSQLite(address)
	}
	if err != nil {
		return nil, err
	}
	if err := s.prepare(ctx); err != nil {
		s.db.Close()
		return nil, fmt.Errorf("cannot open the store %s: %w", s.name, err)
	}
	return s, nil
}

// isURL is also true for a mistyped URL and for PostgreSQL's key=value notation, so that
// an address with a password in it never becomes the name of a file.
func isURL(address string) bool {
	return strings.Contains(address, "://") || strings.Contains(address, "password=") ||
		strings.HasPrefix(address, "postgres") && strings.Contains(address, ":") && strings.Contains(address, "@")
}

// IsPostgres reports whether the address is that of a PostgreSQL database.
func IsPostgres(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

// mayHoldAt matches the query parameters that may contain an @. An @ in any other parameter
// may come from an unescaped password.
var mayHoldAt = regexp.MustCompile(`(^|&)(user|password|sslpassword|host)=[^&]*`)

// Name returns an address without its password, fit to print.
func Name(address string) string {
	if !isURL(address) {
		return address
	}
	u, err := url.Parse(address)
	if err != nil || !IsPostgres(address) || strings.Contains(u.Path+u.Fragment+mayHoldAt.ReplaceAllString(u.RawQuery, ""), "@") {
		return "URL"
	}
	if u.User != nil {
		u.User = url.User(u.User.Username())
	}
	query := u.Query()
	query.Del("password")
	query.Del("sslpassword")
	u.RawQuery, u.Fragment = query.Encode(), ""
	return u.String()
}

// String returns the store's address without its password.
func (s *Store) String() string { return s.name }

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// retryPeriod is how long transient errors are retried.
const retryPeriod = 2 * time.Minute

// Patiently retries do while it fails with a transient error, as when the server restarts.
// An attempt that failed may still have taken effect, so do must be idempotent.
func (s *Store) Patiently(ctx context.Context, do func() error) error {
	began := time.Now()
	for wait := 20 * time.Millisecond; ; wait = min(2*wait, time.Second) {
		err := do()
		if err == nil || !s.engine.transient(err) || time.Since(began) > retryPeriod {
			return err
		}
		if bounded.Sleep(ctx, wait) != nil {
			return err
		}
	}
}

// change runs a transaction and retries it on transient errors, so do must be idempotent.
func (s *Store) change(ctx context.Context, do func(*sql.Tx) error) error {
	return s.writeError(s.Patiently(ctx, func() error { return s.transact(ctx, do) }))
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

// collect reads all the rows of a query before it returns, so that no caller's
// work holds up SQLite's one connection.
func collect[T any](ctx context.Context, s *Store, scan func(*sql.Rows, *T) error, query string, args ...any) (list []T, err error) {
	err = s.Patiently(ctx, func() error {
		list = nil
		rows, err := s.db.QueryContext(ctx, query, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var item T
			if err := scan(rows, &item); err != nil {
				return err
			}
			list = append(list, item)
		}
		return rows.Err()
	})
	return list, err
}

// row scans the single row of a query, and retries on transient errors.
func (s *Store) row(ctx context.Context, query string, args []any, into ...any) error {
	return s.Patiently(ctx, func() error { return s.db.QueryRowContext(ctx, query, args...).Scan(into...) })
}

// ErrNotFound is the error for an id that the store does not hold.
var ErrNotFound = errors.New("not in the store")

func (s *Store) readError(what string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sql.ErrNoRows):
		return fmt.Errorf("%s is %w %s", what, ErrNotFound, s.name)
	}
	return fmt.Errorf("cannot read %s from the store %s: %w", what, s.name, err)
}

func (s *Store) writeError(err error) error {
	if err == nil || errors.Is(err, ErrNotFound) || errors.Is(err, ErrOver) {
		return err
	}
	return fmt.Errorf("cannot write to the store %s: %w", s.name, err)
}
