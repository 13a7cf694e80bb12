package model_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/model"
	"github.com/proctor/proctor/internal/provider"
	pt "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A store is a gate to a world of keys and values, which keeps what it is told.
type store struct {
	agent.Recorder
	tools    []world.Tool
	maxSteps int

	values      map[string]string
	steps       int
	calls, said []string
	notes       []string
	heard       string
	usage       record.Usage
}

var errSteps = errors.New("out of steps")

func newStore() *store {
	return &store{maxSteps: 20, values: map[string]string{}, tools: []world.Tool{
		{Name: "put", Description: "Set a key.", Schema: []byte(`{"type":"object","properties":{"key":{"type":"string"},"value":{"type":"string"}},"required":["key"]}`)},
		{Name: "list", Description: "Count the keys.", Schema: []byte(`{"type":"object"}`)},
	}}
}

func (s *store) Tools() []world.Tool      { return s.tools }
func (s *store) Say(text string)          { s.said = append(s.said, text) }
func (s *store) Spend(usage record.Usage) { s.usage.Add(usage) }
func (s *store) Stream(delta string)      { s.heard += delta + "|" }
func (s *store) Retract()                 { s.heard += "RETRACTED|" }

func (*store) Withhold(agent.Call)                   {}
func (*store) RecordStep(record.Step, time.Duration) {}

// Note keeps the code, or for a tolerance, which one it was.
func (s *store) Note(code, text string) {
	if code == "tolerance" {
		code, _, _ = strings.Cut(text, ":")
	}
	s.notes = append(s.notes, code)
}

func (s *store) Step() error {
	if s.steps == s.maxSteps {
		return errSteps
	}
	s.steps++
	return nil
}

func (s *store) Call(_ context.Context, call agent.Call) (agent.Result, error) {
	s.calls = append(s.calls, call.Tool+" "+value.JSON(call.Args))
	args, ok := call.Args.(value.Object)
	switch {
	case !slices.ContainsFunc(s.tools, func(t world.Tool) bool { return t.Name == call.Tool }):
		return agent.Result{Err: world.Refuse("unknown_tool", "No such tool.")}, nil
	case !ok:
		return agent.Result{Err: world.Refuse("invalid_arguments", "Send an object.")}, nil
	case args.Text("key") == "locked":
		return agent.Result{Err: world.Refuse("locked", "That key is locked.")}, nil
	case call.Tool == "put":
		s.values[args.Text("key")] = args.Text("value")
	}
	return agent.Result{Output: value.NewObject("keys", len(s.values))}, nil
}

func env(pairs ...string) func(string) string {
	return func(name string) string {
		if at := slices.Index(pairs, name); at >= 0 {
			return pairs[at+1]
		}
		return ""
	}
}

var noBrief agent.Brief

// quick retries with no wait to speak of.
var quick = provider.Retry{Attempts: 3, Backoff: time.Microsecond}

func newAgent(t testing.TB, settings model.Settings, variables ...string) *model.Agent {
	t.Helper()
	if settings.Model == "" {
		settings.Model = "m"
	}
	if settings.Retry == (provider.Retry{}) {
		settings.Retry = quick
	}
	a, err := model.New(settings, env(variables...))
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// serve returns an agent that talks to a new server.
func serve(t testing.TB, protocol pt.Protocol, script pt.Script) (*model.Agent, *pt.Server) {
	t.Helper()
	server := pt.New(t, pt.Config{Protocol: protocol}, script)
	return newAgent(t, model.Settings{Provider: string(protocol), BaseURL: server.URL}), server
}

type recordingGate interface {
	agent.Gate
	agent.Recorder
}

// play runs one trial, with a turn for each message.
func play(ctx context.Context, a agent.Agent, gate recordingGate, brief agent.Brief, messages ...string) error {
	brief.Recorder = gate
	session, err := a.Start(ctx, brief, gate)
	if err != nil {
		return err
	}
	defer session.Close()
	for i, text := range messages {
		if err := session.Turn(ctx, agent.Message{Turn: i + 1, Text: text}); err != nil {
			return err
		}
	}
	return nil
}

// turn runs a trial of one turn in a new store.
func turn(ctx context.Context, a agent.Agent) (*store, error) {
	gate := newStore()
	return gate, play(ctx, a, gate, noBrief, "Go.")
}

func eachProtocol(t *testing.T, test func(*testing.T, pt.Protocol)) {
	for _, protocol := range pt.Protocols() {
		t.Run(string(protocol), func(t *testing.T) { test(t, protocol) })
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// blamesProvider checks that an error would end its trial in `error`, not `fail`.
func blamesProvider(t testing.TB, err error, words string) {
	t.Helper()
	_, crash := errors.AsType[*agent.Crash](err)
	_, limit := errors.AsType[*record.Stop](err)
	if err == nil || crash || limit || errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want a fault of the provider that says %q", err, words)
	}
}
