package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/scenario"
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
			case startsCommands(settings) && !w.flags.commands:
				return nil, errNoCommands
			}
			return define(ctx, settings)
		}
	}
	return loader
}

// startsCommands reports whether a world's settings name a program. Every world
// does so under the key "command"; what it is seeded with is only data. A folder or
// a database counts too, since it reaches the worker's own files.
func startsCommands(settings value.Object) bool {
	return holdsCommand(settings.Without("seed").Without("files"))
}

func holdsCommand(v any) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, holdsCommand)
	case value.Object:
		for key, item := range v.All() {
			if key == "command" || key == "folder" || key == "dsn" || holdsCommand(item) {
				return true
			}
		}
	}
	return false
}
