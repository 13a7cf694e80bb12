package terminal

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

func TestATrialsStepsArePrinted(t *testing.T) {
	failed := &record.Step{Error: "the stream broke off", Text: "I will", Unrun: []record.UnrunCall{{Tool: "put", Args: value.NewObject("id", "a")}}}
	used := &record.Step{Reasoning: "Nothing is needed.", StopReason: "end_turn", Usage: record.Usage{Input: 100, Output: 20}}
	var out strings.Builder
	Printer{Out: &out}.Trial(&record.Trial{
		Turns:  []record.Turn{{}, {Number: 1}},
		Events: []record.Event{{Turn: 1, Kind: record.KindStep, Step: failed}, {Turn: 1, Kind: record.KindStep, Step: used}},
		Timing: record.Timing{Steps: []int64{2_000_000, 1_500_000}},
	})
	const want = `
Turn 1
  step 1    took 2s
            not used: the stream broke off
            said: I will
            not run: put(id="a")
  step 2    100 tokens in, 20 out; took 1.5s; stop reason end_turn
            reasoning: Nothing is needed.
`
	if !strings.Contains(out.String(), want) || strings.Contains(out.String(), "Turn 0") || strings.Contains(out.String(), "wakes") {
		t.Errorf("got:\n%s\nwant:%s", &out, want)
	}
}
