package proctor

import (
	"context"

	"github.com/proctor/proctor/agent"
)

// An AgentFunc is an agent written as one function, which is called for each turn. Its error
// is treated like that of [agent.Session.Turn]. Trials call it concurrently; an agent that
// remembers earlier turns should implement [agent.Agent] instead.
type AgentFunc func(ctx context.Context, gate agent.Gate, message agent.Message) error

// Start implements [agent.Agent].
func (f AgentFunc) Start(_ context.Context, _ agent.Brief, gate agent.Gate) (agent.Session, error) {
	return funcSession{f, gate}, nil
}

type funcSession struct {
	turn AgentFunc
	gate agent.Gate
}

func (s funcSession) Turn(ctx context.Context, message agent.Message) error {
	return s.turn(ctx, s.gate, message)
}

func (funcSession) Close() error { return nil }
