// Package worker sets up and plays the trials that a queue hands to this machine, as
// far as its policy allows. See docs/reference/workers.md.
package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/run/queue"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// A Worker plays jobs from what the store holds about their runs.
type Worker struct {
	Policy
	Store *store.Store
	// Loader returns a new loader on each call, and Needs says what its worlds need.
	Loader func() *scenario.Loader
	Needs  queue.WorldNeeds
	Getenv func(string) string
	Pool   *provider.Pool
	// Waiting is told why a model's request is being held back.
	Waiting func(string)

	mu      sync.Mutex
	runners map[runnerKey]*run.TaskRunner
	// files caches the scenario files of a few recent rounds. Its keys have no scenario or agent.
	files map[runnerKey]*runFiles
}

// runFiles holds the stored files of a run's scenarios, and the scenarios loaded from them so far.
type runFiles struct {
	bundles []bundle.Scenario
	loaded  map[string]*scenario.Scenario
}

// A runnerKey names one scenario and one agent, so that a worker does not need the secrets of any
// others.
type runnerKey struct {
	run             string
	round           int
	scenario, agent string
}

// A setupError means that this worker cannot set up a trial, and that retrying would not help.
type setupError struct{ error }

// Play returns a job's record. A trial that cannot be set up is recorded as an error,
// because handing it back would leave the run waiting without an explanation.
func (w *Worker) Play(ctx context.Context, job queue.Job) (*record.Trial, error) {
	runner, err := w.runner(ctx, runnerKey{job.Run, job.Round, job.Scenario, job.Agent})
	if cause, ok := errors.AsType[setupError](err); ok && ctx.Err() == nil {
		host, _ := os.Hostname() // The message is still useful without the name.
		return job.Abandon(job.Run, "worker_unfit", fmt.Sprintf("The worker on %s could not set the trial up: %v", host, cause)), nil
	} else if err != nil {
		return nil, err
	}
	return runner.Play(ctx, job.Task)
}

func (w *Worker) runner(ctx context.Context, key runnerKey) (*run.TaskRunner, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if runner := w.runners[key]; runner != nil {
		return runner, nil
	}
	head, err := w.Store.Head(ctx, key.run)
	if err != nil {
		return nil, err
	}
	files, err := w.filesOf(ctx, runnerKey{run: key.run, round: key.round})
	if err != nil {
		return nil, err
	}
	env := &guardedEnv{policy: w.Policy, getenv: w.Getenv}
	played, err := files.scenario(ctx, w.guardedLoader(env), key.scenario)
	r := &run.Run{ID: key.run, Scenarios: []*scenario.Scenario{played}}
	if err == nil {
		err = w.setAgent(head, key.agent, env, r)
	}
	if err = env.explain(err); err != nil {
		return nil, setupError{err}
	}
	if w.runners == nil || len(w.runners) >= 32 {
		w.runners = map[runnerKey]*run.TaskRunner{}
	}
	w.runners[key] = r.TaskRunner()
	return w.runners[key], nil
}

func (w *Worker) filesOf(ctx context.Context, key runnerKey) (*runFiles, error) {
	if w.files[key] == nil {
		bundles, err := w.Store.Scenarios(ctx, key.run)
		if err != nil {
			return nil, err
		}
		if w.files == nil || len(w.files) >= 8 {
			w.files = map[runnerKey]*runFiles{}
		}
		w.files[key] = &runFiles{bundles, map[string]*scenario.Scenario{}}
	}
	return w.files[key], nil
}

// scenario loads one scenario. It caches all the cases of its file, since they can only be loaded together.
func (f *runFiles) scenario(ctx context.Context, loader *scenario.Loader, id string) (*scenario.Scenario, error) {
	if f.loaded[id] != nil {
		return f.loaded[id], nil
	}
	i := slices.IndexFunc(f.bundles, func(b bundle.Scenario) bool { return b.ID == id })
	if i < 0 || len(f.bundles[i].Files) == 0 {
		return nil, fmt.Errorf("no file of the scenario %s was stored", id)
	}
	own := f.bundles[i].Files[0]
	cases, err := loader.Restore(ctx, slices.DeleteFunc(slices.Clone(f.bundles), func(b bundle.Scenario) bool {
		return len(b.Files) == 0 || b.Files[0].Path != own.Path || b.Files[0].Suite != own.Suite
	})...)
	for _, c := range cases {
		f.loaded[c.ID] = c
	}
	return f.loaded[id], err
}

func (w *Worker) setAgent(head *store.Run, agent string, env *guardedEnv, r *run.Run) error {
	settings, err := run.SettingsOf(head)
	if err != nil {
		return err
	}
	var originals [][]byte
	if w.Commands {
		originals = settings.Originals()
	}
	roster := &agents.Roster{Getenv: env.get, VendorEnv: env.getForVendor, Pool: w.Pool, Waiting: w.Waiting}
	if err := settings.Restore(roster, "", originals); err != nil {
		return err
	}
	roster.Specs = []string{agent}
	if err := settings.Fill(roster, run.Own{}, r); err != nil {
		return err
	}
	if r.Agents[0].Origin.Kind == "program" && !w.Commands {
		return fmt.Errorf("agent %s: %w", agent, errNoCommands)
	}
	return nil
}
