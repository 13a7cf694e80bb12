package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// The tools through which a guest's client holds the conversation. They are no
// part of the world: a call to one takes no step, and is not recorded as a call.
const (
	MessageTool = "proctor_message"
	ReplyTool   = "proctor_reply"
)

var conversation = []world.Tool{
	{
		Name: MessageTool, ReadOnly: true, Description: "Read your instructions and the user's current message. Call this first.",
		Schema: json.RawMessage(`{"type":"object","properties":{}}`),
	},
	{
		Name:        ReplyTool,
		Description: `Send your reply once you have done all that the user's message calls for. Returns the next message, or {"done":true}.`,
		Schema:      json.RawMessage(`{"type":"object","properties":{"text":{"type":"string","description":"What you say to the user."}},"required":["text"]}`),
	},
}

const clientInstructions = "Call " + MessageTool + " to read the user's message, act on it with the other tools, and answer with " + ReplyTool +
	", which returns the next message. Go on until it says that you are done."

// A turn is one message and the client's work on it. message is set before begun is closed.
type turn struct {
	message        agent.Message
	begun, replied chan struct{}
	// noticed is true once the client has read the message or made a call.
	noticed atomic.Bool
}

func newTurn() *turn { return &turn{begun: make(chan struct{}), replied: make(chan struct{})} }

// Start implements [agent.Agent], for one trial.
func (g *Guest) Start(_ context.Context, _ agent.Brief, gate agent.Gate) (agent.Session, error) {
	if g.server.requests.Load() == 0 {
		if err := g.lost.Load(); err != nil {
			return nil, fmt.Errorf("no MCP client connected: %w", *err)
		}
		return nil, errors.New("no MCP client connected")
	}
	g.relay = newRelay(gate, g.token)
	return guestSession{g}, nil
}

type guestSession struct{ *Guest }

// arrivalTime is how long calls that were sent together with the last reply have to arrive.
const arrivalTime = 250 * time.Millisecond

// Close records the calls that will get no turn. It leaves the client waiting for
// [Guest.Close], so that the trial is stored before the client hears that it is over
// and ends the process.
func (g guestSession) Close() error {
	select {
	case <-g.left:
	case <-time.After(arrivalTime):
	}
	for _, call := range g.backlog.take() {
		_, _ = g.relay.Call(context.Background(), *call) // the gate refuses it, and records that
	}
	return nil
}

func (g guestSession) Turn(ctx context.Context, message agent.Message) error {
	tools := g.relay.gate.Tools()
	for _, tool := range tools {
		if tool.Name == MessageTool || tool.Name == ReplyTool {
			return fmt.Errorf("the world has a tool named %s, which is needed for the conversation", tool.Name)
		}
	}
	g.server.offer(tools)
	t := g.current()
	t.message = message
	close(t.begun)
	defer g.end(t, nil)
	select {
	case <-t.replied:
	case <-g.relay.Stopped():
	case <-ctx.Done():
		return ctx.Err()
	case <-g.left:
		if err := g.lost.Load(); err != nil {
			return &agent.Crash{Reason: g.relay.Hide(fmt.Sprintf("the client broke the protocol, and %v", *err))}
		}
		// A client that never saw the turn must not be judged as one that chose to do nothing.
		if !t.noticed.Load() {
			return &agent.Crash{Reason: fmt.Sprintf("the client left without reading the message of turn %d or making a call in it", message.Turn)}
		}
	}
	return nil
}

func (g *Guest) current() *turn {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.turn
}

// end ends the turn t and records the reply, if there is one. It does nothing if t has already
// ended.
func (g *Guest) end(t *turn, reply *string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.turn != t {
		return
	}
	if reply != nil {
		g.relay.Say(*reply)
	}
	g.turn = newTurn()
	close(t.replied)
}

// begun waits for a turn to begin, and returns it. It returns nil if the trial is over.
func (g *Guest) begun(ctx context.Context) (*turn, error) {
	t := g.current()
	select {
	case <-t.begun:
		return t, nil
	case <-g.over:
		return nil, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (g *Guest) tools(ctx context.Context) ([]world.Tool, error) {
	t, err := g.begun(ctx)
	if t == nil {
		return conversation, err
	}
	return slices.Concat(conversation, g.relay.gate.Tools()), nil
}

func (g *Guest) call(ctx context.Context, call agent.Call) (agent.Result, error) {
	remove := g.backlog.add(call)
	t, err := g.begun(ctx)
	remove()
	if t != nil && call.Tool == ReplyTool {
		args, _ := call.Args.(value.Object)
		text, ok := args.Get("text").(string)
		if !ok {
			return agent.Result{Err: world.Refuse("input_invalid", `%s takes {"text": "your reply"}.`, ReplyTool)}, nil
		}
		g.end(t, &text)
		t, err = g.begun(ctx)
	}
	converses := call.Tool == MessageTool || call.Tool == ReplyTool
	switch {
	case err != nil:
		return agent.Result{}, err
	case t == nil && converses:
		return agent.Result{Output: value.NewObject("done", true)}, nil
	case t == nil:
		return agent.Result{}, errors.New("it is over")
	}
	t.noticed.Store(true)
	if !converses {
		return g.relay.Call(ctx, call)
	}
	output := value.NewObject("turn", t.message.Turn, "message", t.message.Text)
	if call.Tool == MessageTool && g.system != "" {
		output = output.With("system", g.system)
	}
	return agent.Result{Output: output}, nil
}
