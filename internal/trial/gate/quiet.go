package gate

import (
	"context"
	"fmt"
	"time"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

const (
	// pollsPerQuiet is how often the state is observed within one quiet time.
	pollsPerQuiet = 4
	// maxQuiets limits the whole wait, as a multiple of the quiet time.
	maxQuiets = 20
)

// awaitQuiet observes until the state has not changed for the world's quiet time,
// so that a write which a server has queued is seen. It returns the last state.
//
// A state that is still changing at the deadline ends the trial in an error, because
// the next change might break an expectation that holds at present.
func (g *Gate) awaitQuiet(ctx context.Context) (world.State, error) {
	quiet, state, selfChanging := g.scenario.World.Quiet, g.state, g.selfChangingPlaces()
	began := time.Now()
	changed, newest := began, ""
	for polls := 1; ; polls++ {
		select {
		case <-ctx.Done():
			return state, ctx.Err()
		case <-time.After(quiet / pollsPerQuiet):
		}
		// The time is taken before observing, since the state may change while it is being read.
		polled, last := time.Now(), state
		var err error
		if state, err = g.readState(ctx, last); err != nil {
			return state, err
		}
		diff, _ := world.Compare(last, state).Split(g.record.Ledgers)
		for _, change := range diff {
			if place := match.Format(change.Path); !selfChanging[place] {
				changed, newest = time.Now(), place
			}
		}
		switch limit := maxQuiets * quiet; {
		case polled.Sub(changed) >= quiet:
			return state, nil
		case time.Since(began) >= limit && polls >= pollsPerQuiet:
			_ = g.stop(record.Error, "never_quiet", fmt.Sprintf("The state was still changing %s after the agent's turn, last at %s. "+
				"Give the world a longer `quiet` time, or leave what changes by itself out of the observers.", limit, newest))
			return state, nil
		}
	}
}

// selfChangingPlaces returns the places that changed by themselves before the agent began.
func (g *Gate) selfChangingPlaces() map[string]bool {
	places := map[string]bool{}
	for _, e := range g.record.Events {
		if e.Turn > 0 {
			break
		}
		for _, change := range e.Diff {
			if e.Kind == record.KindDrift && change.Op == world.Changed {
				places[match.Format(change.Path)] = true
			}
		}
	}
	return places
}
