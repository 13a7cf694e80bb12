package gate

import (
	"slices"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// SoFar returns the events up to now, and whether the trial has stopped.
func (g *Gate) SoFar() (events []record.Event, stopped bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clip(g.record.Events), g.record.Stop != nil
}

// Secrets returns the scenario's, for an agent that must cut text short: half of
// a secret could not be redacted later.
func (g *Gate) Secrets() []world.Secret { return g.scenario.Secrets }
