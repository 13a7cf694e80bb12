package replay

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
)

func TestACallThatWasNotRunIsNotRunInAReplay(t *testing.T) {
	const text = "turns: [user: Go.]\nexpect: [never: put]"
	for _, ending := range []error{errors.New("blocked"), &record.Stop{Verdict: record.Fail, Code: "malformed_reply", Message: "Malformed."}} {
		blocked := toy.Agent(func(_ context.Context, g agent.Gate, _ agent.Message) error {
			g.(gate.Withholder).Withhold(agent.Call{Tool: "put", Args: value.NewObject("id", "z")})
			return ending
		})
		if got := replayed(t, text, playWith(t, toy.Load(t, text), blocked, trial.Cast{})); strings.TrimSpace(got) != "same fail>fail" {
			t.Errorf("after %v, the replay gives %q", ending, got)
		}
	}
}
