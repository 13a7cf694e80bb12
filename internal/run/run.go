// Package run runs scenarios x agents x trials side by side, and hands on each
// record as its trial ends.
package run

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// An Agent is one of those that a run tests.
type Agent struct {
	// Name is what the user called it.
	Name string
	// For gives the agent for a scenario. Only a script differs between them.
	For func(*scenario.Scenario) agent.Agent
	// Secrets, such as its key, are redacted from every record of the run.
	Secrets []world.Secret
	Origin  Origin
}

// An Origin says what an agent really is.
type Origin struct {
	// Kind is "scripted", "model" or "program".
	Kind            string
	Provider, Model string
	// Endpoint is the scheme, host and port of the model's server.
	Endpoint string
	// Vendor says that this is the vendor's own origin, and Live that the user
	// vouches for a real model behind it.
	Vendor, Live bool
}

// Scripted is the agent that plays each scenario's reference script.
func Scripted() Agent {
	return Agent{Name: "scripted", Origin: Origin{Kind: "scripted"}, For: func(s *scenario.Scenario) agent.Agent { return scripted.Agent{Script: s.Script()} }}
}

// A Run is the work to do.
type Run struct {
	ID        string
	Started   time.Time
	Scenarios []*scenario.Scenario
	Agents    []Agent
	// Trials is the number for each scenario and agent, and Jobs how many may
	// be under way at once.
	Trials, Jobs int
}

// NewID returns a short id for a run, without letters that look like digits.
func NewID() string {
	return strings.NewReplacer("i", "8", "l", "9", "o", "0").Replace(strings.ToLower(rand.Text()[:8]))
}

// Size returns the number of trials in the run.
func (r *Run) Size() int { return len(r.Scenarios) * len(r.Agents) * r.Trials }

// Plan prepares the trials of one scenario, with the secrets of all the agents.
func Plan(s *scenario.Scenario, agents ...Agent) *trial.Plan {
	var secrets []world.Secret
	for _, a := range agents {
		secrets = append(secrets, a.Secrets...)
	}
	return trial.NewPlan(s, Scripted().For(s), secrets)
}

// Execute runs every trial. It gives done each record, one at a time, with the
// trial's position in input order, from 1. It stops at done's first error or
// when ctx ends; the trials then under way leave no record.
func (r *Run) Execute(ctx context.Context, done func(position int, rec *record.Trial) error) error {
	group, work := errgroup.WithContext(ctx)
	group.SetLimit(r.Jobs)
	var mu sync.Mutex
	position := 0
	for _, s := range r.Scenarios {
		plan := Plan(s, r.Agents...)
		for _, a := range r.Agents {
			subject := a.For(s)
			for number := 1; number <= r.Trials && work.Err() == nil; number++ {
				position++
				position := position
				group.Go(func() error {
					rec, err := plan.Run(work, subject)
					if err != nil {
						return err
					}
					rec.ID, rec.Run, rec.Agent, rec.Number = fmt.Sprintf("%s-%d", r.ID, position), r.ID, a.Name, number
					mu.Lock()
					defer mu.Unlock()
					return done(position, rec)
				})
			}
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
