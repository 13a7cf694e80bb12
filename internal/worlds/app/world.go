package app

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/google/uuid"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/site"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// An instance is the world of one trial.
type instance struct {
	*site.Site
	settings *settings
	proxy    *proxy.Proxy
	runners  *child.Folder
	// mu is held during a turn, because the trial may go on without waiting for a turn that it has cancelled.
	mu sync.Mutex
	// function is set while the runner of a function is running.
	function *runner
}

func (s *settings) open(ctx context.Context) (world.World, error) {
	if command := site.Words(s.program.Get("command")); command != nil && filepath.Base(command[0]) == command[0] {
		// Once a turn has begun, it is too late to skip the trial.
		if _, err := exec.LookPath(command[0]); err != nil {
			return nil, &world.Unavailable{Missing: command[0], Advice: "the program needs it; install it, or put its folder in PATH"}
		}
	}
	w := &instance{settings: s}
	if err := w.start(ctx); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *instance) start(ctx context.Context) (err error) {
	if w.proxy, err = proxy.Listen(); err != nil {
		return err
	}
	if w.runners, err = child.NewFolder("app"); err != nil {
		return err
	}
	if err := os.CopyFS(w.runners.Path, runners); err != nil {
		return err
	}
	w.Site, err = w.settings.site.SetUp(ctx, site.Extras{
		Env: w.proxy.Env(), Reachable: []string{w.proxy.URL()}, Fenced: true,
		Placeholders: map[string]string{
			worldfile.ModelURL: w.proxy.URL(), worldfile.ModelKey: w.proxy.Key(), worldfile.Session: uuid.NewString(),
			runnersFolder: filepath.Join(w.runners.Path, "runners"),
		},
	})
	if err != nil {
		return err
	}
	if w.settings.target != "" {
		// Import the function before Begin, so that its side effects are part of the initial state.
		if w.function, err = w.startRunner(ctx); err != nil {
			return err
		}
	}
	return w.Begin(ctx)
}

// Host returns the agent that runs the program, with the given one as its model.
func (w *instance) Host(model agent.Agent) agent.Agent {
	return w.proxy.Host(model, w, w.settings.answers)
}

// Turn implements [proxy.Program].
func (w *instance) Turn(ctx context.Context, message string) (reply string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	message = w.Expand(message).(string)
	switch w.settings.form {
	case "command":
		reply, err = w.runCommand(ctx, message)
	case "request":
		reply, err = w.sendRequest(ctx, message)
	default:
		reply, err = w.callFunction(ctx, message)
	}
	if err != nil && ctx.Err() != nil {
		return "", ctx.Err()
	}
	if crash, ok := errors.AsType[*agent.Crash](err); ok {
		return "", &agent.Crash{Reason: w.Abbreviate(crash.Reason).(string)}
	}
	return w.Abbreviate(reply).(string), w.AbbreviateError(err)
}

// Call implements [world.World]. The gate never uses it.
func (w *instance) Call(context.Context, string, value.Object) (any, error) {
	return nil, errors.New("the program runs its own tools")
}

// Ran tells the world that the program has run calls, and that the gate is about to observe.
func (w *instance) Ran() { w.AfterCall(nil) }

// Close implements [world.World].
func (w *instance) Close() (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.function != nil {
		w.function.stop()
	}
	if w.Site != nil {
		err = w.Site.Close()
	}
	if w.proxy != nil {
		w.proxy.Close()
	}
	return errors.Join(err, w.runners.Remove())
}
