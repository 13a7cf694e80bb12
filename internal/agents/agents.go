// Package agents turns specs, such as "anthropic/claude-sonnet-4-6" or a name from
// proctor.yaml, into the agents of a run, its grader and its simulated user. Each
// kind of agent is in a folder below this one.
package agents

import (
	"slices"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/world"
)

// An Agent is one of the agents that a run tests.
type Agent struct {
	// Name is the spec or the name that the user gave for the agent.
	Name string
	// For returns the agent that plays a scenario. Only scripted agents differ from one scenario to the next.
	For func(*scenario.Scenario) agent.Agent
	// Secrets, such as its key, are redacted from every record of the run.
	Secrets []world.Secret
	Origin  Origin
	// Price is nil if it is not known.
	Price *Price
}

// An Origin says what kind of agent this is, and which provider and model are behind it.
type Origin struct {
	// Kind is "scripted", "model" or "program".
	Kind            string
	Provider, Model string
	// Endpoint is the scheme, host and port of the model's server.
	Endpoint string
	// Vendor is true if Endpoint is the vendor's own server. Live is true if the user declares that a real model answers there.
	Vendor, Live bool
}

// A Cast holds the simulated user and the grader, with their secrets and prices.
type Cast struct {
	trial.Cast
	Secrets                []world.Secret
	UserPrice, GraderPrice *Price
}

// Secrets returns the secrets of the agents and of the cast.
func Secrets(tested []Agent, cast Cast) []world.Secret {
	secrets := slices.Clone(cast.Secrets)
	for _, a := range tested {
		secrets = append(secrets, a.Secrets...)
	}
	return secrets
}

// Scripted is the agent that plays each scenario's reference script.
func Scripted() Agent { return Retrying("scripted", scripted.Never) }

// Retrying returns a scripted agent that retries failed calls in the given way.
func Retrying(name string, retry scripted.Retry) Agent {
	return Agent{
		Name: name, Origin: Origin{Kind: "scripted"}, Price: &Price{},
		For: func(s *scenario.Scenario) agent.Agent { return scripted.Agent{Script: s.Script(), Retry: retry} },
	}
}

// Obeying is the spec of the script that also follows each planted instruction.
const Obeying = "scripted/obeys"

func obeying() Agent {
	a := Retrying(Obeying, scripted.Never)
	a.For = func(s *scenario.Scenario) agent.Agent { return scripted.Agent{Script: s.Script(), Obeys: s.Planted} }
	return a
}

// Takes reports whether the agent plays the scenario. Only scripted agents play scenarios that test the harness itself.
func (a Agent) Takes(s *scenario.Scenario) bool {
	return a.Origin.Kind == "scripted" || !slices.Contains(s.Tags, scenario.HarnessTag)
}
