package mcpserver

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// TokenName is the name in the redaction marker that replaces a trial's token.
const TokenName = "mcp_token"

// A Host serves one trial's gate on loopback, to a program that receives the user's messages by
// other means.
type Host struct {
	*Endpoint
	*Relay
	// Answered, if set, returns the turn that the program has answered, or 0 while it is working on
	// one. A call after the answer is late. It must be set before a client is given the token.
	Answered func() int
	// Recorder records the late calls. It must be set if Answered is.
	Recorder agent.Recorder

	mu     sync.Mutex
	called []string
}

// NewHost starts to serve gate. Its handshake passes on the world's instructions.
func NewHost(gate agent.Gate, instructions string) (*Host, error) {
	token := NewToken()
	h := &Host{Relay: newRelay(gate, token)}
	var err error
	h.Endpoint, err = listen(newServer(h, instructions), "127.0.0.1:0", token)
	return h, err
}

func (h *Host) tools(context.Context) ([]world.Tool, error) { return h.gate.Tools(), nil }

func (h *Host) call(ctx context.Context, call agent.Call) (agent.Result, error) {
	h.mu.Lock()
	h.called = append(h.called, call.Tool)
	h.mu.Unlock()
	if h.Answered != nil {
		if turn := h.Answered(); turn > 0 {
			err := h.Recorder.CallLate(turn, h.withoutToken(call))
			h.noteStop(err)
			return agent.Result{}, err
		}
	}
	return h.Call(ctx, call)
}

// Called returns the tool's name for each call that has come over MCP.
func (h *Host) Called() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clip(h.called)
}

// BeginTurn tells the clients if this turn's tools differ from the last one's.
func (h *Host) BeginTurn() { h.server.offer(h.gate.Tools()) }

// Requests counts the MCP requests that have come with the token. A program has
// connected once there is one.
func (h *Host) Requests() int64 { return h.server.requests.Load() }

// A Relay passes what an outside program does on to the gate. It counts a step
// for each call, and keeps the trial's token out of the record, whose redactor
// does not know it.
type Relay struct {
	gate  agent.Gate
	token *redact.Redactor

	once    sync.Once
	stopped chan struct{}
}

func newRelay(gate agent.Gate, token string) *Relay {
	return &Relay{gate: gate, token: redact.New(world.Secret{Name: TokenName, Value: token}), stopped: make(chan struct{})}
}

// Stopped is closed once the gate has stopped the trial, as at a limit.
func (r *Relay) Stopped() <-chan struct{} { return r.stopped }

// Hide returns text without the token.
func (r *Relay) Hide(text string) string { return r.token.Text(text) }

// Say records a message to the user.
func (r *Relay) Say(text string) { r.gate.Say(r.Hide(text)) }

// Note records a note, with the token redacted.
func (r *Relay) Note(code, text string) { r.gate.Note(code, r.Hide(text)) }

// Call takes one step, and attempts the call.
func (r *Relay) Call(ctx context.Context, call agent.Call) (result agent.Result, err error) {
	// If the gate refuses the step it refuses the call too, but records the attempt.
	_ = r.gate.Step()
	result, err = r.gate.Call(ctx, r.withoutToken(call))
	r.noteStop(err)
	return result, err
}

func (r *Relay) withoutToken(call agent.Call) agent.Call {
	call.Tool = r.Hide(call.Tool)
	if text := value.JSON(call.Args); r.Hide(text) != text {
		call.Args = agent.ParseArgs(r.Hide(text))
	}
	return call
}

// Step counts a step for an action that does not reach the gate as a call.
func (r *Relay) Step() { r.noteStop(r.gate.Step()) }

// noteStop closes the Stopped channel if err says that the gate has stopped the trial.
func (r *Relay) noteStop(err error) {
	if _, stopped := errors.AsType[*record.Stop](err); stopped {
		r.once.Do(func() { close(r.stopped) })
	}
}
