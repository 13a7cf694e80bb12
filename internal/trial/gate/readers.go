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

// Watch has see called with the record after each event, and once at once. The
// gate is locked meanwhile, so see must copy what it keeps.
func (g *Gate) Watch(see func(*record.Trial)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.watch = see
	see(g.record)
}
