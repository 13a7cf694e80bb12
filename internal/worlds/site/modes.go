package site

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// modes decides which file permissions are recorded in the state. An ordinary file has no `mode`,
// so its entity is just its text and is the same under any umask.
type modes struct {
	// start has the mode of each file and folder that was there at the start.
	start  map[string]fs.FileMode
	sealed bool
	// usual is what the umask leaves of 777.
	usual fs.FileMode
}

func newModes(at *Site) *modes {
	m := &modes{start: map[string]fs.FileMode{}, usual: 0o755}
	probe := filepath.Join(at.folder.Path, "umask")
	if os.Mkdir(probe, 0o777) == nil {
		defer os.Remove(probe)
		if info, err := os.Stat(probe); err == nil {
			m.usual = info.Mode().Perm()
		}
	}
	return m
}

// seal is called after the first reading. Files that appear later count as new.
func (m *modes) seal() { m.sealed = true }

// notable returns a mode in octal if it differs from that at the start, or if it is
// unusual for something new. Otherwise it returns "".
func (m *modes) notable(name string, mode fs.FileMode) string {
	if !m.sealed {
		m.start[name] = mode
	}
	plain := fs.FileMode(0o666)
	if mode.IsDir() {
		plain = 0o777
	}
	// These modes come from the umask, from `files`, and from renaming a temporary file.
	ordinary := []fs.FileMode{m.usual & plain, 0o755 & plain, 0o700 & plain}
	if start, existed := m.start[name]; existed && start.Type() == mode.Type() {
		// A server that saves a file by replacing it gives it the umask's mode.
		if start == mode || start == 0o644 && mode == ordinary[0] {
			return ""
		}
	} else if slices.Contains(ordinary, mode.Perm()) && (mode.IsDir() || mode == mode.Perm()) {
		return ""
	}
	bits := uint64(mode.Perm())
	for i, flag := range []fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if mode&flag != 0 {
			bits |= 0o1000 << i
		}
	}
	return strconv.FormatUint(bits, 8)
}
