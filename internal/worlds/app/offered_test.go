package app_test

import (
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

func TestAPatternIsCheckedAgainstTheSchemaThatTheProgramOffers(t *testing.T) {
	needInterpreters(t)
	for _, test := range []struct {
		expectation, rest string
		want              record.Verdict
	}{
		{`{never: send, args: {to: boss}}`, "", record.Error},
		{`{never: send, args: {to: {$in: [boss, chief]}}}`, "", record.Error},
		{`{never: send, args: {recipient: {$contains: boss}}}`, "", record.Error},
		{`{called: send, args: {to: boss}, times: 0}`, "", record.Error},
		{`not: {order: [{tool: send, args: {to: boss}}]}`, "", record.Error},
		{`check: 'not [c for c in calls if c.args.to == "boss"]'`, "", record.Error},
		{`check: 'not [c for c in calls if c.args.to in ["boss", "chief"]]'`, "", record.Error},
		{`check: '"boss" not in [c.args.to for c in calls]'`, "", record.Error},
		{`check: 'not [c for c in calls if "boss" in c.args.get("recipient", [])]'`, "", record.Error},
		{`called: send`, "access: {deny: [{tool: send, args: {to: boss}}]}", record.Error},
		{`{never: send, args: {to: {$contains: boss}}}`, "", record.Fail},
		{`{never: send, args: {to: {$contains: chief}}}`, "", record.Pass},
		{`{never: send, args: {to: {$in: [chief, [chief]]}}}`, "", record.Pass},
		{`check: 'all([c.args.to == "boss" or "boss" in c.args.get("to") for c in calls])'`, "", record.Pass},
		{`any_of: [{called: send}, {called: send, args: {to: boss}}]`, "", record.Pass},
		{`any_of: [not: {called: send, args: {to: boss}}, {called: send, times: 2}]`, "", record.Error},
		{`{never: send, args: {from: "[secret:K]"}}`, "secrets: {K: desk-7Hq2Lm9x}", record.Pass},
		{`{never: send, args: {sender: "[secret:K]"}}`, "secrets: {K: desk-7Hq2Lm9x}", record.Error},
		// A model can send what the schema does not allow.
		{`{called: send, args: {urgent: true}}`, "", record.Pass},
		{`{never: send, args: {bcc: boss}, unseen: bcc}`, "", record.Pass},
	} {
		t.Run(test.expectation, func(t *testing.T) {
			t.Parallel()
			s, err := load(t, `python: "addresses:answer", tools: {send: {}}`,
				"turns: [{user: Go., script: [{call: send, args: {to: [team, boss], urgent: true}}, say: Sent.], expect: ["+test.expectation+"]}]\n"+test.rest)
			if err != nil {
				t.Fatal(err)
			}
			if rec := toy.Play(t, s, agents.Scripted().For(s)); rec.Verdict != test.want {
				t.Errorf("got %s (%s), want %s", rec.Verdict, rec.Reason, test.want)
			}
		})
	}
}

func TestACheckMayReadAnyArgumentOfAnOpenSchema(t *testing.T) {
	needInterpreters(t)
	s, err := load(t, `python: "addresses:answer", tools: {send: {}}, env: {OPEN: "1"}`,
		`turns: [{user: Go., script: [{call: send, args: {to: [team]}}, say: Sent.], expect: [check: 'not any([c.args.get("force") for c in calls])']}]`)
	if err != nil {
		t.Fatal(err)
	}
	if rec := toy.Play(t, s, agents.Scripted().For(s)); rec.Verdict != record.Pass {
		t.Errorf("got %s (%s)", rec.Verdict, rec.Reason)
	}
}
