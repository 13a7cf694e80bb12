package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/run/queue"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/worlds/builtin"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var errNoCommands = errors.New("it starts a program, and the worker was not given --allow-commands")

// guardedLoader does not take the queue's word for what a trial needs. Its check
// comes before a world is defined, since that may start a server already.
func (w *worker) guardedLoader(env *lentEnv) *scenario.Loader {
	loader := w.loader()
	loader.Getenv, loader.NoOriginals = env.get, !w.flags.commands
	for name, define := range loader.Kinds {
		loader.Kinds[name] = func(ctx context.Context, settings value.Object) (*world.Definition, error) {
			switch {
			case !slices.Contains(w.flags.worlds, name):
				return nil, fmt.Errorf("the worker does not take %s worlds", name)
			case queue.NeedOf(name, builtin.Needs(name, settings)).Commands && !w.flags.commands:
				return nil, errNoCommands
			}
			return define(ctx, settings)
		}
	}
	return loader
}
