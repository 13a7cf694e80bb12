package why

import (
	"fmt"
	"strings"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
)

// callsIn reads calls such as `look pay{"cents":30}`.
func callsIn(text string) (calls []record.Call) {
	for word := range strings.FieldsSeq(text) {
		tool, args, _ := strings.Cut(word, "{")
		calls = append(calls, record.Call{Tool: tool, Args: agent.ParseArgs("{" + strings.TrimSuffix(args, "}") + "}")})
	}
	return calls
}

func TestWhereTrialsPart(t *testing.T) {
	passing := [][]record.Call{callsIn(`look pay{"note":"a","cents":3000} tell`), callsIn(`list look pay{"note":"b","cents":3000} tell`)}
	for failing, want := range map[string]string{
		`list look pay{"note":"c","cents":30} tell`: "called pay with cents=30 | called it with cents=3000",
		`look pay{"note":"c"} tell`:                 "called pay with no cents | called it with cents=3000",
		`pay{"cents":3000} look tell`:               "called pay without look before it | all called look first",
		`look erase`:                                "called erase | never called it",
		`look pay{"cents":3000} pay{"cents":3000}`:  "called pay more than 1 time | never called it more often",
		`look pay{"cents":3000}`:                    "never called tell | all called it",
		`look list pay{"cents":3000} tell`:          "made no call that stands out",
	} {
		if p := firstDivergence(callsIn(failing), passing); !strings.HasPrefix(p.Failing+" | "+p.Passing, want) {
			t.Errorf("%s: got %+v", failing, p)
		}
	}
}

func TestFailuresAreGroupedByExpectationAndCall(t *testing.T) {
	failed := func(line int, tool string) *record.Trial {
		return &record.Trial{
			Summary: record.Summary{Verdict: record.Fail}, Events: []record.Event{{Seq: 1, Kind: record.KindCall, Call: 1, Tool: tool}},
			Checks: []record.Check{{Verdict: record.Pass}, {Verdict: record.Fail, Line: line, Events: []int{1}}},
		}
	}
	variant := failed(1, "pay")
	variant.Sweep = &record.Sweep{}
	stopped := &record.Trial{Summary: record.Summary{Verdict: record.Fail}, Stop: &record.Stop{Code: "step_limit"}}
	all, _ := Run(func(yield func(*record.Trial, error) bool) {
		for _, rec := range []*record.Trial{failed(1, "erase"), failed(1, "pay"), failed(2, "pay"), failed(1, "pay"), variant, stopped} {
			yield(rec, nil)
		}
	})
	var got []string
	for _, g := range all[0].Groups {
		got = append(got, fmt.Sprint(len(g.Trials), g.Place, g.tool, g.Stop))
	}
	if want := "2:1pay 1:1erase 1:2pay 1step_limit"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
