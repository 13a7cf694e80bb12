package agents

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/agents/program"
)

// An Offer is an agent that the user can choose for a chat. If it cannot be used, Unavailable says why.
type Offer struct {
	Agent
	Unavailable string
}

// Offers returns the script, the chosen agents, the named ones and the presets.
func (r *Roster) Offers() []Offer {
	// --base-url and --api-key-env apply only to the agents that were asked for.
	unasked := *r
	unasked.BaseURL, unasked.KeyEnv = "", ""
	var offers []Offer
	for _, spec := range slices.Concat([]string{Scripted().Name}, r.Specs, r.File.Names(), program.Presets()) {
		switch {
		case slices.ContainsFunc(offers, func(known Offer) bool { return known.Name == spec }):
		case slices.Contains(r.Specs, spec):
			offers = append(offers, r.offer(spec))
		default:
			offers = append(offers, unasked.offer(spec))
		}
	}
	return offers
}

func (r *Roster) offer(spec string) Offer {
	a, err := r.agent(spec)
	if err != nil {
		a.Name, a.Origin.Kind = spec, "model"
		if preset, _, _ := strings.Cut(spec, "/"); slices.Contains(program.Presets(), preset) {
			a.Origin.Kind = "program"
		}
		return Offer{Agent: a, Unavailable: err.Error()}
	}
	if a.Origin.Kind == "program" {
		// A program is the same for every scenario.
		if p, ok := a.For(nil).(*program.Agent); ok && p.Missing() != nil {
			return Offer{Agent: a, Unavailable: p.Missing().Error()}
		}
	}
	return Offer{Agent: a}
}
