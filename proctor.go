// Package proctor tests agents that act. It puts an agent in a world, passes every
// call through one gate, records each turn, and judges what happened to the world.
//
// [Run] does what `proctor run` does, and [Test] turns scenarios into subtests.
// Both also take worlds and agents that are written in Go: see [World] and
// [AgentFunc], or implement the interfaces of packages world and agent.
package proctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/cli"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// Options say what to run. The zero Options are those of `proctor run` with no
// arguments, but store nothing.
type Options struct {
	// Scenarios are files, folders and built-in suites, and Only keeps those
	// whose id fits one of its globs.
	Scenarios, Only []string
	// Worlds are kinds of world, by the name that a scenario gives as its
	// `kind`, in addition to the built-in ones.
	Worlds map[string]world.Kind
	// Agents are your own, by name, and Specs are as `--agent` takes them. With
	// neither, each scenario's script plays.
	Agents map[string]agent.Agent
	Specs  []string
	// Secrets, such as the keys of your agents, are redacted from every record.
	Secrets []world.Secret
	// Trials is the number for each scenario and agent: 1. Jobs is how many may
	// be under way at once: 4.
	Trials, Jobs int
	// Store, if given, is where to keep the run, as `--store` takes it.
	Store string
	// Each, if given, gets each trial's redacted record as it ends, one at a time.
	Each func(*record.Trial)
}

// Run runs every scenario with every agent. A trial that fails is no error: look
// at the result. An error is for options or files that are wrong, and then
// nothing has run, or for a run that was cut short, whose result is returned too.
func Run(ctx context.Context, o Options) (*record.Run, error) {
	s, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	defer s.close()
	trials := make([]record.Summary, s.run.Size())
	err = s.execute(ctx, s.run, func(position int, rec *record.Trial) { trials[position-1] = rec.Summary })
	result := &record.Run{ID: s.run.ID, Started: s.run.Started, Planned: len(trials), Trials: []record.Summary{}}
	for _, t := range trials {
		if t.ID != "" {
			result.Add(t)
		}
	}
	return result, err
}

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
	var own []run.Agent
	for _, name := range slices.Sorted(maps.Keys(o.Agents)) {
		if name == "" || o.Agents[name] == nil || slices.Contains(o.Specs, name) {
			return nil, fmt.Errorf("the agent %q is nil, or has no name of its own", name)
		}
		own = append(own, run.Agent{Name: name, Origin: run.Origin{Kind: "program"}, For: func(*scenario.Scenario) agent.Agent { return o.Agents[name] }})
	}
	s := &runner{Options: o, pool: &provider.Pool{}}
	app := &cli.App{Stdout: io.Discard, Stderr: io.Discard, Getenv: os.Getenv}
	var err error
	if s.run, err = app.Prepare(ctx, o.Scenarios, o.Only, o.Worlds, o.Specs, own, s.pool); err == nil {
		s.run.Trials, s.run.Jobs = cmp.Or(o.Trials, 1), cmp.Or(o.Jobs, 4)
		s.run.Cast.Secrets = slices.Concat(s.run.Cast.Secrets, o.Secrets)
		if s.run.Size() == 0 {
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
