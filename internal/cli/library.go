package cli

import (
	"context"
	"time"

	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/roster"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/world"
)

// Prepare does for the Go library what `proctor run` does before its first trial,
// so that both know the same worlds, agents and settings. The run has the agents
// in own, and then those that specs name.
func (a *App) Prepare(ctx context.Context, targets, only []string, worlds map[string]world.Kind, specs []string, own []run.Agent, pool *provider.Pool) (*run.Run, error) {
	a.worlds = worlds
	scenarios, err := a.load(ctx, targets, selection{only: only})
	if err != nil {
		return nil, err
	}
	if len(own) > 0 && specs == nil {
		// Only where no agent at all is given is the script the default.
		specs = []string{}
	}
	r := &run.Run{ID: run.NewID(), Started: time.Now(), Scenarios: scenarios, Agents: own}
	agents, err := a.roster(roster.Choice{Specs: specs}, pool, nil)
	if err != nil {
		return nil, err
	}
	return r, agents.Fill(r)
}
