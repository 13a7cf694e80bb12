// Package sandbox starts programs that must not be trusted. On Linux it uses bubblewrap.
//
// A program in a sandbox writes only to the folders that it is given. It reads the
// system's programs and the paths that it is given, and reaches only the loopback
// addresses that it is given. All that it starts ends when it does.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/proctor/proctor/internal/sys/child"
)

// Advice tells a user how to get a sandbox.
const Advice = "on Linux, install bubblewrap (apt install bubblewrap), and let it make user namespaces"

// HomeInside is where programs find the home folder of their sandbox.
const HomeInside = "/proctor/home"

// ErrUnavailable is in the error of a start that failed because of the sandbox itself.
var ErrUnavailable = errors.New("the sandbox cannot start")

// Access is what a program may use besides the system's programs.
type Access struct {
	// Read and Write are absolute paths, which stay the same inside. A missing one is left out.
	Read, Write []string
	// Reach lists the URLs on 127.0.0.1 that the program may connect to. They are the same inside the sandbox.
	Reach []string
}

// A Host is a world that can start an agent's program where its own commands run. The program
// runs in the workspace, and its environment variables override those of the commands.
type Host interface {
	StartInside(spec child.Spec, more Access) (*Process, error)
	// Folder returns the workspace's path.
	Folder() string
	// Expand fills in the placeholders in a value, such as ${scratch}, and Abbreviate puts them back.
	Expand(v any) any
	Abbreviate(v any) any
}

// A Sandbox describes the surroundings of a program.
type Sandbox struct {
	Access
	// These folders appear as the program's Dir, as [HomeInside] and as /tmp.
	Work, Home, Tmp string
	// Hide has paths that stay hidden even if they lie in a visible folder. A path inside
	// one of them is visible only if it is named itself.
	Hide []string
	// Processes is how many may run at once.
	Processes int
}

// A Process is a program in a sandbox.
type Process struct {
	*child.Process
	crowded atomic.Bool
}

// Crowded reports whether the program was ended because it had too many processes.
func (p *Process) Crowded() bool { return p.crowded.Load() }

// private has the paths that were given to [HideEverywhere].
var private sync.Map

// HideEverywhere hides absolute paths from every sandbox that this process starts.
func HideEverywhere(paths ...string) {
	for _, path := range paths {
		private.Store(path, true)
	}
}

// Check runs a program in a sandbox, to find out whether this machine can make one.
func Check(ctx context.Context) error {
	folder, err := child.NewFolder("sandbox")
	if err != nil {
		return err
	}
	defer folder.Remove() //nolint:errcheck // The next run removes a folder that is left.
	p, err := Sandbox{Work: folder.Path, Home: folder.Path, Tmp: folder.Path, Processes: 8}.Start(child.Spec{Command: []string{"/bin/sh", "-c", ":"}, Dir: "/workspace"})
	if err != nil {
		return err
	}
	defer p.Stop()
	defer context.AfterFunc(ctx, p.Stop)()
	if p.Wait() != nil {
		return cmp.Or(ctx.Err(), errors.New(p.ExitReport()))
	}
	return nil
}
