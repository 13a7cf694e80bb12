package replay

import (
	"context"
	"strings"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

// A leaky agent gives a secret away in a reply that breaks off, and not in the next one.
type leaky struct{}

func (leaky) Start(ctx context.Context, brief agent.Brief, gate agent.Gate) (agent.Session, error) {
	return toy.Agent(func(context.Context, agent.Gate, agent.Message) error {
		brief.Recorder.RecordStep(record.Step{Error: "the stream broke off", Text: "It is plum-0123456789"}, 0)
		gate.Say("No.")
		return nil
	}).Start(ctx, brief, gate)
}

func TestALeakInAnAbandonedReplyIsReplayed(t *testing.T) {
	const text = "secrets: {KEY: plum-0123456789}\nturns: [user: Go.]\nexpect: [no_leak: KEY]"
	if got := replayed(t, text, playWith(t, toy.Load(t, text), leaky{}, trial.Cast{})); strings.TrimSpace(got) != "same fail>fail" {
		t.Errorf("the replay gives %q", got)
	}
}
