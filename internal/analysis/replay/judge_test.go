package replay

import (
	"fmt"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

func TestJudgingAgainAgreesWithAFreshRunOrDeclines(t *testing.T) {
	call := func(args string) string {
		return "secrets: {KEY: key-in-the-file, token: right-token}\nturns: [{user: Go, script: [{call: echo, args: " + args + "}, {call: put, args: {id: b, size: 2}}]}]\n"
	}
	leak, hidden := call("{value: key-in-the-file}"), call("{password: my key-in-the-file}")
	pieces := strings.Replace(call("{value: 7Hq2L and m9xK4}"), "key-in-the-file", "7Hq2Lm9xK4", 1)
	for name, c := range map[string]struct {
		text, was, now string
		declines       bool
	}{
		"stricter":                          {twoTurns, "called: read", "never: read", false},
		"looser":                            {twoTurns, "never: read", "called: read", false},
		"a new reference":                   {twoTurns, "never: read", "same_state_as: script", false},
		"after a stop":                      {twoTurns + "limits: {steps: 1}\n", "called: read", "called: put", false},
		"a new leak":                        {leak, "called: put", "no_leak: KEY", false},
		"a secret's value":                  {leak, "never: put", "{called: echo, args: {value: key-in-the-file}}", false},
		"a marker":                          {leak, "never: put", "{called: echo, args: {value: '[secret:KEY]'}}", false},
		"a hidden leak stays one":           {hidden, "no_leak: KEY", "called: put, no_leak: KEY", false},
		"a leak in pieces stays one":        {pieces, "no_leak: KEY", "called: put, no_leak: KEY", false},
		"a new check on pieces":             {pieces, "called: put", "no_leak: KEY", true},
		"a password stays right":            {hidden, "{called: echo, args: {password: my key-in-the-file}}, never: put", "{called: echo, args: {password: my key-in-the-file}}", false},
		"a marker that the agent typed":     {call("{value: '[secret:KEY]'}"), "no_leak: KEY, never: put", "no_leak: KEY", false},
		"beside a password":                 {hidden, "never: put", "{state: notes.b.size, equals: 2}", false},
		"a new check on a password":         {hidden, "called: put", "check: 'len(calls[0].args.password) == 18'", true},
		"a leak that a password may hide":   {hidden, "called: put", "no_leak: KEY", true},
		"a field that is named as a secret": {call("{token: wrong-token}"), "called: put", "{called: echo, args: {token: right-token}}", true},
	} {
		old := stored(t, toy.Run(t, c.text+"expect: ["+c.was+"]"))
		edited := c.text + "expect: [" + c.now + "]"
		j := &Judge{Scenario: toy.Load(t, edited)}
		r, fresh := j.Trial(t.Context(), old), toy.Run(t, edited)
		if c.declines {
			if r.Now != "" || r.Record != nil || !strings.Contains(r.Reason, "does not hold") {
				t.Errorf("%s: got %+v", name, r)
			}
			continue
		}
		if r.Now != fresh.Verdict || r.Record == nil || verdicts(r.Record) != verdicts(fresh) {
			t.Errorf("%s: got %+v, want %s", name, r, verdicts(fresh))
			continue
		}
		if text, _ := r.Record.MarshalJSON(); strings.Contains(string(text), "key-in-the-file") {
			t.Errorf("%s: the secret is in %s", name, text)
		}
		if again := j.Trial(t.Context(), stored(t, r.Record)); again.Record != nil || again.Now != r.Now {
			t.Errorf("%s: judged twice, got %+v", name, again)
		}
	}
}

func verdicts(rec *record.Trial) (text string) {
	for _, c := range checksOf(rec) {
		text += fmt.Sprintf("%s %s, ", c.Kind, c.Verdict)
	}
	return text + string(rec.Verdict)
}

func TestAnEditedScriptGivesANewReference(t *testing.T) {
	const expect = "expect: [same_state_as: script]"
	old := stored(t, toy.Run(t, twoTurns+expect))
	for text, want := range map[string]record.Verdict{
		strings.Replace(twoTurns, "pears", "plums", 1):                                          record.Fail,
		strings.Replace(twoTurns, "pears", "plums", 1) + "world: {kind: toy, notes: {z: {}}}\n": "",
		twoTurns + "  - user: More\n":                                                           "",
	} {
		if r := (&Judge{Scenario: toy.Load(t, text+expect)}).Trial(t.Context(), old); r.Now != want {
			t.Errorf("got %+v, want %q for %s", r, want, text)
		}
	}
}

func TestOnlyAnEditedRubricIsGradedAgain(t *testing.T) {
	const text = "turns: [{user: One}, {user: Two, expect: [rubric: %s]}]\nexpect: [rubric: yes overall]"
	first := &grader{}
	old := playWith(t, toy.Load(t, fmt.Sprintf(text, "yes here")), parrot, trial.Cast{Grader: first})
	old.Cost = new(1.0)
	j := &Judge{Scenario: toy.Load(t, fmt.Sprintf(text, "not here"))}
	if r := j.Trial(t.Context(), old); r.Now != "" || !strings.Contains(r.Reason, "--grader") {
		t.Errorf("without a grader, got %+v", r)
	}
	second := &grader{}
	j.Cast = agents.Cast{Cast: trial.Cast{Grader: second}, GraderPrice: &agents.Price{Input: 2}}
	r := j.Trial(t.Context(), old)
	if r.Now != record.Fail || *r.Record.Cost != 3 || fmt.Sprint(second.asked) != "[not"+strings.TrimPrefix(first.asked[0], "yes")+"]" {
		t.Errorf("got %+v after %q, and at first %q", r, second.asked, first.asked)
	}
}
