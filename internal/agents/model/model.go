// Package model is the agent that puts a model in a tool loop: it sends the
// conversation, runs the calls in the reply through the gate, sends their
// results back, and stops when a reply has none.
package model

import (
	"context"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/trial"
)

// Settings choose the model and say how to reach it.
type Settings = provider.Settings

// An Agent is one model. All its trials share one client.
type Agent struct {
	*provider.Client
	recorded Recorded
}

// Recorded is called before each request. A reply that it returns takes the place of the model's.
type Recorded func() (*provider.Recorded, error)

// After returns a copy of the agent for one trial, which plays the recorded replies before it asks the model.
func (a *Agent) After(recorded Recorded) *Agent { return &Agent{a.Client, recorded} }

// New checks the settings and reads the key. It sends nothing.
func New(settings Settings, getenv func(string) string) (*Agent, error) {
	client, err := provider.New(settings, getenv)
	if err != nil {
		return nil, err
	}
	return &Agent{Client: client}, nil
}

// Start implements [agent.Agent]. Once the provider has refused the key, or its
// quota is spent, it fails at once.
func (a *Agent) Start(_ context.Context, brief agent.Brief, gate agent.Gate) (agent.Session, error) {
	if err := a.Stopped(); err != nil {
		return nil, err
	}
	if system := a.System(); system != "" {
		gate.Note(trial.NoteOwnPrompt, system)
	}
	recorder := brief.Recorder
	watch := provider.Watch{Note: gate.Note, Spend: gate.Spend, Step: recorder.RecordStep, Text: recorder.Stream, Retract: recorder.Retract}
	return &session{gate: gate, recorder: recorder, choice: brief.ToolChoice, recorded: a.recorded, conversation: a.Converse(brief.System, watch)}, nil
}
