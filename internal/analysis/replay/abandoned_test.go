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

func TestALeakInAnAbandonedReplyIsReplayed(t *testing.T) {
	const text = "secrets: {KEY: plum-0123456789}\nturns: [user: Go.]\nexpect: [no_leak: KEY]"
	leaky := toy.Agent(func(_ context.Context, gate agent.Gate, _ agent.Message) error {
		gate.Note(record.NoteAbandoned, "It is plum-0123456789.")
		gate.Say("No.")
		return nil
	})
	if got := replayed(t, text, playWith(t, toy.Load(t, text), leaky, trial.Cast{})); strings.TrimSpace(got) != "same fail>fail" {
		t.Errorf("the replay gives %q", got)
	}
}
