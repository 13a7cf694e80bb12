package controlplane

import (
	"context"
	"sync"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A knownAct is an act that has been worked out already, with the stores before and after it.
type knownAct struct {
	world.Cue
	before, after store
	result        any
}

// opener returns the function that opens a trial's world. Every trial begins with the same acts on the same
// seed, so they share the outcomes. A pool holds those, so that a scenario whose trials are over keeps nothing.
func opener(seed store, cfg *config, opening []world.Cue) func(context.Context) (world.World, error) {
	var outcomes sync.Pool
	return func(ctx context.Context) (world.World, error) {
		known, ok := outcomes.Get().(*[]knownAct)
		if !ok {
			known = new(performAll(ctx, plane{store: seed, config: cfg}, opening))
		}
		defer outcomes.Put(known)
		return &plane{store: seed, config: cfg, known: *known}, nil
	}
}

// performAll performs acts, up to the first that is refused.
func performAll(ctx context.Context, p plane, cues []world.Cue) (known []knownAct) {
	for _, cue := range cues {
		before := p.store
		result, err := p.Act(ctx, cue.Act, cue.Args)
		if err != nil {
			break
		}
		known = append(known, knownAct{cue, before, p.store, result})
	}
	return known
}

// recall takes over the outcome of an act if it is known for the present store.
func (p *plane) recall(act string, args value.Object) (result any, ok bool) {
	for _, k := range p.known {
		if k.before == p.store && k.Act == act && k.Args == args {
			p.store = k.after
			return k.result, true
		}
	}
	return nil, false
}
