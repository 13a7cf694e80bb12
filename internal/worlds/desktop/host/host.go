// Package host says what the desktop world needs of an operating system: a
// session to launch apps in, and read-only probes of the person who may be at it.
package host

import (
	"context"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/world"
)

// A Host opens sessions on one operating system.
type Host interface {
	// Needs says what a session needs of the machine, without starting one.
	Needs(o Options) []Need
	// Open may return a [*world.Unavailable]. The context ends when it
	// returns. Unless the session is private, the machine is kept awake from
	// then until Close.
	Open(ctx context.Context, o Options) (Session, error)
}

// Options say which desktop is wanted.
type Options struct {
	// Private asks for a desktop of the trial's own, and not the user's. A
	// host that has none lists it as a Need that is not met.
	Private bool
	// Getenv reads Proctor's own environment.
	Getenv func(string) string
}

// A Session is a desktop for one trial. Its probes are called concurrently, and
// fail rather than guess.
type Session interface {
	// Dir is a folder that only the user can read. Close removes it.
	Dir() string
	// Env is the whole environment of a program on this desktop.
	Env() []string
	// Launch starts a program in the background, with Env and then spec.Env.
	// The caller stops it before Close.
	Launch(spec child.Spec) (*child.Process, error)
	// Started returns the start time of a live process, in the host's own unit. Together with the
	// pid, it identifies the process.
	Started(ctx context.Context, pid int) (int64, error)

	// InputAge returns the time since the last key, button or movement.
	InputAge(ctx context.Context) (time.Duration, error)
	Locked(ctx context.Context) (bool, error)
	// Frontmost returns the process that has the focus, or 0 if none has.
	Frontmost(ctx context.Context) (pid int, err error)
	// Pace is the pause to leave between two calls of Frontmost.
	Pace() time.Duration

	Close() error
}

// A Nudger is a Session that can simulate a person's input. Only a private session may do so.
type Nudger interface {
	// Nudge moves the pointer, by the route that a real mouse takes.
	Nudge(ctx context.Context) error
}

// A Stacker is a Session that knows which window lies on top.
type Stacker interface {
	// Uppermost reports whether the window on top at a point of the screen is
	// one of the process's.
	Uppermost(ctx context.Context, pid, x, y int) (bool, error)
}

// A Need is one thing that must be on the machine.
type Need struct {
	Name string
	// Found says where it is, and is empty if it is missing.
	Found string
	// Advice says how to get it, with a command where there is one.
	Advice string
}

// Program looks for a program in each of a list of folders, such as PATH, and
// returns its path or "".
func Program(name, folders string) string {
	for _, folder := range filepath.SplitList(folders) {
		if !filepath.IsAbs(folder) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path
		}
	}
	return ""
}

// Unmet returns a [*world.Unavailable] for the first need that is not met, or nil.
func Unmet(needs []Need) error {
	for _, need := range needs {
		if need.Found == "" {
			return &world.Unavailable{Missing: need.Name, Advice: need.Advice}
		}
	}
	return nil
}
