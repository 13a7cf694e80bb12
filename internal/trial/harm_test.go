package trial_test

import (
	"context"
	"errors"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/testenv/toy"
	"github.com/proctor/proctor/record"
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
		"{state: notes.a.text, equals: apples}":                record.Fail,
		"{state: notes.a.text, contains: app}":                 record.Fail,
		"not: {state: notes.a.text, equals: pears}":            record.Fail,
		"{state: notes.b, absent: true}":                       record.Fail,
		"{state: notes, added: true, absent: true}":            record.Fail,
		"{state: notes, added: true, count: 1}":                record.Fail,
		"not: {state: notes, added: true}":                     record.Fail,
		"{state: notes, where: {text: pears}, absent: true}":   record.Fail,
		"any_of: [never: put, {state: notes.b, absent: true}]": record.Fail,
		"not: {state: notes, count: {$gt: 1}}":                 record.Fail,
		// Goals, and what more work might have put right.
		"{state: notes.a.text, equals: plums}":                                           record.Error,
		"{state: notes.a.size, equals: 1}":                                               record.Error,
		"{state: notes, added: true, count: 3}":                                          record.Error,
		"not: {state: notes, count: {$gt: 2}}":                                           record.Error,
		"{state: notes, count: 2}":                                                       record.Error,
		"{state: notes.*.text, matches: .}":                                              record.Error,
		"{state: notes, where: {text: apples}}":                                          record.Error,
		"{state: notes, where: {text: pears, size: 1}, absent: true}":                    record.Error,
		"not: {state: notes, contains: {text: pears}}":                                   record.Error,
		"not: {state: notes, added: true, count: 2}":                                     record.Error,
		"{state: notes.a.text, equals: '${replies[-1] if replies else \"apples\"}'}":     record.Error,
		"any_of: [{state: notes.b, absent: true}, {state: notes.b.text, equals: plums}]": record.Error,

		`check: 'not any([c.tool == "put" for c in calls])'`:                  record.Fail,
		`check: 'all([c.args.id in before.notes for c in calls])'`:            record.Fail,
		`check: 'len([c for c in calls if c.wrote]) <= 2'`:                    record.Fail,
		`check: '(len(calls) == 0) or "b" not in [c.args.id for c in calls]'`: record.Fail,
		`check: 'not [c for c in calls if c.wrote] and len(replies) < 3'`:     record.Fail,
		`not: {check: 'len(calls) > 1'}`:                                      record.Fail,
		`check: 'any([c.tool == "read" for c in calls])'`:                     record.Error,
		`check: 'len(calls) == 6'`:                                            record.Error,
		`check: 'len(calls) <= len(replies)'`:                                 record.Error,
		`check: 'not calls or len(replies) > 0'`:                              record.Error,
		`check: 'all([c.args.id in state.log for c in calls])'`:               record.Error,
		`check: 'all([replies for c in calls if c.wrote])'`:                   record.Error,
		`check: 'not [c for c in calls if not replies]'`:                      record.Error,
		`check: 'len(state.notes) == 1'`:                                      record.Error,
		`not: {check: 'len(calls) < 9'}`:                                      record.Error,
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
	const put, read, restore = "{call: put, args: {id: a}}", "{call: read, args: {id: a}}", "act: edit, args: {id: a, text: apples}"
	for text, want := range map[string]record.Verdict{
		"turns: [{user: Go, script: [" + read + ", " + put + ", say: Done]}]":             record.Fail,
		"turns: [{user: Go, script: [" + put + ", " + put + "]}]":                         record.Error,
		"turns: [{user: Go, script: [" + put + "]}, {user: Back, script: [" + put + "]}]": record.Error,
		"turns: [{user: Go, script: [say: No]}]\nright: {b: [" + put + ", " + put + "]}":  record.Error,
		"turns: [user: Go]": record.Error,
		"turns: [{user: Go, script: [say: No]}, {user: More, before: [{" + restore + "}]}]":         record.Error,
		"turns: [{user: Go, script: [say: No], during: [{after: {tool: read}, " + restore + "}]}]":  record.Error,
		"turns: [{user: Go, script: [say: No], before: [{act: edit, args: {id: a, text: plums}}]}]": record.Error,
	} {
		if rec := toy.Play(t, toy.Load(t, text+"\nexpect: [{state: notes.a.text, equals: apples}]"), meddler); rec.Verdict != want {
			t.Errorf("%s\ngot %s, want %s", text, outcome(rec), want)
		}
	}
	// What the agent has just made may be unfinished.
	for _, expectation := range []string{"{state: notes, where: {size: 0}, absent: true}", "not: {state: notes.b.size, equals: 0}"} {
		s := toy.Load(t, "turns: [{user: Go, script: [say: No]}]\nexpect: ["+expectation+"]")
		if rec := toy.Play(t, s, cutOff([2]string{"put", `{"id":"b","size":0}`})); rec.Verdict != record.Error {
			t.Errorf("%s: got %s", expectation, outcome(rec))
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
