package worker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/proctor/proctor/internal/run/queue"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Policy says what a worker lets a run do. The zero Policy allows nothing.
type Policy struct {
	// Worlds are the kinds of world that the worker takes.
	Worlds []string
	// Commands lets a scenario or an agent start programs and use the worker's files.
	Commands bool
	// Env has a pattern for each variable that a run may read.
	Env []string
}

var (
	envPattern    = regexp.MustCompile(`^(\w+\*?|\*)(` + vendorOnly + `)?$`)
	errNoCommands = errors.New("it starts a program, and the worker was not given --allow-commands")
)

// CheckEnv refuses a malformed pattern. The error does not quote it, since it may be a key.
func (p Policy) CheckEnv() error {
	if slices.ContainsFunc(p.Env, func(name string) bool { return !envPattern.MatchString(name) }) {
		return errors.New("--allow-env takes the name of a variable, or the start of one and a *, with :vendor after it or not, and no value")
	}
	return nil
}

// Takes lists the queues from which the worker takes jobs.
func (p Policy) Takes() (needs []queue.Need) {
	for _, kind := range p.Worlds {
		needs = append(needs, queue.Need{World: kind})
		if p.Commands {
			needs = append(needs, queue.Need{World: kind, Commands: true})
		}
	}
	return needs
}

// ChooseWorlds checks that this machine can run the policy's Worlds. If there are none,
// it chooses all that it can run. A worker that took any other would skip their trials.
func (w *Worker) ChooseWorlds(hasDesktop func() (bool, error)) error {
	known := slices.Sorted(maps.Keys(w.Loader().Kinds))
	for _, kind := range w.Worlds {
		if !slices.Contains(known, kind) {
			return fmt.Errorf("--worlds %s: unknown kind of world; %s", kind, suggest.Hint(kind, known))
		}
	}
	asked := len(w.Worlds) > 0
	if !asked {
		w.Worlds = known
	}
	needsDesktop := func(kind string) bool { return w.Needs(kind, value.Object{}).Desktop }
	i := slices.IndexFunc(w.Worlds, needsDesktop)
	if i < 0 {
		return nil
	}
	if ready, err := hasDesktop(); ready || err != nil {
		return err
	}
	if asked {
		return fmt.Errorf("--worlds %s: this machine cannot run it; `proctor doctor` says what it lacks", w.Worlds[i])
	}
	w.Worlds = slices.DeleteFunc(w.Worlds, needsDesktop)
	return nil
}

// guardedLoader checks the policy again, because whoever queued a job also chose its
// queue. The check comes before a world is defined, since defining one may start a server.
func (w *Worker) guardedLoader(env *guardedEnv) *scenario.Loader {
	loader := w.Loader()
	loader.Getenv, loader.NoOriginals = env.get, !w.Commands
	for name, define := range loader.Kinds {
		loader.Kinds[name] = func(ctx context.Context, settings value.Object) (*world.Definition, error) {
			switch {
			case !slices.Contains(w.Worlds, name):
				return nil, fmt.Errorf("the worker does not take %s worlds", name)
			case queue.NeedOf(name, w.Needs(name, settings)).Commands && !w.Commands:
				return nil, errNoCommands
			}
			return define(ctx, settings)
		}
	}
	return loader
}
