package gate

import "github.com/proctor/proctor/world"

// Secrets returns the scenario's, for an agent that must cut text short: half of
// a secret could not be redacted later.
func (g *Gate) Secrets() []world.Secret { return g.scenario.Secrets }
