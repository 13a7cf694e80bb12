package proctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/worlds/builtin"
	"github.com/proctor/proctor/record"
)

// A runner holds the options in the form that package run takes.
type runner struct {
	Options
	request run.Request
	loader  *scenario.Loader
	roster  *agents.Roster
	// db is nil until a run is ready, and stays nil without a Store.
	db *store.Store
}

func open(o Options) (*runner, error) {
	if o.Trials < 0 || o.Jobs < 0 {
		return nil, errors.New("the numbers of trials and jobs cannot be negative")
	}
	if !isAmount(o.MaxCost) {
		return nil, errors.New("the option MaxCost must be a finite number, and not negative")
	}
	for _, g := range o.Gates {
		rate := *cmp.Or(g.MinPassRate, new(0.0))
		if !isAmount(rate) || rate > 1 || !isAmount(g.MaxCost) || !isAmount(g.MaxSeconds) || g.MinPassRate == nil && g.MaxCost+g.MaxSeconds == 0 {
			return nil, fmt.Errorf("the %s needs a MinPassRate from 0 to 1, or a MaxCost or MaxSeconds above 0", g.Name())
		}
	}
	own, err := ownOf(o)
	if err != nil {
		return nil, err
	}
	// The library has no workers, so a remote run that it resumes goes on in this process.
	given := map[string]bool{"only": o.Only != nil, "agent": o.Specs != nil, "trials": o.Trials > 0, "jobs": o.Jobs > 0, "sweep": o.Sweep, "inject": o.Inject, "max-cost": o.MaxCost > 0, "remote": true}
	s := &runner{
		Options: o, loader: builtin.Loader(os.Getenv),
		roster: &agents.Roster{Choice: agents.Choice{Specs: o.Specs}, Getenv: os.Getenv, Pool: &provider.Pool{}},
		request: run.Request{
			Targets: o.Scenarios, Only: o.Only, Trials: cmp.Or(o.Trials, 1), Jobs: cmp.Or(o.Jobs, 4), Sweep: o.Sweep, Inject: o.Inject, MaxCost: o.MaxCost,
			Labels: o.Labels, Own: own, Given: func(flag string) bool { return given[flag] },
		},
	}
	maps.Copy(s.loader.Kinds, o.Worlds)
	return s, nil
}

func isAmount(x float64) bool { return x >= 0 && !math.IsInf(x, 0) }

// ownOf validates and collects the worlds, agents, prices and secrets that the caller supplied.
func ownOf(o Options) (run.Own, error) {
	own := run.Own{Worlds: slices.Sorted(maps.Keys(o.Worlds)), Secrets: o.Secrets}
	for name, kind := range o.Worlds {
		if kind == nil {
			return own, fmt.Errorf("the world %q is nil", name)
		}
	}
	prices := map[string]*agents.Price{}
	for name, p := range o.Prices {
		if o.Agents[name] == nil {
			return own, fmt.Errorf("the price for %q belongs to none of Options.Agents; put that of a spec in %s", name, agents.ConfigName)
		}
		if !isAmount(p.Input) || !isAmount(p.Cached) || !isAmount(p.CacheWrite) || !isAmount(p.Output) {
			return own, fmt.Errorf("the price for %q must be finite, and not negative", name)
		}
		prices[name] = &agents.Price{Input: p.Input, Cached: cmp.Or(p.Cached, p.Input), CacheWrite: cmp.Or(p.CacheWrite, agents.CacheWriteFactor*p.Input), Output: p.Output}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Agents)) {
		if name == "" || o.Agents[name] == nil || slices.Contains(o.Specs, name) {
			return own, fmt.Errorf("the agent %q is nil, or has no name of its own", name)
		}
		own.Agents = append(own.Agents, run.OwnAgent(name, o.Agents[name], prices[name]))
	}
	return own, nil
}

// prepare returns a new run. It creates the store only after the run has been validated.
func (s *runner) prepare(ctx context.Context) (*run.Run, error) {
	if s.Only != nil {
		ctx = scenario.ToPlaySelected(ctx, s.Only)
	}
	scenarios, err := s.loader.LoadAll(ctx, builtin.Targets(s.Scenarios))
	if err != nil {
		return nil, err
	}
	if s.Only != nil {
		if scenarios, err = run.Choose(scenarios, s.Only, "", s.Gates...); err != nil {
			return nil, err
		}
	}
	if s.roster.File, err = agents.ChooseConfig(""); err != nil {
		return nil, err
	}
	s.request.Criteria.Gates = s.Gates
	r, err := run.Prepare(scenarios, s.loader, builtin.Targets(s.Scenarios), s.roster, s.request)
	if err != nil {
		return nil, err
	}
	if r.Size() == 0 {
		return nil, errors.New("no scenario is chosen that these agents can run")
	}
	if s.Store != "" {
		s.db, err = store.Create(ctx, s.Store)
	}
	return r, err
}

func (s *runner) start(ctx context.Context) (*run.Session, error) {
	r, err := s.prepare(ctx)
	if err != nil {
		return nil, err
	}
	return run.Start(ctx, s.db, r)
}

func (s *runner) resume(ctx context.Context) (session *run.Session, err error) {
	if s.Store == "" {
		return nil, errors.New("the option Resume needs the Store that holds the run")
	}
	if s.db, err = store.Open(ctx, s.Store); err != nil {
		return nil, err
	}
	if session, err = run.Resume(ctx, s.db, s.Resume, s.roster.Choice, s.request); err != nil {
		return nil, err
	}
	for _, g := range s.Gates {
		if !slices.ContainsFunc(session.Run.Criteria.Gates, func(stored record.Gate) bool { return reflect.DeepEqual(stored, g) }) {
			session.Close()
			return nil, fmt.Errorf("run %s began without this %s; leave it out, or start a new run", session.Head.ID, g.Name())
		}
	}
	if err = session.Restore(ctx, s.loader, s.roster, s.request.Own); err == nil {
		err = session.NextRound(ctx)
	}
	if err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

func (s *runner) execute(ctx context.Context, session *run.Session, done func(int, *record.Trial)) error {
	return session.Execute(ctx, func(position int, rec *record.Trial) {
		done(position, rec)
		if s.Each != nil {
			s.Each(terminal.CountedTrial(rec.Whole()))
		}
	})
}

func (s *runner) close() {
	s.roster.Pool.Close()
	if s.db != nil {
		s.db.Close()
	}
}
