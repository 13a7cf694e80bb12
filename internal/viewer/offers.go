package viewer

import (
	"cmp"
	"errors"
	"slices"

	"github.com/proctor/proctor/internal/agents"
)

// SetAgents sets all the agents that a chat could have, and the grader. One that
// cannot be had is listed with the reason.
func (c *Config) SetAgents(r *agents.Roster, warn func(format string, args ...any)) error {
	asked := r.Choice
	r.KeepAsking = true
	for _, offer := range r.Offers() {
		c.Agents = append(c.Agents, Agent{Agent: offer.Agent, Unavailable: offer.Unavailable})
		if offer.Unavailable != "" && slices.Contains(asked.Specs, offer.Name) {
			warn("proctor: --agent %s is unavailable: %s", offer.Name, offer.Unavailable)
		}
	}
	if spec := cmp.Or(asked.Grader, r.File.Grader()); spec != "" {
		var cast agents.Cast
		switch grader, _, err := r.Member(spec, &cast); {
		case err == nil:
			c.Grader, c.Secrets = grader, cast.Secrets
		case asked.Grader != "":
			return r.Locate("--grader", spec, err)
		default:
			warn("proctor: the grader %s is unavailable, so no rubric is graded: %v", spec, err)
		}
	}
	if !r.Addressed && asked.BaseURL+asked.KeyEnv != "" {
		return errors.New("--base-url and --api-key-env are for a model given on the command line, as in --agent chat/MODEL")
	}
	return nil
}
