package site

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/world"
)

// maxOutput bounds what a command prints and what an observer fetches, in bytes.
const maxOutput = 16 << 20

// A Service is a program that runs, or an address that answers, throughout a trial.
type Service struct {
	Part
	// Process is nil if somebody else runs the service. It has pipes unless the service has a URL.
	Process *child.Process
	// Unreachable is set by the world once the service has failed to answer.
	Unreachable bool
}

// AwaitPort waits until a service that has just been started listens at its URL.
func (s *Service) AwaitPort(ctx context.Context) error {
	address, err := url.Parse(s.Text("url"))
	if err != nil || s.Process == nil {
		return err
	}
	return s.await(ctx, func() error {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", hostAndPortOf(address))
		if err == nil {
			connection.Close()
		}
		return err
	})
}

// await calls try until it succeeds, the service exits or ctx ends.
func (s *Service) await(ctx context.Context, try func() error) error {
	for {
		err := try()
		switch {
		case err == nil || ctx.Err() != nil:
			return err
		case s.hasEnded():
			return errors.New(s.Process.ExitReport())
		}
		if bounded.Sleep(ctx, 10*time.Millisecond) != nil {
			return err
		}
	}
}

func hostAndPortOf(address *url.URL) string {
	return net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), defaultPorts[address.Scheme]))
}

// isDown reports whether the service has a URL, which an observer might depend on, and has gone away.
func (s *Service) isDown() bool {
	return s.Has("url") && (s.Unreachable || s.hasEnded())
}

func (s *Service) hasEnded() bool {
	if s.Process == nil {
		return false
	}
	select {
	case <-s.Process.Done():
		return true
	default:
		return false
	}
}

// start starts a part's command in its folder, in a clean environment. If the
// spec has a Folder, a daemon that the command leaves behind runs until the site is closed.
func (s *Site) start(p Part, spec child.Spec) (*child.Process, error) {
	command, dir := Words(p.Get("command")), s.path(p.Text("dir"))
	if info, err := os.Stat(dir); p.Has("dir") && (err != nil || !info.IsDir()) {
		return nil, fmt.Errorf("its folder %s is not on this machine", dir)
	}
	command[0] = programPath(command[0], dir)
	env := s.environment(p, filepath.Join(s.folder.Path, "home"), s.tmp)
	spec.Command, spec.Dir, spec.Env = command, dir, child.EnvList(env)
	process, err := child.Start(spec)
	return process, s.explain(p, command[0], err)
}

// programPath makes a program's path absolute, unless it is a name to look up in PATH.
func programPath(program, dir string) string {
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		return filepath.Join(dir, program)
	}
	return program
}

// explain turns a missing program into a [*world.Unavailable], which skips the trial. A program
// that is missing from the scratch folder is the scenario's mistake, so that stays an error.
func (s *Site) explain(p Part, program string, err error) error {
	if !errors.Is(err, exec.ErrNotFound) && !errors.Is(err, fs.ErrNotExist) || strings.HasPrefix(program, s.scratch) {
		return err
	}
	advice := p.Label + " runs it; install it, or put its folder in PATH"
	if s.extras.Sandbox != nil && comesAfterAgent(p.at) {
		advice += ". If it is not among the system's programs, name its folder under `read` too"
	}
	return &world.Unavailable{Missing: program, Advice: advice}
}

// startBriefly starts the command of an observer or a step. The caller must call remove
// once the process has ended, even if there is an error.
func (s *Site) startBriefly(ctx context.Context, p Part, spec child.Spec) (_ *child.Process, remove func(), err error) {
	if s.runsAgentsCode(p) {
		return s.startAfterAgent(ctx, p, spec)
	}
	process, err := s.start(p, spec)
	return process, func() {}, err
}

// run runs a part's command to its end, whatever its exit status, and leaves no daemon.
func (s *Site) run(ctx context.Context, p Part) (*child.Process, []byte, error) {
	process, remove, err := s.startBriefly(ctx, p, child.Spec{Pipes: true})
	defer remove()
	if err != nil {
		return nil, nil, err
	}
	defer process.Stop()
	defer context.AfterFunc(ctx, process.Stop)()
	process.Stdin.Close()
	output, err := readAll(process.Stdout)
	if err == nil {
		<-process.Done()
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return process, output, err
}

func readAll(from io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, maxOutput+1))
	if len(content) > maxOutput {
		return nil, fmt.Errorf("it gave more than %d MiB", maxOutput>>20)
	}
	return content, err
}

// step carries out one step of the set-up or the tear-down. What the step leaves
// running stays until the site is closed.
func (s *Site) step(ctx context.Context, p Part) error {
	_, err := Within(ctx, p, func(ctx context.Context) (any, error) {
		if p.kind == "sql" {
			if err := s.checkDatabase(p); err != nil {
				return nil, err
			}
			return nil, s.database(p).execute(ctx, p.Text("sql"))
		}
		// Without pipes, both outputs go to the log that a failure quotes.
		process, remove, err := s.startBriefly(ctx, p, child.Spec{Folder: s.folder, Linger: true})
		defer remove()
		if err != nil {
			return nil, err
		}
		s.lingering = append(s.lingering, process)
		defer context.AfterFunc(ctx, process.Stop)()
		if process.WaitForChild() != nil {
			process.Stop()
			return nil, errors.New(process.ExitReport())
		}
		return nil, ctx.Err()
	})
	if err != nil {
		return fmt.Errorf("%s failed: %w", p.Label, err)
	}
	return nil
}
