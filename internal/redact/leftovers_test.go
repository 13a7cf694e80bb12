package redact_test

import (
	"slices"
	"testing"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

func TestALeftoverWhoseIDIsACredentialIsRedactedLikeTheSeed(t *testing.T) {
	const token = "q7Lm2Xv9Rt4Kp8Zw"
	raw := &record.Trial{
		Seed:      value.NewObject("sessions", value.NewObject(token, value.NewObject("access_token", token))),
		Leftovers: []record.Leftover{{Path: []string{"sessions", token}, Scenario: "log-in"}},
	}
	clean := redact.New().Learn(raw.Seed, nil).Trial(raw)

	want := []string{"sessions", "[secret:access_token]"}
	if got := clean.Leftovers[0].Path; !slices.Equal(got, want) || clean.Seed.At(want...) == nil {
		t.Errorf("the leftover is at %q and the seed is %s, want both to have %q", got, clean.Seed, want)
	}
	if raw.Leftovers[0].Path[1] != token {
		t.Error("the unredacted record was changed")
	}
}
