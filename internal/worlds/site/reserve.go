package site

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/proctor/proctor/internal/sys/bounded"
)

// inUse is a lock that lets only one trial of this process use a shared world at a time. It covers
// all shared worlds, since two addresses may lead to the same database.
var inUse = make(chan struct{}, 1)

// lastNotice is when this process last printed that it is waiting. It is guarded by inUse.
var lastNotice time.Time

// reserve waits until no other trial, in this process or another, uses one of the
// world's places. The system frees the locks of a process that is killed.
func (s *Settings) reserve(ctx context.Context) (release func(), err error) {
	select {
	case inUse <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var held []*flock.Flock
	release = func() {
		for _, lock := range held {
			_ = lock.Close()
		}
		<-inUse
	}
	// All processes take their locks in the same order, so none can deadlock.
	needed := locksFor(s.shared)
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		lock, err := takeLock(ctx, name, needed[name])
		if err != nil {
			release()
			return nil, fmt.Errorf("locking the shared world: %w", err)
		}
		held = append(held, lock)
	}
	return release, nil
}

// locksFor returns the names of the locks that the places need, with true for the exclusive ones. A
// place gets an exclusive lock and each of its ancestors a shared one, so that a folder conflicts
// with the files in it.
func locksFor(places []place) map[string]bool {
	locks := map[string]bool{}
	for _, p := range places {
		var steps []string
		if p.address != "" {
			steps = []string{"address", p.address}
		} else if p.path != "" {
			// Some file systems ignore case.
			steps = strings.FieldsFunc("file/"+strings.ToLower(filepath.ToSlash(realPath(p.path, 40))), func(r rune) bool { return r == '/' })
		}
		for n := range len(steps) + 1 {
			// A short name bounds the number of files. A collision costs no more than a wait.
			sum := sha256.Sum256([]byte(strings.Join(steps[:n], "/")))
			name := fmt.Sprintf("%x", sum[:2])
			locks[name] = locks[name] || n == len(steps)
		}
	}
	return locks
}

// realPath follows at most that many symbolic links in a path whose end need not exist yet.
func realPath(name string, links int) string {
	name = filepath.Clean(name)
	if filepath.Dir(name) == name {
		return name
	}
	parent := realPath(filepath.Dir(name), links)
	name = filepath.Join(parent, filepath.Base(name))
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	target, err := os.Readlink(name)
	if err != nil || links == 0 {
		return name
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return realPath(target, links-1)
}

func takeLock(ctx context.Context, name string, exclusive bool) (*flock.Flock, error) {
	path, err := lockFile(name)
	if err != nil {
		return nil, err
	}
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	try := lock.TryRLock
	if exclusive {
		try = lock.TryLock
	}
	for {
		if taken, err := try(); taken || err != nil {
			return lock, err
		}
		if time.Since(lastNotice) > time.Minute {
			lastNotice = time.Now()
			fmt.Fprintln(os.Stderr, "proctor: waiting for another Proctor process, which is using the same shared world")
		}
		if err := bounded.Sleep(ctx, 25*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// lockFolder does not depend on HOME or TMPDIR, which two processes may set differently.
var lockFolder = func() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("ProgramData"), "proctor-locks")
	}
	return "/tmp/proctor-locks"
}()

// lockFile returns the path of an empty file that every user of the machine can lock.
func lockFile(name string) (string, error) {
	folder := lockFolder
	// The modes are set in a second step, because the umask restricts those of a new file.
	err := os.Mkdir(folder, 0o700)
	if err == nil {
		err = os.Chmod(folder, 0o777|fs.ModeSticky)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		// A container may have no /tmp that can be written.
		folder, name = os.TempDir(), "proctor-lock-"+name
	}
	path := filepath.Join(folder, name)
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return path, nil
	} else if err != nil {
		return "", err
	}
	return path, errors.Join(f.Chmod(0o644), f.Close())
}
