package mcpserver

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A Guest is an agent whose part is played by an MCP client that Proctor did not start. It serves
// one trial. Call Stdio or HTTP, then Await, then run the trial, and then call Close.
type Guest struct {
	system   string
	server   *server
	endpoint *Endpoint
	token    string
	relay    *Relay
	backlog  backlog

	// left is closed when the client has left, and over is closed when the trial has ended.
	left, over    chan struct{}
	leave, finish func()
	// lost holds the error that broke the connection. It is nil if the client disconnected normally.
	lost atomic.Pointer[error]

	mu sync.Mutex
	// turn is the current turn or, between turns, the next one.
	turn *turn
}

// NewGuest returns a guest for a scenario with this system prompt, in a world with
// these instructions. A client is given both as it connects, before the trial starts.
func NewGuest(system, instructions string) *Guest {
	if instructions != "" {
		system = strings.TrimSpace(system + "\n\n" + instructions)
	}
	g := &Guest{system: system, left: make(chan struct{}), over: make(chan struct{}), turn: newTurn()}
	g.leave, g.finish = sync.OnceFunc(func() { close(g.left) }), sync.OnceFunc(func() { close(g.over) })
	g.server = newServer(g, strings.TrimSpace(strings.TrimSpace(system)+"\n\n"+clientInstructions))
	return g
}

// Stdio serves the client on the other end of in and out.
func (g *Guest) Stdio(in io.Reader, out io.Writer) {
	go func() {
		defer g.leave()
		// Any other error comes from writing to a client that has left, and is no fault.
		if err := g.server.mcp.Run(context.Background(), pipe{in, out, &g.backlog}); errors.Is(err, errUnreadable) {
			g.lost.Store(&err)
		}
	}()
}

// HTTP serves on addr, which must be on loopback, and returns the URL. If stay is true, a client that disconnects does
// not count as having left, so it may reconnect.
func (g *Guest) HTTP(addr, token string, stay bool) (url string, err error) {
	g.token = token
	if g.endpoint, err = listen(g.server, addr, token); err != nil {
		return "", err
	}
	if !stay {
		left, _ := g.endpoint.presence.watch()
		go func() {
			select {
			case <-left:
				g.leave()
			case <-g.over:
			}
		}()
	}
	return g.endpoint.URL, nil
}

// Leave treats the client as if it had left.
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

// Close tells the client that the trial is over, and waits for it to leave. If the server just
// disappeared, the client would report it to its user as broken.
func (g *Guest) Close(ctx context.Context) error {
	g.finish()
	if g.endpoint == nil {
		select {
		case <-g.left:
		case <-ctx.Done():
		}
		return nil
	}
	if left, anyone := g.endpoint.presence.watch(); anyone {
		select {
		case <-left:
		case <-time.After(g.endpoint.presence.grace):
		case <-ctx.Done():
		}
	}
	return g.endpoint.Close()
}
