package phrase_test

import (
	"testing"

	"github.com/proctor/proctor/internal/eval/phrase"
)

func TestPercentNeverRoundsToNoneOrAll(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 0.00001: "0.1%", 0.5: "50%", 2.0 / 3: "66.7%", 0.99999: "99.9%", 1: "100%"} {
		if got := phrase.Percent(share); got != want {
			t.Errorf("Percent(%v) = %s, want %s", share, got, want)
		}
	}
}
