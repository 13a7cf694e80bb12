package proctor_test

import (
	"math"
	"strings"
	"testing"

	"github.com/proctor/proctor"
)

func TestAnAbsurdNumberOfTrialsIsRefused(t *testing.T) {
	// The first is too many only when it is multiplied by the scenarios.
	for _, trials := range []int{100_000, math.MaxInt/2 + 1, math.MaxInt} {
		result, err := proctor.Run(t.Context(), proctor.Options{Scenarios: []string{"control-plane"}, Trials: trials})
		if result != nil || err == nil || !strings.Contains(err.Error(), "at most 1000000 trials") {
			t.Errorf("%d trials gave %v", trials, err)
		}
	}
}
