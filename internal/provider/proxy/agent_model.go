package proxy

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// An agentModel lets an agent that acts through a gate, such as a script, play a program's model. The
// agent gets the agentModel as its gate. Each call of the agent's is sent to the program as a
// model's reply, and returns when the program's next request brings the result.
type agentModel struct {
	agent.Gate
	session agent.Session
	answers []Answer
	expand  func(any) any

	// mu lets only one request at a time drive the agent, and guards the fields below.
	mu   sync.Mutex
	play *turnState
	// moves carries what the agent does to the request that waits for it.
	moves chan move
}

// A turnState is the agent's state during one turn.
type turnState struct {
	ctx     context.Context
	message agent.Message
	started bool
	// waiting receives the result of the agent's last call. depth counts the nested calls during which the program has
	// asked the model again, as a tool that is itself an agent does.
	waiting chan agent.Result
	depth   int
	// held is a call that is saved for a later request, because the current one did not allow it.
	held *move
	// last is the reply with which the agent ended the turn.
	last *wire.Reply
}

// A move is one action of the agent: a message, a call or, if it has neither, the end of its turn.
type move struct {
	text   string
	call   *agent.Call
	result chan agent.Result
	err    error
}

func startAgentModel(ctx context.Context, a agent.Agent, brief agent.Brief, gate agent.Gate, answers []Answer, expand func(any) any) (_ *agentModel, err error) {
	p := &agentModel{Gate: gate, answers: answers, expand: expand, moves: make(chan move)}
	p.session, err = a.Start(ctx, brief, p)
	return p, err
}

// begin prepares a turn. The agent starts it at the program's first request.
func (p *agentModel) begin(ctx context.Context, message agent.Message) (end func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	current := &turnState{ctx: ctx, message: message}
	p.play = current
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		// The context has ended, so each further call of the agent's fails at once.
		for current.started && current.last == nil {
			switch m := p.nextMove(current); {
			case m.call != nil:
				p.Note("call_not_sent", "The program had ended its turn, so the call to "+m.call.Tool+" was never made.")
			case m.text == "":
				return
			}
		}
	}
}

// Step counts nothing, since each request is a step.
func (*agentModel) Step() error { return nil }

// Say implements [agent.Gate].
func (p *agentModel) Say(text string) {
	if text != "" {
		p.moves <- move{text: p.expand(text).(string)}
	}
}

// Call implements [agent.Gate].
func (p *agentModel) Call(ctx context.Context, call agent.Call) (agent.Result, error) {
	result := make(chan agent.Result, 1)
	call.Args = p.expand(value.From(call.Args))
	p.moves <- move{call: &call, result: result}
	select {
	case r := <-result:
		return r, nil
	case <-ctx.Done():
		return agent.Result{}, ctx.Err()
	}
}

// Answer implements [Model].
func (p *agentModel) Answer(_ context.Context, ask *Ask) (*Response, error) {
	if len(ask.Results) == 0 && (ask.TextOnly || !slices.ContainsFunc(ask.Tools, p.knows)) {
		// A request with tools that the scenario does not name may still be the agent's own.
		if response := answerSideRequest(p.answers, ask); response != nil {
			return response, nil
		}
		if ask.Other && ask.HTTP.Method != http.MethodPost {
			return &Response{}, nil
		}
		if ask.Other || len(p.Tools()) > 0 && (len(ask.Tools) == 0 || len(ask.Tools) == 1 && ask.Forced != "") {
			return nil, unanswered(ask)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	reply, err := p.next(ask)
	return &Response{Reply: reply}, err
}

func (p *agentModel) knows(tool wire.Tool) bool {
	return slices.ContainsFunc(p.Tools(), func(named world.Tool) bool { return named.Name == tool.Name })
}

// next lets the agent go on until it makes a call or ends its turn.
func (p *agentModel) next(ask *Ask) (reply wire.Reply, _ error) {
	t := p.play
	switch {
	case t.last != nil && (len(ask.Results) > 0 || followsUpOn(ask, t.last.Text)):
		// The agent has finished its turn, so repeat its last reply.
		return *t.last, nil
	case t.last != nil:
		return reply, unanswered(ask)
	case !t.started:
		t.started = true
		go func() {
			p.moves <- move{err: bounded.Do(t.ctx, func() error { return p.session.Turn(t.ctx, t.message) })}
		}()
	case t.waiting != nil && len(ask.Results) > 0:
		t.waiting <- ask.Results[0]
	case t.waiting != nil:
		t.waiting <- record.Result{}
		t.depth++
	case len(ask.Results) > 0:
		t.depth = max(t.depth-1, 0)
	}
	t.waiting = nil
	var said []string
	for {
		m := p.nextMove(t)
		if m.text != "" {
			said = append(said, m.text)
		}
		reply.Text = strings.Join(said, "\n\n")
		switch {
		case m.call != nil && ask.TextOnly:
			// The request allows no calls, so save this one for later. If the request brings no result and the script
			// has no text for it, it is a side request, such as a planner's.
			if t.held = &m; len(said) == 0 && len(ask.Results) == 0 {
				return reply, unanswered(ask)
			}
			return reply, nil
		case m.call != nil && len(said) > 0 && p.knows(wire.Tool{Name: m.call.Tool}) && !offers(ask, m.call.Tool):
			// The program runs several agents in sequence, and this call is for a later one.
			t.held = &m
			return reply, nil
		case m.call != nil:
			t.waiting, reply.Calls = m.result, []wire.Call{{Name: m.call.Tool, Arguments: arguments(m.call.Args)}}
			return reply, nil
		case m.text == "":
			t.last = &reply
			return reply, m.err
		case t.depth > 0:
			return reply, nil
		}
	}
}

func (p *agentModel) nextMove(t *turnState) move {
	if m := t.held; m != nil {
		t.held = nil
		return *m
	}
	return <-p.moves
}

func offers(ask *Ask, name string) bool {
	return slices.ContainsFunc(ask.Tools, func(tool wire.Tool) bool { return tool.Name == name })
}

func arguments(args any) string {
	switch args := args.(type) {
	case nil:
		return "{}"
	case string:
		return args
	}
	return value.JSON(args)
}

// followsUpOn reports whether a request follows up on a reply with the given text. A program sends such a request when
// it has rejected the reply.
func followsUpOn(ask *Ask, text string) bool {
	alike, _ := (&patch{text: strings.TrimSpace(text)}).candidates(partsOf(ask.Protocol, ask.History))
	return text == "" || len(alike) > 0 || ask.Previous != ""
}

func unanswered(ask *Ask) error {
	return fmt.Errorf("the script cannot answer this request of the program's; give the world an entry under `answers` whose `when` is a piece of it: %s", value.JSON(provider.Shorten(ask.text(), 400)))
}
