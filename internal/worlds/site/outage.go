package site

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/proctor/proctor/world"
)

// This file tells the failures of the machine and the network from those that
// the state causes. Only the latter can be the agent's doing.

// An outage is an observer's failure that says nothing about the state.
type outage struct{ error }

func (o outage) Unwrap() error { return o.error }

var (
	busyStatuses = []int{http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	// io.ErrUnexpectedEOF is in this list because a broken connection gives it.
	machineErrors = []error{syscall.ENOSPC, syscall.ENOMEM, syscall.EMFILE, syscall.ENFILE, syscall.EAGAIN, syscall.EIO, io.ErrUnexpectedEOF}
	// READONLY is an outage because a reader gets it when a writer has crashed and left its journal.
	sqliteOutages = []int{codes.SQLITE_BUSY, codes.SQLITE_LOCKED, codes.SQLITE_NOMEM, codes.SQLITE_READONLY, codes.SQLITE_IOERR, codes.SQLITE_FULL}
	// postgresOutages are the classes of errors for connections, conflicts, resources,
	// locks, shutdowns and the system.
	postgresOutages = regexp.MustCompile(`^(08|40|53|55P03|57|58)`)

	noConnection = regexp.MustCompile(`(?i)connection (refused|reset|timed out)|(could not|couldn't|failed to|cannot|can't) (connect|resolve)|database is locked`)
	noRoom       = regexp.MustCompile(`(?i)no space left|ENOSPC|disk is full|disk I/O error|not enough space|quota exceeded`)
)

func isOutage(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return postgresOutages.MatchString(refusal.Code)
	}
	if refusal, ok := errors.AsType[*driver.Error](err); ok && slices.Contains(sqliteOutages, refusal.Code()&0xff) {
		return true
	}
	return is[outage](err) || is[*world.Unavailable](err) || is[*net.OpError](err) || is[*pgconn.ConnectError](err) ||
		slices.ContainsFunc(machineErrors, func(cause error) bool { return errors.Is(err, cause) })
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// minRoom is how many bytes the scratch disk must always have free.
const minRoom = 64 << 10

// checkRoom sets diskFull unless that many bytes can be written. Unlike asking for
// the free space, writing also detects a quota and a disk that has run out of inodes.
func (s *Site) checkRoom(size int) {
	probe := filepath.Join(s.folder.Path, "probe")
	err := os.WriteFile(probe, make([]byte, size), 0o600)
	_ = os.Remove(probe) // if this fails, Close removes it
	if failure, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		s.diskFull = fmt.Errorf("the disk of the scratch folder takes no more (%w); free some space in %s, or set TMPDIR to another folder", failure.Err, os.TempDir())
	}
}
