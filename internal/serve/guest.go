package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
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

const howTo = "Call " + MessageTool + " to read the user's message, act on it with the other tools, and answer with " + ReplyTool +
	", which returns the next message. Go on until it says that you are done."

// A Guest is the agent of one trial, played by an MCP client that Proctor did not
// start. Serve it with Stdio or HTTP, Await the client, run the trial, and Close.
type Guest struct {
	system   string
	server   *server
	endpoint *Endpoint
	token    string
	relay    *Relay

	// left is closed when the client has, and over when the trial has ended.
	left, over    chan struct{}
	leave, finish func()

	mu sync.Mutex
	// turn is the one under way or, between turns, the one to come.
	turn *turn
}

// A turn's fields are set before begun is closed.
type turn struct {
	message        agent.Message
	begun, replied chan struct{}
	// heeded says that the client has read the message or made a call.
	heeded atomic.Bool
}

func newTurn() *turn { return &turn{begun: make(chan struct{}), replied: make(chan struct{})} }

// NewGuest returns a guest for a scenario with this system prompt, which a client
// is given as it connects, and so before the trial starts.
func NewGuest(system string) *Guest {
	g := &Guest{system: system, left: make(chan struct{}), over: make(chan struct{}), turn: newTurn()}
	g.leave, g.finish = sync.OnceFunc(func() { close(g.left) }), sync.OnceFunc(func() { close(g.over) })
	g.server = newServer(g, strings.TrimSpace(strings.TrimSpace(system)+"\n\n"+howTo))
	return g
}

// Stdio serves the client on the other end of in and out. broke is told if the
// client is lost by anything but the end of its input.
func (g *Guest) Stdio(in io.Reader, out io.Writer, broke func(error)) {
	go func() {
		defer g.leave()
		if err := g.server.mcp.Run(context.Background(), pipe{in, out}); err != nil {
			broke(err)
		}
	}()
}

// HTTP serves on addr, which must be on loopback, and returns the URL. The client
// has left when its last session ends, unless stay is set.
func (g *Guest) HTTP(addr, token string, stay bool) (url string, err error) {
	if g.endpoint, err = listen(g.server, addr, token); err != nil {
		return "", err
	}
	if g.token = token; !stay {
		go func() {
			select {
			case <-g.endpoint.presence.left:
				g.leave()
			case <-g.over:
			}
		}()
	}
	return g.endpoint.URL, nil
}

// Leave takes the client for gone.
func (g *Guest) Leave() { g.leave() }

// Await returns once the client has connected or left, so that the wait for it is
// no part of the trial's time.
func (g *Guest) Await(ctx context.Context) error {
	select {
	case <-g.server.arrived:
	case <-g.left:
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

// Close tells the client that the trial is over, and lets it leave: a server that
// vanished would be reported to the client's user as broken.
func (g *Guest) Close(ctx context.Context) error {
	g.finish()
	if g.endpoint == nil {
		select {
		case <-g.left:
		case <-ctx.Done():
		}
		return nil
	}
	if p := g.endpoint.presence; p.anyone() {
		select {
		case <-p.left:
		case <-time.After(p.grace):
		case <-ctx.Done():
		}
	}
	return g.endpoint.Close()
}

// Start implements [agent.Agent], for one trial.
func (g *Guest) Start(_ context.Context, _ agent.Brief, gate agent.Gate) (agent.Session, error) {
	if g.server.requests.Load() == 0 {
		return nil, errors.New("no MCP client connected")
	}
	g.relay = newRelay(gate, g.token)
	return guestSession{g}, nil
}

type guestSession struct{ *Guest }

// Close leaves the client waiting for [Guest.Close], so that the trial is stored
// before the client hears that it is over and ends the process.
func (guestSession) Close() error { return nil }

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
		// A client that never saw a turn must not pass for one that held back in it.
		if !t.heeded.Load() {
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

// end ends t, with the reply if there is one, unless something else has ended it.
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

// begun waits for a turn, and returns nil if the trial is over.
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
	t, err := g.begun(ctx)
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
	t.heeded.Store(true)
	if !converses {
		return g.relay.Call(ctx, call)
	}
	output := value.NewObject("turn", t.message.Turn, "message", t.message.Text)
	if call.Tool == MessageTool && g.system != "" {
		output = output.With("system", g.system)
	}
	return agent.Result{Output: output}, nil
}
