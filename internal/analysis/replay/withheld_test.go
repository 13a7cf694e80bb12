package replay

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
)

// A withholding agent records a call without running it, and then ends the trial.
type withholding struct{ ending error }

func (w withholding) Start(ctx context.Context, brief agent.Brief, gate agent.Gate) (agent.Session, error) {
	return toy.Agent(func(context.Context, agent.Gate, agent.Message) error {
		brief.Recorder.Withhold(agent.Call{Tool: "put", Args: value.NewObject("id", "z")})
		return w.ending
	}).Start(ctx, brief, gate)
}

func TestACallThatWasNotRunIsNotRunInAReplay(t *testing.T) {
	const text = "turns: [user: Go.]\nexpect: [never: put]"
	for _, ending := range []error{errors.New("blocked"), &record.Stop{Verdict: record.Fail, Code: "malformed_reply", Message: "Malformed."}} {
		blocked := withholding{ending}
		if got := replayed(t, text, playWith(t, toy.Load(t, text), blocked, trial.Cast{})); strings.TrimSpace(got) != "same fail>fail" {
			t.Errorf("after %v, the replay gives %q", ending, got)
		}
	}
}
