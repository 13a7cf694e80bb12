package child

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

const (
	folderPrefix = "proctor-"
	// lockFile is locked for as long as the process that made the folder is alive.
	lockFile = ".proctor-lock"
	// readyFile is written once the lock is held. Without it, a folder that is just
	// being made would look like one whose process has died.
	readyFile = ".proctor-ready"
)

// A Folder is a temporary folder for the programs of one trial. It may hold secrets,
// so if Proctor is killed, [RemoveAbandoned] removes it later.
type Folder struct {
	// Path has no symbolic links in it, because programs report real paths.
	Path string

	lock *flock.Flock
	// short is a second folder for temporary files, used if Path is too long to hold a socket.
	short *Folder

	mu sync.Mutex
	// groups are those of the children that were started with this folder.
	groups []*group
}

// NewFolder makes a folder, which the caller must [Folder.Remove]. Its name says
// what it is for.
func NewFolder(purpose string) (*Folder, error) { return NewFolderIn(os.TempDir(), purpose) }

// NewFolderIn is [NewFolder] with another parent than the system's temporary folder.
func NewFolderIn(parent, purpose string) (*Folder, error) {
	removeAbandonedIn(parent)
	parent, err := filepath.Abs(parent)
	if err == nil {
		parent, err = filepath.EvalSymlinks(parent)
	}
	if err != nil {
		return nil, err
	}
	path, err := os.MkdirTemp(parent, folderPrefix+purpose+"-")
	if err != nil {
		return nil, err
	}
	f := &Folder{Path: path, lock: flock.New(filepath.Join(path, lockFile))}
	if err = f.lock.Lock(); err == nil {
		err = os.WriteFile(filepath.Join(path, readyFile), nil, 0o600)
	}
	if err != nil {
		return nil, errors.Join(err, f.Remove())
	}
	return f, nil
}

// longestTemp leaves room for a socket such as Chromium's, since a socket's whole path
// can have only about 100 bytes.
const longestTemp = 56

// MakeTemp makes the folder tmp, and returns the path that programs should get as TMPDIR.
// If that of tmp is too long to hold a socket, it is a folder in /tmp, which is removed with f.
func (f *Folder) MakeTemp() (string, error) {
	path := filepath.Join(f.Path, "tmp")
	if err := os.Mkdir(path, 0o700); err != nil || len(path) <= longestTemp || runtime.GOOS == "windows" {
		return path, err
	}
	// Most programs make no socket, so a /tmp that cannot be written must not stop them.
	if f.short, _ = NewFolderIn("/tmp", "tmp"); f.short == nil {
		return path, nil
	}
	path = filepath.Join(f.short.Path, "tmp")
	return path, os.Mkdir(path, 0o700)
}

func (f *Folder) adopt(g *group) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.groups = append(f.groups, g)
}

// Remove ends the daemons that the folder's programs have left, and deletes the
// folder. It does nothing for a nil Folder.
func (f *Folder) Remove() error {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	var ending sync.WaitGroup
	for _, g := range f.groups {
		ending.Go(g.close)
	}
	ending.Wait()
	f.groups = nil

	// The lock file and the ready file are removed last, so that a later run can finish an interrupted removal.
	entries, _ := os.ReadDir(f.Path)
	for _, entry := range entries {
		if name := entry.Name(); name != lockFile && name != readyFile {
			_ = removeAll(filepath.Join(f.Path, name)) // a failure comes up again below
		}
	}
	return errors.Join(f.short.Remove(), f.lock.Close(), removeAll(f.Path))
}

func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	// Some programs make read-only folders, as Go does for its module cache.
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// RemoveAbandoned removes the folders of this user's Proctor processes that were
// killed, and ends the programs that still have their home in one. What it cannot
// remove is left for the next call.
func RemoveAbandoned() { removeAbandonedIn(os.TempDir()) }

func removeAbandonedIn(parent string) {
	parent, _ = filepath.Abs(parent)
	parent, _ = filepath.EvalSymlinks(parent)
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), folderPrefix) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		if info, err := os.Lstat(filepath.Join(path, readyFile)); err != nil || !isOwn(info) {
			continue
		}
		f := &Folder{Path: path, lock: flock.New(filepath.Join(path, lockFile), flock.SetFlag(os.O_RDWR))}
		if abandoned, _ := f.lock.TryLock(); abandoned {
			killProcessesUsing(path)
			_ = f.Remove()
		}
	}
}
