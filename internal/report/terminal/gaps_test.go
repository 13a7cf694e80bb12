package terminal

import (
	"slices"
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
)

func TestASweepIsEmptyOnlyIfItReachedNoFault(t *testing.T) {
	var g Gaps
	for _, name := range []string{"missed", "met"} {
		g.Add(record.Summary{Scenario: name, Verdict: record.Fail, NotSwept: record.NoPassingTrial})
		g.Add(record.Summary{Scenario: name, Verdict: record.Pass})
		g.Add(record.Summary{Scenario: name, Sweep: &record.Sweep{Outcome: record.SweepNotReached}})
	}
	g.Add(record.Summary{Scenario: "met", Sweep: &record.Sweep{Outcome: record.SweepRecovered}})
	if got := g.Unswept(); !slices.Equal(got, []Unswept{{Scenario: "missed", Reason: "no fault reached"}}) {
		t.Errorf("got %v", got)
	}
}

func TestAFailureShowsACheckThatCannotBeEvaluated(t *testing.T) {
	var out strings.Builder
	check := record.Check{Kind: "state", File: "a.yaml", Line: 7, Verdict: record.Error, Want: "no order is late", Got: "cannot be evaluated: no order has the field lat"}
	Printer{Out: &out}.Explain(&record.Trial{Summary: record.Summary{Verdict: record.Error}, Checks: []record.Check{check}}, "")
	if text := out.String(); !strings.Contains(text, "a.yaml:7: state") || !strings.Contains(text, check.Got) {
		t.Errorf("got %s", text)
	}
}
