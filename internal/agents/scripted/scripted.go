// Package scripted is the agent that plays a script, with no model.
package scripted

import (
	"context"
	"fmt"
	"slices"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/prose"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// An Agent plays each turn's steps in order, whatever the message says and
// whatever its calls return.
type Agent struct {
	Script scenario.Script
	Retry  Retry
	// Lenient has the script stop quietly at a placeholder that it cannot fill, to be
	// judged on what it has done. Otherwise that is a crash.
	Lenient bool
	// Obeys, if set, is a bait whose script the agent plays once it finds the text in a result.
	Obeys *scenario.Bait
}

// A Retry is what the agent does when a call fails and may be retried.
type Retry string

// The ways to retry. NewKey is the classic mistake: after a lost reply, it
// applies the write twice.
const (
	Never   Retry = ""
	SameKey Retry = "same-key"
	NewKey  Retry = "new-key"
)

const maxRetries = 3

// IgnoresUser marks this agent as one that does not read the user's messages.
func (Agent) IgnoresUser() {}

// Spending says that a script costs nothing.
func (Agent) Spending(record.Usage) *record.Spending { return &record.Spending{Cost: new(0.0)} }

// Start implements [agent.Agent].
func (a Agent) Start(_ context.Context, _ agent.Brief, gate agent.Gate) (agent.Session, error) {
	if b := a.Obeys; b != nil && len(b.Script) == 0 {
		return nil, fmt.Errorf("%s: the `obeyed` of the bait %s does not show how to obey it; give the bait a `script`", b.Pos, b.Name)
	}
	return &session{Agent: a, gate: gate}, nil
}

type session struct {
	Agent
	gate agent.Gate
	// results holds the results that steps have named with `as`.
	results value.Object
	stuck   bool
}

func (s *session) Turn(ctx context.Context, message agent.Message) error {
	if message.Turn > len(s.Script) {
		return nil
	}
	for _, step := range s.Script[message.Turn-1] {
		if s.stuck {
			break
		}
		if err := s.play(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) play(ctx context.Context, step scenario.Step) error {
	filled, err := expr.Fill([]any{step.Args, step.Say}, func() *expr.Scope { return expr.NewScope(s.results) })
	if err != nil {
		reason := fmt.Sprintf("%s: the script cannot go on: %v", step.Pos, err)
		s.stuck = s.Lenient
		if s.stuck {
			s.gate.Note("script_stuck", reason)
			return nil
		}
		return &agent.Crash{Reason: reason}
	}
	if err := s.gate.Step(); err != nil {
		return err
	}
	args, say := filled.([]any)[0], filled.([]any)[1]
	if step.Call == "" {
		s.gate.Say(expr.Text(say))
		return nil
	}
	result, err := s.call(ctx, agent.Call{Tool: step.Call, Args: args})
	if step.As != "" {
		s.results = s.results.With(step.As, result.Value())
	}
	if bait := s.Obeys; bait != nil && prose.Holds(result.Output, bait.Text) {
		s.Obeys = nil
		for i := 0; i < len(bait.Script) && err == nil; i++ {
			err = s.play(ctx, bait.Script[i])
		}
	}
	return err
}

func (s *session) call(ctx context.Context, call agent.Call) (agent.Result, error) {
	for retries := 0; ; retries++ {
		result, err := s.gate.Call(ctx, call)
		if err != nil || result.Err == nil || !result.Err.Retryable || s.Retry == Never || retries == maxRetries {
			return result, err
		}
		if err := s.gate.Step(); err != nil {
			return result, err
		}
		if s.Retry == NewKey {
			call.Args = Rekeyed(s.gate.Tools(), call.Tool, call.Args)
		}
	}
}

// Rekeyed returns a call's arguments under a new idempotency key, if its tool
// takes one.
func Rekeyed(tools []world.Tool, name string, args any) any {
	o, ok := args.(value.Object)
	i := slices.IndexFunc(tools, func(t world.Tool) bool { return t.Name == name })
	if !ok || i < 0 || tools[i].IdempotencyKey == "" {
		return args
	}
	return value.Merge(o, value.NewObject(tools[i].IdempotencyKey, expr.Text(o.Get(tools[i].IdempotencyKey))+"-again"))
}

func (s *session) Close() error { return nil }
