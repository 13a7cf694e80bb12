package toy

import (
	"context"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// File is what messages call the scenario that [Load] reads.
const File = "suites/case.yaml"

// Read loads case.yaml from among files, given by name. The only environment
// variable is TOY_KEY, which holds "key-from-env".
func Read(files map[string]string) (*scenario.Scenario, error) {
	folder := fstest.MapFS{}
	for name, text := range files {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	loader := &scenario.Loader{
		Kinds: map[string]world.Kind{"toy": Define}, Suites: folder,
		Getenv: func(name string) string { return map[string]string{"TOY_KEY": "key-from-env"}[name] },
	}
	return loader.Load(context.Background(), scenario.Source{Path: "case.yaml", Suite: "toy"})
}

// Load reads a scenario that must be sound. Text that gives no `world:` gets the
// toy, and text with no `expect:` an expectation that always holds.
func Load(t testing.TB, text string) *scenario.Scenario {
	t.Helper()
	if !strings.Contains(text, "world:") {
		text += "\nworld: {kind: toy}"
	}
	if !strings.Contains(text, "expect:") {
		text += "\nexpect: [check: true]"
	}
	s, err := Read(map[string]string{"case.yaml": text})
	if err != nil {
		t.Fatalf("%v\nin the scenario:\n%s", err, text)
	}
	return s
}

// Run plays a scenario's own script.
func Run(t testing.TB, text string) *record.Trial {
	t.Helper()
	s := Load(t, text)
	return Play(t, s, agents.Scripted().For(s))
}

// Play runs one trial.
func Play(t testing.TB, s *scenario.Scenario, a agent.Agent) *record.Trial {
	t.Helper()
	// Package run is not used here, since it imports the store, whose own tests play trials.
	rec, err := trial.NewPlan(s, agents.Scripted().For(s), agents.Secrets(nil, agents.Cast{})).Run(t.Context(), a)
	if err != nil {
		t.Fatal(err)
	}
	return rec
}

// Codes returns the code of each call's result, with spaces between.
func Codes(rec *record.Trial) string {
	var codes []string
	for _, c := range record.Calls(rec.Events) {
		codes = append(codes, c.Result.Code())
	}
	return strings.Join(codes, " ")
}

// An Agent is a function that takes each turn.
type Agent func(ctx context.Context, gate agent.Gate, message agent.Message) error

// Start implements [agent.Agent].
func (a Agent) Start(_ context.Context, _ agent.Brief, gate agent.Gate) (agent.Session, error) {
	return session{a, gate}, nil
}

type session struct {
	turn Agent
	gate agent.Gate
}

func (s session) Turn(ctx context.Context, message agent.Message) error {
	return s.turn(ctx, s.gate, message)
}

func (session) Close() error { return nil }

// Call attempts a call whose arguments are given as a model would send them.
func Call(ctx context.Context, gate agent.Gate, tool, args string) (agent.Result, error) {
	return gate.Call(ctx, agent.Call{Tool: tool, Args: agent.ParseArgs(args)})
}
