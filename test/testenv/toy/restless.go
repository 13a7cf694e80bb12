package toy

import (
	"context"
	"sync/atomic"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Restless returns a toy world in which each put also gives its note a new, unique size. It
// imitates a real world that assigns revisions or random ids.
func Restless() world.Kind {
	puts := new(atomic.Int64)
	return func(ctx context.Context, settings value.Object) (*world.Definition, error) {
		def, err := Define(ctx, settings)
		if err != nil {
			return nil, err
		}
		open := def.Open
		def.Open = func(ctx context.Context) (world.World, error) {
			w, err := open(ctx)
			return restless{w, puts}, err
		}
		return def, nil
	}
}

type restless struct {
	world.World
	puts *atomic.Int64
}

func (r restless) Call(ctx context.Context, tool string, args value.Object) (any, error) {
	if tool == "put" {
		args = args.With("size", 100+int(r.puts.Add(1)))
	}
	return r.World.Call(ctx, tool, args)
}
