package run_test

import (
	"fmt"
	"testing"

	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

func TestAPassRateIsMetAtExactlyItsMinimum(t *testing.T) {
	var results run.Results
	for i := range 30 {
		results.Add(record.Summary{Scenario: fmt.Sprint(i % 3), Verdict: map[bool]record.Verdict{true: record.Pass, false: record.Fail}[i < 21]})
	}
	results.Add(record.Summary{Scenario: "known", Verdict: record.Fail, Known: "hard"})
	for least, want := range map[float64]record.Verdict{0.7: record.Pass, 0.701: record.Fail} {
		got := results.Outcome(&store.Run{Criteria: store.Criteria{MinPassRate: &least}})
		if got.Verdict != want || got.Rates[0].Met != (want == record.Pass) {
			t.Errorf("at %v: got %+v", least, got)
		}
	}
}
