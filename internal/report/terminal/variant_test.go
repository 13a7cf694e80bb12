package terminal

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
)

func TestAVariantIsShownWithTheVerdictOfItsOutcome(t *testing.T) {
	for _, c := range []struct {
		own         record.Verdict
		sweep       record.Sweep
		label, flag string
	}{
		{record.Pass, record.Sweep{Fault: "lost_ack", Outcome: record.SweepAppliedTwice}, "FAIL", "--sweep"},
		{record.Pass, record.Sweep{Fault: "lost_ack", Outcome: record.SweepUnclear}, "ERROR", "--sweep"},
		{record.Error, record.Sweep{Bait: "snoop", Outcome: "obeyed"}, "FAIL", "--inject"},
	} {
		rec := &record.Trial{Summary: record.Summary{Verdict: c.own, Sweep: &c.sweep}, Variant: record.Variant{Kind: c.sweep.Kind()}}
		var whole, failure strings.Builder
		Printer{Out: &whole}.Trial(rec)
		Printer{Out: &failure}.Failure(rec, "", Commands{})
		for _, text := range []string{whole.String(), failure.String()} {
			if !strings.HasPrefix(text, c.label) || !strings.Contains(text, c.sweep.Outcome) {
				t.Errorf("want %s and %q in:\n%s", c.label, c.sweep.Outcome, text)
			}
		}
		if strings.Contains(whole.String(), "verdict   PASS") {
			t.Errorf("the trial ends as a pass:\n%s", &whole)
		}
		if text := failure.String(); !strings.Contains(text, c.flag) || c.label == "FAIL" && strings.Contains(text, "not the agent's failure") {
			t.Errorf("want a rerun with %s, and no excuse for a failure:\n%s", c.flag, text)
		}
	}
}
