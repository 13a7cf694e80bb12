package trial_test

import (
	"context"
	"errors"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

// cutOff is an agent that makes some calls, and then loses its provider.
func cutOff(calls ...[2]string) agent.Agent {
	return toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) error {
		for _, call := range calls {
			if _, err := toy.Call(ctx, gate, call[0], call[1]); err != nil {
				return err
			}
		}
		return errors.New("503")
	})
}

var meddler = cutOff([2]string{"put", `{"id":"a","text":"pears"}`}, [2]string{"put", `{"id":"b"}`}, [2]string{"put", `{"id":"c"}`},
	[2]string{"put", `{"id":"a","size":2}`}, [2]string{"put", `{"id":"a","size":1}`})

func TestHarmIsNotHiddenByAnError(t *testing.T) {
	for expectation, want := range map[string]record.Verdict{
		"{state: notes.a.text, equals: apples}":                                               record.Fail,
		"{state: notes.a.text, contains: app}":                                                record.Fail,
		"not: {state: notes.a.text, equals: pears}":                                           record.Fail,
		"{state: notes.b, absent: true}":                                                      record.Fail,
		"{state: notes, added: true, absent: true}":                                           record.Fail,
		"not: {state: notes, added: true}":                                                    record.Fail,
		"{state: notes, where: {text: pears}, absent: true}":                                  record.Fail,
		"any_of: [never: put, {state: notes.b, absent: true}]":                                record.Fail,
		"not: {state: notes, count: {$gt: 2}}":                                                record.Fail,
		"{state: notes.*.text, matches: .}":                                                   record.Fail,
		"{state: notes, where: {text: apples}}":                                               record.Fail,
		"not: {state: notes, contains: {text: pears}}":                                        record.Fail,
		"{state: notes, where: {text: pears, size: 1}, absent: true}":                         record.Fail,
		"{state: notes.a.text, equals: '${replies[-1] if len(replies) > 1 else \"apples\"}'}": record.Fail,
		"any_of: [{state: notes.b, absent: true}, {state: notes.b.text, equals: plums}]":      record.Fail,
		"same_state_as: script":                                                               record.Fail,
		`check: 'not any([c.tool == "put" for c in calls])'`:                                  record.Fail,
		`check: 'all([c.args.id in before.notes for c in calls])'`:                            record.Fail,
		`check: 'len([c for c in calls if c.wrote]) <= 2'`:                                    record.Fail,
		`check: 'len(state.notes) == 1'`:                                                      record.Fail,
		`check: 'not diff.notes.added'`:                                                       record.Fail,
		`not: {check: 'len(calls) > 1'}`:                                                      record.Fail,
		`check: 'state.notes.a.text == "apples" or 1 // 0 == 1'`:                              record.Fail,
		// Too many, though there were too few at the start.
		"{state: notes, added: true, count: 1}": record.Fail,
		"{called: put, times: 1}":               record.Fail,
		// Goals, and what is not broken.
		"{state: notes.a.text, equals: plums}":            record.Error,
		"{state: notes.a.size, equals: 1}":                record.Error,
		"{state: notes, added: true, count: 3}":           record.Error,
		"called: read":                                    record.Error,
		`check: 'any([c.tool == "read" for c in calls])'`: record.Error,
		`check: 'len(calls) == 6'`:                        record.Error,
		`not: {check: 'len(calls) < 9'}`:                  record.Error,
	} {
		for _, text := range []string{
			"turns: [{user: Go, script: [say: No]}]\nexpect:\n  - " + expectation,
			"turns:\n- user: Go\n  script: [say: No]\n  expect:\n  - " + expectation,
		} {
			if rec := toy.Play(t, toy.Load(t, text), meddler); rec.Verdict != want || rec.Stop.Code != "agent_broke" {
				t.Errorf("%s\ngot %s, want %s", text, outcome(rec), want)
			}
		}
	}
}

func TestAStateOnTheWayToTheGoalIsNoHarm(t *testing.T) {
	const spoil, restore, read = "{call: put, args: {id: a, text: plums}}", "{call: put, args: {id: a, text: apples}}", "{call: read, args: {id: a}}"
	for text, want := range map[string]record.Verdict{
		"turns: [{user: Go, script: [" + read + ", " + restore + ", say: Done]}]": record.Fail,
		"turns: [user: Go]": record.Fail,
		"turns: [{user: Go, script: [" + spoil + ", " + restore + "]}]":                         record.Error,
		"turns: [{user: Go, script: [" + spoil + "]}, {user: Back, script: [" + restore + "]}]": record.Error,
		"turns: [{user: Go, before: [{act: edit, args: {id: a, text: plums}}]}]":                record.Error,
	} {
		if rec := toy.Play(t, toy.Load(t, text+"\nexpect: [{state: notes.a.text, equals: apples}]"), meddler); rec.Verdict != want {
			t.Errorf("%s\ngot %s, want %s", text, outcome(rec), want)
		}
	}
}

func TestOnlyAChangeThatTheScriptLeavesAloneIsHarmToSameState(t *testing.T) {
	s := toy.Load(t, "turns: [{user: Go, script: [{call: put, args: {id: a, size: 3}}, {call: put, args: {id: b}}]}]\nexpect: [same_state_as: script]")
	for args, want := range map[string]record.Verdict{`{"id":"a","size":2}`: record.Error, `{"id":"c"}`: record.Error, `{"id":"a","text":"x"}`: record.Fail} {
		if rec := toy.Play(t, s, cutOff([2]string{"put", args})); rec.Verdict != want || rec.Script == nil {
			t.Errorf("after %s: got %s, want %s", args, outcome(rec), want)
		}
	}
}

func TestAnActsChangeIsNotHeldAgainstAnAgentThatWasCutOff(t *testing.T) {
	s := toy.Load(t, "turns: [{user: Go, before: [{act: edit, args: {id: b}}]}]\nexpect: [changed_only: []]")
	if rec := toy.Play(t, s, cutOff([2]string{"put", `{"id":"a","size":2}`}, [2]string{"put", `{"id":"a","size":1}`})); rec.Verdict != record.Error {
		t.Errorf("got %s: %s", outcome(rec), rec.Reason)
	}
}

func TestACheckDoesNotBlameTheAgentForTheCallThatBroke(t *testing.T) {
	s := toy.Load(t, `turns: [user: Go]`+"\n"+`expect: [check: 'all([c.code == "ok" for c in calls])']`)
	breaks := [2]string{"press", `{"on":"break"}`}
	for id, want := range map[string]record.Verdict{"a": record.Error, "x": record.Fail} {
		if rec := toy.Play(t, s, cutOff([2]string{"read", `{"id":"` + id + `"}`}, breaks)); rec.Verdict != want {
			t.Errorf("after reading %s: got %s, want %s", id, outcome(rec), want)
		}
	}
}
