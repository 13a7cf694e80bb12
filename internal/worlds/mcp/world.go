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
	// called says that a tool has run since the observers of a turn's end did.
	called bool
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
	w.routes, w.called = routes, true
	for _, o := range w.observers {
		w.state = w.state.With(o.name, value.Object{})
	}
	if err := w.EndTurn(ctx); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Call implements [world.World].
func (w *served) Call(ctx context.Context, tool string, args value.Object) (any, error) {
	to := w.routes[tool]
	w.called = true
	return w.servers[to.server].call(ctx, to.tool, args, w.site)
}

// Act implements [world.World]. The world defines none, so the gate asks for none.
func (w *served) Act(_ context.Context, act string, _ value.Object) (any, error) {
	return nil, fmt.Errorf("there is no act %s", act)
}

// Observe implements [world.World].
func (w *served) Observe(ctx context.Context) (world.State, error) {
	err := w.observe(ctx, false)
	return w.state, err
}

// EndTurn implements [world.TurnEnder].
func (w *served) EndTurn(ctx context.Context) error {
	if !w.called {
		return nil
	}
	w.called = false
	return w.observe(ctx, true)
}

func (w *served) observe(ctx context.Context, atTurnEnd bool) error {
	for _, o := range w.observers {
		if o.atTurnEnd() != atTurnEnd {
			continue
		}
		collection, err := within(ctx, o.part, o.read)
		if err != nil {
			return w.site.conceal(fmt.Errorf("%s failed: %w", o.label, err))
		}
		if seen := w.site.outward(collection); !value.Equal(seen, w.state.Get(o.name)) {
			w.state = w.state.With(o.name, seen)
		}
	}
	return nil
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
