// Package macos is the desktop world's host on a Mac, and builds the AppKit lab.
//
// Its probes run the system's own tools. The calls that AppKit offers for them
// need cgo, and some never refresh in a program without a run loop.
package macos

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
)

const (
	caffeinate = "/usr/bin/caffeinate"
	ioreg      = "/usr/sbin/ioreg"
	lsappinfo  = "/usr/bin/lsappinfo"
	ps         = "/bin/ps"
)

// Host opens sessions on the desktop of the user who is logged in.
type Host struct {
	// root lets a test stand in for the system's tools.
	root string
}

// Needs implements [host.Host].
func (h Host) Needs(o host.Options) []host.Need {
	var needs []host.Need
	if o.Private {
		needs = append(needs, host.Need{Name: "A private desktop", Advice: "macOS has none, so give the world `display: own`"})
	}
	for _, tool := range []string{caffeinate, ioreg, lsappinfo, ps} {
		found, _ := exec.LookPath(h.root + tool)
		needs = append(needs, host.Need{Name: filepath.Base(tool), Found: found, Advice: "macOS comes with it, as " + tool})
	}
	return needs
}

// Open implements [host.Host].
func (h Host) Open(_ context.Context, o host.Options) (host.Session, error) {
	if err := host.Unmet(h.Needs(o)); err != nil {
		return nil, err
	}
	folder, err := child.NewFolder("desktop")
	if err != nil {
		return nil, err
	}
	s := &session{root: h.root, folder: folder, env: []string{"PATH=/usr/bin:/bin:/usr/sbin:/sbin", "TMPDIR=" + folder.Path, "LANG=en_US.UTF-8"}}
	for _, name := range []string{"HOME", "USER", "DEVELOPER_DIR"} {
		if text := o.Getenv(name); text != "" {
			s.env = append(s.env, name+"="+text)
		}
	}
	// The flag -u is left out: it would claim that the user is active.
	s.awake, err = child.Start(child.Spec{Command: []string{h.root + caffeinate, "-dims", "-w", strconv.Itoa(os.Getpid())}})
	if err != nil {
		return nil, errors.Join(err, folder.Remove())
	}
	return s, nil
}

type session struct {
	root   string
	folder *child.Folder
	env    []string
	awake  *child.Process
	// pids caches the pid of each application serial number. Numbers are never reused, so Frontmost
	// usually needs only one command.
	pids sync.Map
}

func (s *session) Dir() string   { return s.folder.Path }
func (s *session) Env() []string { return slices.Clone(s.env) }

// Pace is short because each check already takes a while.
func (s *session) Pace() time.Duration { return 20 * time.Millisecond }

// Launch starts the executable itself. `open` would give no pid and no pipes, and
// leave the app to launchd.
func (s *session) Launch(spec child.Spec) (*child.Process, error) {
	spec.Env = slices.Concat(s.env, spec.Env)
	return child.Start(spec)
}

func (s *session) Close() error {
	s.awake.Stop()
	return s.folder.Remove()
}

func (s *session) Started(ctx context.Context, pid int) (int64, error) {
	return probe(ctx, s, parseStarted, ps, "-o", "lstart=", "-p", strconv.Itoa(pid))
}

func (s *session) InputAge(ctx context.Context) (time.Duration, error) {
	return probe(ctx, s, parseIdle, ioreg, "-c", "IOHIDSystem", "-d", "4", "-w", "0")
}

func (s *session) Locked(ctx context.Context) (bool, error) {
	ours := func(text string) (bool, error) { return parseLocked(text, os.Getuid()) }
	return probe(ctx, s, ours, ioreg, "-n", "Root", "-d", "1", "-w", "0")
}

func (s *session) Frontmost(ctx context.Context) (pid int, err error) {
	// An app can quit between the two commands, and another is then in front.
	for range 2 {
		var serial string
		serial, err = probe(ctx, s, parseFront, lsappinfo, "front")
		if serial == "" {
			return 0, err
		}
		if known, ok := s.pids.Load(serial); ok {
			return known.(int), nil
		}
		if pid, err = probe(ctx, s, parsePID, lsappinfo, "info", "-only", "pid", serial); err == nil {
			s.pids.Store(serial, pid)
			break
		}
	}
	return pid, err
}

func probe[T any](ctx context.Context, s *session, parse func(string) (T, error), tool string, args ...string) (found T, err error) {
	text, err := child.Output(ctx, child.Spec{Command: append([]string{s.root + tool}, args...), Env: []string{"LC_ALL=C", "TZ=UTC0"}})
	if err == nil {
		found, err = parse(text)
	}
	if err != nil {
		err = fmt.Errorf("%s %s: %w", filepath.Base(tool), strings.Join(args, " "), err)
	}
	return found, err
}
