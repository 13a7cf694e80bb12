package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	driver "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/proctor/proctor/internal/sys/sandbox"
)

// sqlite is the engine for SQLite. Its value is the path of the database file.
type sqlite string

// touch creates the file so that only its owner can read it. SQLite would make it readable
// by all, and gives its journals the same mode.
func touch(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("cannot make the store %s: %w", path, err)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = errors.Join(file.Close(), keepOutOfGit(filepath.Dir(path)))
	} else if info, _ := os.Stat(path); info != nil && info.Mode().IsRegular() && info.Size() == 0 {
		// An empty file is a new store too.
		err = os.Chmod(path, 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("cannot make the store: %w", err)
	}
	return nil
}

// DefaultFolder holds the store unless the user names another.
const DefaultFolder = ".proctor"

// keepOutOfGit stops the transcripts in the default folder from being committed by
// accident. Any other folder is the user's own, and so is a .gitignore that exists.
func keepOutOfGit(folder string) error {
	ignore := filepath.Join(folder, ".gitignore")
	if _, err := os.Lstat(ignore); err == nil || filepath.Base(folder) != DefaultFolder {
		return nil
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o600)
}

func openSQLite(path string) (*sql.DB, engine, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, fmt.Errorf("there is no store at %s; `proctor run` makes one, and --store names another", path)
	case err != nil:
		return nil, nil, err
	case info.IsDir():
		return nil, nil, fmt.Errorf("the store %s is a folder; name a file, such as %s", path, filepath.Join(path, "proctor.db"))
	case !info.Mode().IsRegular():
		return nil, nil, fmt.Errorf("the store %s is a pipe or a device; name a file", path)
	}
	absolute, err := filepath.Abs(path)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		return nil, nil, err
	}
	// The stored records hold the expectations, so a sandboxed agent must not be able to read them.
	sandbox.HideEverywhere(absolute, absolute+"-wal", absolute+"-shm")
	name := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: "mode=rw&_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(normal)&_pragma=foreign_keys(on)",
	}
	db, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, nil, err
	}
	db.SetMaxOpenConns(1)
	return db, sqlite(absolute), nil
}

func (sqlite) tables() string { return `sqlite_schema` }

// enableSharing turns on the write-ahead log, so that readers do not hold up a run.
// SQLite does not wait for the lock that this needs, so we do.
func (s sqlite) enableSharing(ctx context.Context, db *sql.DB) error {
	for try := 0; ; try++ {
		// auto_vacuum can be turned on only while the file is empty.
		_, err := db.ExecContext(ctx, `PRAGMA auto_vacuum = incremental; PRAGMA journal_mode = wal`)
		if try == 500 || !s.transient(err) {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// lockSchema has nothing to do: each transaction begins by locking the file.
func (sqlite) lockSchema(context.Context, *sql.Tx) error { return nil }

// transient is true if the database is busy, as during another process's long import or delete.
func (sqlite) transient(err error) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && failure.Code() == sqlite3.SQLITE_BUSY
}

func (s sqlite) lockPath(run string) string {
	// An imported run's id may be any text.
	sum := sha256.Sum256([]byte(run))
	return fmt.Sprintf("%s-%x.lock", s, sum[:8])
}

func (s sqlite) locked(_ context.Context, _ *sql.DB, run string) (bool, error) {
	lock := flock.New(s.lockPath(run), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !free, err
}

func (s sqlite) lock(ctx context.Context, db *sql.DB, run string) (func(), error) {
	if taken, _ := s.locked(ctx, db, run); taken {
		return nil, ErrBusy
	}
	// Another process may only be looking whether the lock is taken, so it gets a moment to let go.
	moment, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	lock := flock.New(s.lockPath(run))
	if _, err := lock.TryLockContext(moment, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrBusy
	} else if err != nil {
		return nil, err
	}
	return func() {
		// Failing to remove the file is harmless, since the file alone is not a lock.
		_ = os.Remove(lock.Path())
		_ = lock.Unlock()
	}, nil
}

func (sqlite) shrink(ctx context.Context, db *sql.DB) error {
	// The pragma frees a page for each row that is read.
	rows, err := db.QueryContext(ctx, `PRAGMA incremental_vacuum`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
	}
	return rows.Err()
}
