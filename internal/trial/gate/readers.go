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

// Secrets implements [agent.Recorder].
func (g *Gate) Secrets() []world.Secret { return g.scenario.Secrets }

// Stream implements [agent.Recorder]. The record holds only whole messages, so the
// gate ignores the pieces. A chat wraps the gate to show them.
func (*Gate) Stream(string) {}

// Retract implements [agent.Recorder].
func (*Gate) Retract() {}

// Watch calls see with the record now, and again after each event. The gate is
// locked during each call, and see must copy what it keeps.
func (g *Gate) Watch(see func(*record.Trial)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.watch = see
	see(g.record)
}
