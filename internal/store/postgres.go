package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
)

type postgres struct{}

// IsPostgres reports whether the store is in a PostgreSQL database.
func (s *Store) IsPostgres() bool { return IsPostgres(s.address) }

// PostgresConfig returns the settings for further connections to the store's database.
func (s *Store) PostgresConfig() (*pgxpool.Config, error) { return postgresConfig(s.address) }

// postgresConfig reads a postgres:// URL. Its error does not quote the URL.
func postgresConfig(address string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil || Name(address) == "URL" {
		return nil, errors.New("the store's URL cannot be read; write postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE, " +
			"with %XX for each of @ : / ? # % in the password")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	// With these keepalives, the server frees a vanished machine's locks within a minute.
	config.ConnConfig.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		return conn.Exec(ctx, `SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3`).Close()
	}
	return config, nil
}

func openPostgres(ctx context.Context, address string) (*sql.DB, engine, error) {
	config, err := postgresConfig(address)
	if err != nil {
		return nil, nil, err
	}
	db := stdlib.OpenDB(*config.ConnConfig)
	db.SetMaxOpenConns(4)
	db.SetMaxIdleConns(4)
	if err := db.PingContext(ctx); err != nil {
		db.Close()
		return nil, nil, fmt.Errorf("cannot open the store %s: %w", Name(address), err)
	}
	return db, postgres{}, nil
}

func (postgres) tables() string {
	return `(SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()) AS tables`
}

func (postgres) enableSharing(context.Context, *sql.DB) error { return nil }

func (postgres) lockSchema(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('proctor schema', 0))`)
	return err
}

// runKey is the argument that names the advisory lock of the run $1.
const runKey = `(hashtextextended(current_schema() || ' proctor run ' || $1, 0))`

func (postgres) locked(ctx context.Context, db *sql.DB, run string) (locked bool, err error) {
	err = db.QueryRowContext(ctx, `SELECT NOT pg_try_advisory_xact_lock_shared`+runKey, run).Scan(&locked)
	return locked, err
}

// lock takes an advisory lock, which lasts as long as its connection. If that breaks, the
// run's round number still keeps two processes from recording the same trial.
func (postgres) lock(ctx context.Context, db *sql.DB, run string) (func(), error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	var held bool
	// The server takes a moment to see that the lock's last holder was killed.
	for try := 0; err == nil && !held; try++ {
		if try == 7 {
			err = ErrBusy
			break
		}
		time.Sleep(time.Duration(try) * 50 * time.Millisecond)
		err = conn.QueryRowContext(ctx, `SELECT pg_try_advisory_lock`+runKey, run).Scan(&held)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return func() {
		_, _ = conn.ExecContext(context.WithoutCancel(ctx), `SELECT pg_advisory_unlock`+runKey, run) // a broken connection holds no lock
		conn.Close()
	}, nil
}

// shrink is left to the server's own vacuum.
func (postgres) shrink(context.Context, *sql.DB) error { return nil }

func (postgres) transient(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// These codes mean a lost connection, a deadlock, a server that is stopping or starting, and too many clients.
		code := refusal.Code
		if strings.HasPrefix(code, "08") || strings.HasPrefix(code, "40") || strings.HasPrefix(code, "57P") || code == "53300" {
			return true
		}
		// One process deleted a part just as another came to use it.
		return code == "23503" && refusal.ConstraintName == "uses_hash_fkey"
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || pgconn.SafeToRetry(err) ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, driver.ErrBadConn)
}
