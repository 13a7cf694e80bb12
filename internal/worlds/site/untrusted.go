package site

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/sys/sandbox"
	"github.com/proctor/proctor/value"
)

// This file is for a world whose agent runs code in the scratch folder. Whatever runs
// there after the agent may run that code too, so it is confined like the agent.

// Untrusted returns the format for such a world. Its observers run their commands on a copy
// of the scratch folder, and they and the tear-down start in the sandbox of the [Extras].
func (f Format) Untrusted() Format {
	f.untrusted = true
	return f
}

// comesAfterAgent reports whether a setting's path is that of an observer or a tear-down step,
// which run after the agent has acted.
func comesAfterAgent(at []string) bool {
	return len(at) > 0 && (at[0] == "observe" || at[0] == "teardown")
}

// runsAgentsCode reports whether a part is one of the agent's own commands, or may run code that the agent wrote.
func (s *Site) runsAgentsCode(p Part) bool {
	return s.settings.untrusted && (p.role == programRole || comesAfterAgent(p.at))
}

// CheckConfined reports the parts that would not work in a sandbox, or would get round it.
func (s *Settings) CheckConfined(report func(at []string, format string, args ...any)) {
	for _, p := range s.services {
		inside := strings.HasPrefix(p.Text("dir"), worldfile.Scratch)
		for n, name := range Words(p.Get("command")) {
			inside = inside || isCode(n, name) && strings.HasPrefix(name, worldfile.Scratch)
		}
		if inside {
			report(p.at, "%s runs outside the sandbox, so its code and its folder must not be in the workspace, where the agent can change them; keep them beside the scenario", p.Label)
		}
	}
}

// untrustedFolders are the working, home and temporary folders of an untrusted program.
type untrustedFolders struct{ work, home, tmp string }

// makeUntrustedFolders creates a home and a temporary folder that no trusted program uses.
func makeUntrustedFolders(parent, work string) (untrustedFolders, error) {
	at := untrustedFolders{work, filepath.Join(parent, "home"), filepath.Join(parent, "tmp")}
	return at, errors.Join(os.MkdirAll(at.home, 0o700), os.MkdirAll(at.tmp, 0o700))
}

// StartInside implements [sandbox.Host] for an untrusted site.
func (s *Site) StartInside(spec child.Spec, more sandbox.Access) (*sandbox.Process, error) {
	at, err := makeUntrustedFolders(filepath.Join(s.folder.Path, "agent"), s.scratch)
	if err != nil {
		return nil, err
	}
	if s.extras.Sandbox != nil {
		// The folder ends the sandbox with the trial, even if the caller does not.
		spec.Folder = s.folder
	}
	return s.startUntrusted(s.fill(Part{Object: value.NewObject("env", s.settings.env), role: programRole}), spec, at, more)
}

// startUntrusted starts the spec's command with the part's variables. The spec's own variables take precedence.
func (s *Site) startUntrusted(p Part, spec child.Spec, at untrustedFolders, more sandbox.Access) (*sandbox.Process, error) {
	home, tmp := sandbox.HomeInside, "/tmp"
	if s.extras.Sandbox == nil {
		home, tmp = at.home, at.tmp
	}
	env := s.environment(p, home, tmp)
	for _, variable := range spec.Env {
		name, text, _ := strings.Cut(variable, "=")
		env[name] = text
	}
	spec.Env = child.EnvList(env)
	if s.extras.Sandbox == nil {
		spec.Dir = at.work
		process, err := child.Start(spec)
		return &sandbox.Process{Process: process}, err
	}
	box := *s.extras.Sandbox
	box.Work, box.Home, box.Tmp, spec.Dir = at.work, at.home, at.tmp, s.scratch
	box.Hide = slices.Concat(box.Hide, s.settings.hidden)
	box.Read, box.Write, box.Reach = slices.Concat(box.Read, more.Read), more.Write, slices.Clone(more.Reach)
	for _, f := range s.fronts {
		box.Reach = append(box.Reach, f.url)
	}
	if s.extras.Fenced {
		box.Reach = append(box.Reach, s.fence.url)
	}
	return box.Start(spec)
}

// startAfterAgent starts an observer's or the tear-down's command, with a fresh home folder. An
// observer runs in a copy of the scratch folder, with its own files added. The caller must call
// remove once the process has ended, even if there is an error.
func (s *Site) startAfterAgent(ctx context.Context, p Part, spec child.Spec) (_ *child.Process, remove func(), err error) {
	folder, err := child.NewFolderIn(s.folder.Path, "run")
	remove = func() { _ = folder.Remove() } // What is left goes with the site's folder.
	if err != nil {
		return nil, remove, err
	}
	at, err := makeUntrustedFolders(folder.Path, s.scratch)
	if err == nil && p.role == observerRole {
		at.work = filepath.Join(folder.Path, "copy")
		if err = copyFolder(ctx, s.scratch, at.work, p.leaveOut); err == nil {
			err = layOut(p.files, at.work, strings.NewReplacer(s.public()...))
		}
		if s.extras.Sandbox == nil {
			// Only a sandbox can show the copy at the path of the original.
			p.Object = replace(p.Object, []string{s.scratch, at.work}).(value.Object)
		}
	}
	if err != nil {
		return nil, remove, err
	}
	spec.Command = Words(p.Get("command"))
	process, err := s.startUntrusted(p, spec, at, sandbox.Access{})
	if errors.Is(err, sandbox.ErrUnavailable) {
		return nil, remove, outage{err}
	} else if err != nil {
		return nil, remove, s.explain(p, programPath(spec.Command[0], s.scratch), err)
	}
	return process.Process, remove, nil
}

// checkDatabase refuses an SQLite file in an untrusted scratch folder if a link leads out
// of that folder, or if it is a pipe, which could never be opened.
func (s *Site) checkDatabase(p Part) error {
	file, inside := within(s.scratch, s.path(p.Text("dsn")))
	if !s.settings.untrusted || isPostgres(p.Text("dsn")) || !inside {
		return nil
	}
	root, err := os.OpenRoot(s.scratch)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range []string{file, file + "-journal", file + "-wal", file + "-shm"} {
		if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not an ordinary file", name)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
