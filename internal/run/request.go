package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// A Request is what a user asks of a run, by flags or by the library's options.
// The choice of agents is in the roster that goes with it.
type Request struct {
	// Targets are the files, folders or suites that the user named, and Only holds the globs of --only.
	Targets, Only []string
	// Trials, Jobs and MaxCost mean the same as in a [Run].
	Trials, Jobs int
	MaxCost      float64
	// Sweep and Inject ask for those kinds of variant.
	Sweep, Inject bool
	// Remote leaves the trials to workers.
	Remote   bool
	Criteria store.Criteria
	Labels   map[string]string
	Own      Own
	// Given reports whether the user set the flag of that name, or its option.
	Given func(flag string) bool
}

// Own holds the agents, worlds and secrets that a Go program adds to a run.
type Own struct {
	Agents []agents.Agent
	// Worlds are the names of its kinds of world.
	Worlds  []string
	Secrets []world.Secret
}

// OwnAgent names an agent that is a Go value. Its price may be nil.
func OwnAgent(name string, a agent.Agent, price *agents.Price) agents.Agent {
	return agents.Agent{Name: name, Origin: agents.Origin{Kind: "program"}, Price: price, For: func(*scenario.Scenario) agent.Agent { return a }}
}

const ownAgent = "agent "

func (o Own) names() (names []string) {
	for _, a := range o.Agents {
		names = append(names, ownAgent+a.Name)
	}
	for _, kind := range o.Worlds {
		names = append(names, "world "+kind)
	}
	for _, secret := range o.Secrets {
		names = append(names, "secret "+secret.Name)
	}
	return names
}

// New prepares a run of the scenarios, and validates it before anything is stored. The run may have no trials, if no
// agent takes a scenario.
func New(scenarios []*scenario.Scenario, roster *agents.Roster, q Request) (r *Run, err error) {
	r = &Run{Scenarios: scenarios, Trials: q.Trials, Jobs: q.Jobs, Variants: variantKinds(q.Sweep, q.Inject), MaxCost: q.MaxCost, Criteria: q.Criteria, Labels: q.Labels, budget: &budget{}}
	// Resolving fills in the grader and the user from the file, but the settings must keep what was asked for.
	asked := *roster
	if err := r.setAgents(roster, q.Own); err != nil {
		return nil, err
	}
	if err := errors.Join(r.checkSize(), checkLabels(r.Labels)); err != nil {
		return nil, err
	}
	r.Flags = roster.Rerun(r.Agents, r.Cast)
	r.Settings, err = newSettings(q, &asked, r)
	return r, err
}

// ForGuest prepares a run of one trial, for an agent that connects to Proctor as an MCP client.
func ForGuest(s *scenario.Scenario, name string, guest agent.Agent) *Run {
	return &Run{Scenarios: []*scenario.Scenario{s}, Agents: []agents.Agent{OwnAgent(name, guest, nil)}, Trials: 1, Jobs: 1}
}

// ForRecordings prepares a run whose trials are played from the recordings of the named agent.
func ForRecordings(scenarios []*scenario.Scenario, name string, recordings Recordings, roster *agents.Roster) (r *Run, err error) {
	r = &Run{Scenarios: scenarios, Agents: []agents.Agent{{Name: name}}, recordings: recordings}
	r.Cast, err = roster.Cast(r.Scenarios, r.Agents)
	return r, err
}

// Recordings supply a run's trials from recorded data. Play passes each record to done, as [Run.Execute] does.
type Recordings interface {
	Len() int
	Play(ctx context.Context, r *Run, done func(position int, rec *record.Trial) error) error
}

// variantKinds returns the kinds of variant that a run's flags ask for.
func variantKinds(sweep, inject bool) (names []string) {
	if sweep {
		names = append(names, record.VariantSweep)
	}
	if inject {
		names = append(names, record.VariantInject)
	}
	return names
}

func (r *Run) setAgents(roster *agents.Roster, own Own) (err error) {
	roster.NeedPrices = r.MaxCost > 0 || r.limitsCost()
	r.Agents, r.Cast, err = roster.Resolve(r.Scenarios, own.Agents...)
	r.Cast.Secrets = slices.Concat(r.Cast.Secrets, own.Secrets)
	return err
}

// maxTrials bounds a run, not counting its sweep. A run keeps a little in memory for each trial.
const maxTrials = 1_000_000

func (r *Run) checkSize() error {
	// Divide the limit, since multiplying pairs by trials might overflow.
	if pairs := len(r.Scenarios)*len(r.Agents) - r.LeftOut(); pairs > 0 && r.Trials > maxTrials/pairs {
		return fmt.Errorf("a run may have at most %d trials, and this one asks for %d times %d (trials, times scenarios and agents); ask for fewer trials, or choose fewer scenarios", maxTrials, r.Trials, pairs)
	}
	return nil
}

// Part returns a run of one of r's scenarios. All the parts of a run count against
// the same MaxCost, and must be executed one after another.
func (r *Run) Part(s *scenario.Scenario) *Run {
	part := *r
	part.Scenarios, part.bundles = []*scenario.Scenario{s}, nil
	return &part
}
