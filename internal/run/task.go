package run

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/run/variant"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Task is one trial to run, in a form that can be sent to another machine.
type Task struct {
	// Position is the trial's place in input order, from 1. Variants come after all other trials.
	Position int    `json:"position"`
	Scenario string `json:"scenario"`
	Agent    string `json:"agent"`
	Number   int    `json:"trial"`
	// Variant is nil for a plain trial.
	Variant *variant.Variant `json:"variant,omitzero"`
	// Reruns counts the earlier attempts at this trial, which ended in error.
	Reruns int `json:"reruns,omitzero"`
}

// label fills in the fields that identify a record as this task's trial in the run.
func (t Task) label(run string, rec *record.Trial) {
	rec.ID, rec.Run, rec.Scenario, rec.Agent, rec.Number = fmt.Sprintf("%s-%d", run, t.Position), run, t.Scenario, t.Agent, t.Number
	rec.Reruns = t.Reruns
	for _, e := range rec.Events {
		if e.Kind == record.KindNote && e.Code == "fault_unused" {
			rec.UnusedFaults = append(rec.UnusedFaults, e.Text)
		}
	}
	if t.Variant != nil {
		rec.Sweep = new(t.Variant.Label)
		rec.Sweep.Outcome = record.SweepUndecided
	}
}

// Abandon returns the record of a task that could not be played: an error.
func (t Task) Abandon(run, code, message string) *record.Trial {
	rec := &record.Trial{
		Summary: record.Summary{Verdict: record.Error, Reason: message, Cost: new(0.0)},
		Events:  []record.Event{}, Turns: []record.Turn{{Verdict: record.Error, Reason: message}},
		Stop: &record.Stop{Verdict: record.Error, Code: code, Message: message}, Timing: record.Timing{Started: time.Now()},
	}
	t.label(run, rec)
	return rec
}

// Secrets returns the secrets of all the agents and of the cast.
func (r *Run) Secrets() []world.Secret {
	return agents.Secrets(r.Agents, r.Cast)
}

// Bundles returns the files of the scenarios, ready to be stored. It keeps its
// result, and is not safe for concurrent use.
func (r *Run) Bundles() []bundle.Scenario {
	if r.bundles == nil {
		r.bundles = scenario.Bundle(r.Scenarios, r.Secrets()...)
	}
	return r.bundles
}

// A TaskRunner runs the tasks of one run. It is safe for concurrent use.
type TaskRunner struct {
	run *Run
	// index has each scenario's place in the run, by its id.
	index map[string]int

	mu sync.Mutex
	// plans is a cache that is emptied when it is full, since each plan may hold a whole state.
	plans map[int]*trial.Plan
}

// TaskRunner returns a TaskRunner for the run. The run must not change afterwards.
func (r *Run) TaskRunner() *TaskRunner {
	tr := &TaskRunner{run: r, index: map[string]int{}, plans: map[int]*trial.Plan{}}
	for i, b := range r.Bundles() {
		tr.index[b.ID] = i
	}
	return tr
}

// Play runs one trial in a fresh world. Its error is the context's, unless the
// task is not one of the run's.
func (tr *TaskRunner) Play(ctx context.Context, t Task) (*record.Trial, error) {
	r := tr.run
	i, known := tr.index[t.Scenario]
	who := slices.IndexFunc(r.Agents, func(a agents.Agent) bool { return a.Name == t.Agent })
	if !known || who < 0 {
		return nil, fmt.Errorf("run %s has no scenario %s with the agent %s", r.ID, t.Scenario, t.Agent)
	}
	s, a, plan := r.Scenarios[i], r.Agents[who], tr.plan(i)
	var varied record.Variant
	if t.Variant != nil {
		if varied = t.Variant.Variant; t.Variant.Refusal != "" {
			return t.Abandon(r.ID, "variant_refused", plan.Redactor().Text(t.Variant.Refusal)), nil
		}
	}
	plan, err := Vary(plan, varied)
	if err != nil {
		return nil, err
	}
	rec, err := plan.Run(ctx, a.Priced(plan.Scenario()))
	if err != nil {
		return nil, err
	}
	t.label(r.ID, rec)
	if t.Variant != nil {
		rec.Variant = record.Variant{Kind: varied.Kind, Change: plan.Redactor().Value(varied.Change).(value.Object)}
		if rec.Sweep.Outcome, err = kinds[varied.Kind].Outcome(s, *t.Variant, rec); err != nil {
			return nil, err
		}
	} else {
		r.noteGaps(s, rec)
	}
	rec.Cost, rec.Hash = cost(rec, a, r.Cast), r.bundles[i].Hash
	if known := s.KnownFailure(a.Name); known != "" {
		rec.Known = redact.New(slices.Concat(s.Secrets, r.Secrets())...).Text(known)
	}
	return rec, nil
}

// plan returns the plan that the trials of the run's ith scenario share.
func (tr *TaskRunner) plan(i int) *trial.Plan {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if tr.plans[i] == nil {
		if len(tr.plans) >= 16 {
			clear(tr.plans)
		}
		tr.plans[i] = Plan(tr.run.Scenarios[i], agents.Agent{Secrets: tr.run.Secrets()})
		tr.plans[i].Cast = tr.run.Cast.Cast
	}
	return tr.plans[i]
}
