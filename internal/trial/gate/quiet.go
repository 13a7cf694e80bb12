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
	// looksPerQuiet is how often the state is observed within one quiet time.
	looksPerQuiet = 4
	// maxQuiets bounds the whole wait, in quiet times.
	maxQuiets = 20
)

// awaitQuiet observes until the state has not changed for the world's quiet time,
// so that a write which a server has queued is seen. It returns the last state.
//
// Some values never rest: a clock, a log, or a test run that prints how long it
// took. So at the deadline it matters whether the changes still reach new places.
// If they do, work is under way whose outcome cannot be judged.
func (g *Gate) awaitQuiet(ctx context.Context) (world.State, error) {
	quiet, state, restless := g.scenario.World.Quiet, g.state, g.restless()
	began := time.Now()
	changed, places := began, map[string]bool{}
	newest, newestLook := "", 0
	for looks := 1; ; looks++ {
		select {
		case <-ctx.Done():
			return state, ctx.Err()
		case <-time.After(quiet / looksPerQuiet):
		}
		// Only a look that begins after the quiet time can show that all of it was quiet.
		looked, last := time.Now(), state
		var err error
		if state, err = g.look(ctx, last); err != nil {
			return state, err
		}
		diff, _ := world.Compare(last, state).Split(g.record.Ledgers)
		for _, change := range diff {
			place := match.Format(change.Path)
			if restless[place] {
				continue
			}
			changed = time.Now()
			if !places[place] {
				places[place], newest, newestLook = true, place, looks
			}
		}
		switch limit := maxQuiets * quiet; {
		case looked.Sub(changed) >= quiet:
			return state, nil
		case time.Since(began) < limit || looks < looksPerQuiet:
		case newestLook > looks/2:
			_ = g.stop(record.Error, "never_quiet", fmt.Sprintf("The state was still changing %s after the agent's turn, last at %s. "+
				"Give the world a longer `quiet` time, or leave what changes by itself out of the observers.", limit, newest))
			return state, nil
		default:
			g.append(record.Event{Kind: record.KindNote, Code: "never_quiet", Text: fmt.Sprintf(
				"The same values kept changing for %s after the agent's turn, so the state was judged as it then stood.", limit)})
			return state, nil
		}
	}
}

// restless returns the places that changed by themselves before the agent began.
func (g *Gate) restless() map[string]bool {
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
