package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A served is the world of one trial.
type served struct {
	site      *site
	servers   []*server
	observers []*observer
	teardown  []part
	routes    map[string]route
	state     world.State
	// called says that a tool has run since the state was last observed.
	called bool
	// begun says that the opening turn has ended, and endFailed that the last EndTurn did not work.
	begun, endFailed bool
	// unreachable says that a server at a URL has failed to answer.
	unreachable bool
	// full is set for good once the scratch disk has run out of room.
	full error
}

// start lays out the files, runs the set-up and connects to the servers.
func start(ctx context.Context, s *settings) (_ *served, err error) {
	at, err := newSite()
	if err != nil {
		return nil, err
	}
	w := &served{site: at}
	defer func() {
		if err != nil {
			err = errors.Join(at.conceal(err), w.Close())
		}
	}()
	if slices.ContainsFunc(slices.Concat(s.setup, s.servers), func(p part) bool { return strings.Contains(p.String(), portHole) }) {
		if err := at.takePort(); err != nil {
			return nil, err
		}
	}
	if err := layOut(s.files, at.scratch); err != nil {
		return nil, err
	}
	w.teardown = s.teardown
	for _, p := range s.setup {
		if err := at.step(ctx, at.fill(p)); err != nil {
			return nil, err
		}
	}
	for _, p := range s.observers {
		w.observers = append(w.observers, newObserver(at.fill(p), at))
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, p := range s.servers {
		server := &server{part: at.fill(p)}
		w.servers = append(w.servers, server)
		group.Go(func() error {
			if err := server.connect(ctx, at); err != nil {
				return fmt.Errorf("%s did not start: %w", p.label, err)
			}
			return nil
		})
	}
	return w, group.Wait()
}

func open(ctx context.Context, s *settings, routes map[string]route) (world.World, error) {
	w, err := start(ctx, s)
	if err != nil {
		return nil, err
	}
	w.routes = routes
	for _, o := range w.observers {
		w.state = w.state.With(o.name, value.Object{})
	}
	if err := w.observe(ctx, (*observer).atTurnEnd); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Call implements [world.World].
func (w *served) Call(ctx context.Context, tool string, args value.Object) (any, error) {
	to := w.routes[tool]
	server := w.servers[to.server]
	w.called = true
	result, err := server.call(ctx, to.tool, args, w.site)
	if _, refused := errors.AsType[*world.Error](err); err != nil && !refused && server.Has("url") {
		w.unreachable = true
	}
	if err != nil && noRoom.MatchString(err.Error()) {
		// A write that was taken back leaves the disk short of room, but not full.
		w.needRoom(maxOutput)
	}
	return result, err
}

// Act implements [world.World]. The world defines none, so the gate asks for none.
func (w *served) Act(_ context.Context, act string, _ value.Object) (any, error) {
	return nil, fmt.Errorf("there is no act %s", act)
}

// Observe implements [world.World]. If no call came just before, the turn is
// ending, and the gate is waiting for a quiet state. The observers of a turn's end
// then take part too if they cost little, so that a chain of writes is seen through.
func (w *served) Observe(ctx context.Context) (world.State, error) {
	ending := w.begun && !w.called
	err := w.observe(ctx, func(o *observer) bool { return !o.atTurnEnd() || ending && o.isCheap() })
	w.called = w.called && err != nil
	return w.state, err
}

// EndTurn implements [world.TurnEnder]. It observes in a turn with no call too,
// since an agent may have tools of its own.
func (w *served) EndTurn(ctx context.Context) error {
	if !w.begun {
		// The observers have only just run, as the world opened.
		w.begun = true
		return nil
	}
	// When the gate tries again, the observers that worked need not run a second time.
	again := w.endFailed
	err := w.observe(ctx, func(o *observer) bool { return o.atTurnEnd() && (o.failed || !again) })
	w.endFailed = err != nil
	return err
}

// observe runs the chosen observers. One that fails does not hold up the others.
func (w *served) observe(ctx context.Context, chosen func(*observer) bool) error {
	// On a full disk even a right write goes wrong, so the state says nothing of the agent.
	if w.needRoom(minRoom); w.full != nil {
		return &world.ObserveError{Err: w.full, Outage: true}
	}
	var failure *world.ObserveError
	for _, o := range w.observers {
		if !chosen(o) {
			continue
		}
		collection, err := o.observe(ctx, w.serviceIsDown())
		switch {
		case errors.Is(err, errAbsent):
			w.state = w.state.Without(o.name)
		case err == nil:
			if seen := w.site.outward(collection); !value.Equal(seen, w.state.Get(o.name)) {
				w.state = w.state.With(o.name, seen)
			}
		case failure == nil || failure.Outage && !isOutage(err):
			failure = &world.ObserveError{Err: w.site.conceal(fmt.Errorf("%s failed: %w", o.label, err)), Outage: isOutage(err)}
		}
	}
	if failure == nil {
		return nil
	}
	failure.Seen = w.state
	return failure
}

// serviceIsDown reports whether a server has gone that an observer might depend on.
func (w *served) serviceIsDown() bool {
	for _, s := range w.servers {
		if s.Has("url") && s.process != nil {
			select {
			case <-s.process.Done():
				return true
			default:
			}
		}
	}
	return w.unreachable
}

// Close implements [world.World]. Every step of the tear-down runs, whatever failed before.
func (w *served) Close() (err error) {
	for _, o := range w.observers {
		if q, ok := o.source.(*query); ok {
			q.database.close()
		}
	}
	for _, s := range w.servers {
		s.close()
	}
	for _, p := range w.teardown {
		// The text alone is kept: a program that only the tear-down lacks skips no trial.
		if failure := w.site.step(context.Background(), w.site.fill(p)); failure != nil {
			err = errors.Join(err, errors.New(failure.Error()))
		}
	}
	return w.site.conceal(errors.Join(err, w.site.remove()))
}
