package proctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/worlds/builtin"
	"github.com/proctor/proctor/record"
)

// A runner holds a run that is ready to start.
type runner struct {
	Options
	run  *run.Run
	pool *provider.Pool
	db   *store.Store
}

func open(ctx context.Context, o Options) (*runner, error) {
	if o.Trials < 0 || o.Jobs < 0 {
		return nil, errors.New("the numbers of trials and jobs cannot be negative")
	}
	for name, kind := range o.Worlds {
		if kind == nil {
			return nil, fmt.Errorf("the world %q is nil", name)
		}
	}
	var own []agents.Agent
	for _, name := range slices.Sorted(maps.Keys(o.Agents)) {
		if name == "" || o.Agents[name] == nil || slices.Contains(o.Specs, name) {
			return nil, fmt.Errorf("the agent %q is nil, or has no name of its own", name)
		}
		own = append(own, agents.Agent{Name: name, Origin: agents.Origin{Kind: "program"}, For: func(*scenario.Scenario) agent.Agent { return o.Agents[name] }})
	}
	s := &runner{Options: o, pool: &provider.Pool{}}
	var err error
	if s.run, err = prepare(ctx, o, own, s.pool); err == nil {
		s.run.Trials, s.run.Jobs = cmp.Or(o.Trials, 1), cmp.Or(o.Jobs, 4)
		s.run.Cast.Secrets = slices.Concat(s.run.Cast.Secrets, o.Secrets)
		if err = s.run.CheckSize(); err == nil && s.run.Size() == 0 {
			err = errors.New("no scenario is chosen that these agents can run")
		}
	}
	if err == nil && o.Store != "" {
		s.db, err = store.Create(ctx, o.Store)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// prepare returns a run with the agents in own, and then those that specs name.
func prepare(ctx context.Context, o Options, own []agents.Agent, pool *provider.Pool) (*run.Run, error) {
	loader := builtin.Loader(os.Getenv)
	maps.Copy(loader.Kinds, o.Worlds)
	if o.Only != nil {
		ctx = scenario.ToPlaySelected(ctx, o.Only)
	}
	scenarios, err := loader.LoadAll(ctx, builtin.Targets(o.Scenarios))
	if err != nil {
		return nil, err
	}
	if o.Only != nil {
		scenarios, _ = scenario.Select(scenarios, o.Only)
	}
	file, err := agents.ChooseConfig("")
	if err != nil {
		return nil, err
	}
	roster := agents.Roster{Choice: agents.Choice{Specs: o.Specs}, File: file, Getenv: os.Getenv, Pool: pool}
	if len(own) > 0 && o.Specs == nil {
		// Only where no agent at all is given is the script the default.
		roster.Specs = []string{}
	}
	r := &run.Run{ID: run.NewID(), Started: time.Now(), Scenarios: scenarios, Agents: own}
	named, cast, err := roster.Resolve(scenarios)
	r.Agents, r.Cast = append(r.Agents, named...), cast
	return r, err
}

func (s *runner) close() {
	s.pool.Close()
	if s.db != nil {
		s.db.Close()
	}
}

func (s *runner) execute(ctx context.Context, r *run.Run, done func(int, *record.Trial)) error {
	if s.db != nil {
		if err := s.db.AddRun(ctx, store.Run{Run: record.Run{ID: r.ID, Started: r.Started, Planned: r.Size()}}, r.Bundles()...); err != nil {
			return err
		}
	}
	return r.Execute(ctx, func(position int, rec *record.Trial) error {
		if s.db != nil {
			if err := s.db.PutTrial(context.WithoutCancel(ctx), 0, position, rec); err != nil {
				return err
			}
		}
		done(position, rec)
		if s.Each != nil {
			s.Each(rec)
		}
		return nil
	})
}
