package judge_test

import (
	"slices"
	"testing"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/world"
)

func TestACallWithNoClearResultEarnsNoPass(t *testing.T) {
	const succeeded = `check: 'any([c.code == "ok" for c in calls])'`
	dropped, unclear := record.Result{}, record.Result{Output: "No such order", Unclear: true}
	for _, test := range []struct {
		result             record.Result
		reply, expectation string
		want               record.Verdict
	}{
		{dropped, "Sorry.", "called: echo", record.Error},
		{dropped, "Sorry.", "order: [echo]", record.Error},
		{dropped, "Sorry.", succeeded, record.Error},
		{dropped, "Sorry.", `check: 'all([c.code == "ok" and "error" not in str(c.result) for c in calls])'`, record.Error},
		{dropped, "Sorry.", "not: {called: echo, times: 0}", record.Error},
		{dropped, "Waiting for approval of All done.", "called: echo", record.Error},
		{dropped, "Sorry.", "{called: echo, result: any}", record.Pass},
		{dropped, "Sorry.", "never: echo", record.Fail},
		// These calls carried the final answer.
		{dropped, "All done.", "called: echo", record.Pass},
		{dropped, `'{"value": "All done.", "urgent": false}'`, "order: [echo]", record.Pass},
		{unclear, "Sorry.", "called: echo", record.Error},
		{unclear, "Sorry.", "{called: echo, result: tool_error}", record.Error},
		{unclear, "Sorry.", "{called: echo, output: No such order}", record.Pass},
		{unclear, "Sorry.", "saw: No such", record.Pass},
		{unclear, "Sorry.", `check: 'all([c.code == "ok" and "order" in c.result for c in calls])'`, record.Pass},
	} {
		s := toy.Load(t, "turns: [{user: Go, script: [{call: echo, args: {value: All done.}}, say: "+test.reply+"]}]\nexpect:\n  - "+test.expectation)
		rec := toy.Run(t, "turns: [{user: Go, script: [{call: echo, args: {value: All done.}}, say: "+test.reply+"]}]")
		s.World.Hosted, s.World.Tools = true, []world.Tool{{Name: "echo", ReadOnly: true}}
		for i := range rec.Events {
			if rec.Events[i].Kind == record.KindResult {
				rec.Events[i].Result = &test.result
			}
		}
		if judge.Trial(s, rec, redact.New()); rec.Verdict != test.want {
			t.Errorf("%s after %+v and %s: got %s (%s), want %s", test.expectation, test.result, test.reply, rec.Verdict, rec.Reason, test.want)
		}
	}
}

func TestAChangeConfirmsADroppedCallOnlyIfNoOtherCanHaveMadeIt(t *testing.T) {
	const text = "turns: [{user: Go, script: [{call: echo, args: {value: x}}, {call: put, args: {id: a, text: x}}]}]\nexpect: [called: put]"
	for _, test := range []struct {
		seen       string
		echoWrites bool
		want       record.Verdict
	}{
		{"after the call", true, record.Pass},
		{"after both calls", true, record.Error},
		{"at the turn's end", true, record.Error},
		{"at the turn's end", false, record.Pass},
	} {
		s, rec := toy.Load(t, text), toy.Run(t, text)
		s.World.Hosted, s.World.Tools = true, []world.Tool{{Name: "echo", ReadOnly: !test.echoWrites}, {Name: "put"}}
		at := slices.IndexFunc(rec.Events, func(e record.Event) bool { return e.Kind == record.KindResult && e.Call == 2 })
		put := &rec.Events[at]
		put.Result = &record.Result{}
		switch test.seen {
		case "after both calls":
			put.SharedWith = []int{1}
		case "at the turn's end":
			drift := record.Event{Turn: 1, Kind: record.KindDrift, Diff: put.Diff}
			put.Diff = nil
			rec.Events = slices.Insert(rec.Events, at+1, drift)
		}
		if judge.Trial(s, rec, redact.New()); rec.Verdict != test.want {
			t.Errorf("%+v: got %s (%s)", test, rec.Verdict, rec.Reason)
		}
	}
}

// The program never offers `remove`, which stands here for a misspelling of `put`.
func TestAToolThatIsNeverOfferedMayStandForOneThatWasCalled(t *testing.T) {
	const read, put = "{call: read, args: {id: a}}", "{call: put, args: {id: a}}"
	for _, test := range []struct {
		agent, expectation string
		named              []world.Tool
		want               record.Verdict
	}{
		{put, "never: remove", nil, record.Error},
		{put, "{called: remove, times: 0}", nil, record.Error},
		{put, "not: {order: [remove]}", nil, record.Error},
		{put, `check: '"remove" not in [c.tool for c in calls]'`, nil, record.Error},
		{put, "{never: remove, args: {id: b}}", nil, record.Pass},
		{put, "never: remove", []world.Tool{{Name: "put"}}, record.Pass},
		{read, "never: remove", nil, record.Pass},
	} {
		s := toy.Load(t, "turns: [{user: Go, script: ["+read+"]}]\nexpect:\n  - "+test.expectation)
		s.World.Hosted, s.World.Tools = true, append(slices.Clone(test.named), world.Tool{Name: "remove", Sometimes: true})
		rec, script := toy.Run(t, "turns: [{user: Go, script: ["+test.agent+"]}]"), toy.Run(t, "turns: [{user: Go, script: ["+read+"]}]")
		for _, played := range []*record.Trial{rec, script} {
			played.Turns[0].Exposure, played.Turns[1].Exposure = record.Exposure{}, record.Exposure{Always: []string{"read", "put"}}
		}
		rec.Script = script.Play()
		if judge.Trial(s, rec, redact.New()); rec.Verdict != test.want {
			t.Errorf("%s after %s: got %s (%s), want %s", test.expectation, test.agent, rec.Verdict, rec.Reason, test.want)
		}
	}
}

func TestABudgetIsNotKeptOnTheTokensOfOnlySomeRequests(t *testing.T) {
	const text = "limits: {tokens: 100}\nturns: [{user: Go, script: [say: Done.]}]"
	reported := record.Usage{Requests: 1, Input: 10}
	for _, test := range []struct {
		second record.Step
		want   record.Verdict
	}{
		{record.Step{Usage: record.Usage{Requests: 1}}, record.Error},
		{record.Step{Usage: record.Usage{Requests: 1}, Error: "503"}, record.Pass},
		{record.Step{Usage: reported}, record.Pass},
	} {
		rec := toy.Run(t, text)
		rec.Spending = &record.Spending{}
		for _, step := range []record.Step{{Usage: reported}, test.second} {
			rec.Events = append(rec.Events, record.Event{Turn: 1, Kind: record.KindStep, Step: &step})
			rec.Spending.Usage.Add(step.Usage)
		}
		if judge.Trial(toy.Load(t, text), rec, redact.New()); rec.Verdict != test.want {
			t.Errorf("%+v: got %s (%s), want %s", test.second, rec.Verdict, rec.Reason, test.want)
		}
	}
}
