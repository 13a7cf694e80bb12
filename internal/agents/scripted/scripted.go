// Package scripted is the agent that plays a script, with no model.
package scripted

import (
	"context"
	"fmt"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/expr"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/value"
)

// An Agent plays each turn's steps in order, whatever the message says and
// whatever its calls return.
type Agent struct {
	Script scenario.Script
}

// Start implements [agent.Agent].
func (a Agent) Start(_ context.Context, _ agent.Brief, gate agent.Gate) (agent.Session, error) {
	return &session{Agent: a, gate: gate}, nil
}

type session struct {
	Agent
	gate agent.Gate
	// results holds what `as` has named so far.
	results value.Object
}

func (s *session) Turn(ctx context.Context, message agent.Message) error {
	if message.Turn > len(s.Script) {
		return nil
	}
	for _, step := range s.Script[message.Turn-1] {
		if err := s.play(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) play(ctx context.Context, step scenario.Step) error {
	filled, err := expr.Fill([]any{step.Args, step.Say}, func() *expr.Scope { return expr.NewScope(s.results) })
	if err != nil {
		return &agent.Crash{Reason: fmt.Sprintf("%s: the script cannot go on: %v", step.Pos, err)}
	}
	if err := s.gate.Step(); err != nil {
		return err
	}
	args, say := filled.([]any)[0], filled.([]any)[1]
	if step.Call == "" {
		s.gate.Say(expr.Text(say))
		return nil
	}
	result, err := s.gate.Call(ctx, agent.Call{Tool: step.Call, Args: args})
	if step.As != "" {
		s.results = s.results.With(step.As, result.Value())
	}
	return err
}

func (s *session) Close() error { return nil }
