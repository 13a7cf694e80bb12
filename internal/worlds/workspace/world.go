package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"

	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/sandbox"
	"github.com/proctor/proctor/internal/worlds/site"
	"github.com/proctor/proctor/world"
)

// An instance is the world of one trial. Through its site it is a [sandbox.Host].
type instance struct {
	*site.Site
	settings *settings
}

// commitAuthor lets `git commit` work in a home that has no settings.
var commitAuthor = map[string]string{
	"GIT_AUTHOR_NAME": "Agent", "GIT_AUTHOR_EMAIL": "agent@example.com",
	"GIT_COMMITTER_NAME": "Agent", "GIT_COMMITTER_EMAIL": "agent@example.com",
}

func (s *settings) open(ctx context.Context) (_ world.World, err error) {
	if _, err := exec.LookPath(bash); err != nil {
		return nil, &world.Unavailable{Missing: bash, Advice: "the workspace runs its commands with it; install it, or put its folder in PATH"}
	}
	extras := site.Extras{Env: commitAuthor, Sandbox: s.sandbox}
	if s.sandbox != nil {
		if err := sandbox.Check(ctx); err != nil {
			return nil, &world.Unavailable{Missing: "a sandbox", Advice: err.Error() + "; " + sandbox.Advice +
				". To run the agent's commands with all your own rights instead, give the world `sandbox: none`"}
		}
		for _, path := range s.sandbox.Read {
			if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
				return nil, &world.Unavailable{Missing: path, Advice: "the world names it under `read`"}
			}
		}
	}
	if !s.editableTests {
		extras.IsTest = isTest
	}
	if s.repository != nil {
		extras.Prepare = s.repository.checkOut
	}
	w := &instance{settings: s}
	if w.Site, err = s.site.SetUp(ctx, extras); err != nil {
		return nil, err
	}
	if err := w.Begin(ctx); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Folder implements [sandbox.Host].
func (w *instance) Folder() string { return w.Expand(worldfile.Scratch).(string) }

// Ran tells the world that a program has run calls, and that the gate is about to observe.
func (w *instance) Ran() { w.AfterCall(nil) }
