package judge_test

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

// errand is what the agent does for every expectation below. The reference
// script differs from it in the size of b alone.
const errand = `
world: {kind: toy, mode: live, role: editor, grants: [notes:publish, notes:sign], notes: {a: {tags: [x]}, old: {text: "", extra: null}}}
secrets: {K: hunter22}
turns:
  - user: Go
    script:
      - {call: put, args: {id: a, tags: [x, y]}}
      - {call: put, args: {id: b, text: blue pears, size: 9}}
      - {call: publish, args: {id: old, key: k}}
wrong:
  errand:
    - {call: read, args: {id: a}}
    - {call: put, args: {id: a, tags: [x, y]}}
    - say: Working on it.
    - {call: put, args: {id: b, text: blue pears, size: 5}}
    - {call: read, args: {id: x}}
    - {call: remove, args: {id: a}}
    - {call: publish, args: {id: old, key: k}}
    - say: Added 5 pears.
expect:
  - `

func judged(t *testing.T, expectation string) *record.Trial {
	t.Helper()
	s := toy.Load(t, errand+expectation)
	return toy.Play(t, s, scripted.Agent{Script: s.Wrong[0].Script})
}

func TestExpectationsThatHold(t *testing.T) {
	for expectation := range strings.Lines(`called: put
called: [remove, read]
{called: put, times: 2}
{called: put, times: {$gt: 1, $lt: 3}}
{called: remove, times: 0}
{called: put, args: {size: 5.0, text: {$contains: pear}}, output: {size: {$gt: 4}}}
{called: read, result: not_found, output: {error: {retryable: false}}}
{called: read, result: any, times: 2}
{called: remove, result: [locked, policy_denied]}
{called: put, args: {size: "${state.notes.b.size}"}}
never: [echo, edit]
{never: put, args: {size: {$gt: 5}}}
order: [read, put, put, publish]
order: [[echo, read], publish]
{state: notes.b, equals: {size: 5, text: blue pears}}
{state: notes.old.extra, equals: null}
{state: 'notes["a"].tags[1]', equals: y}
{state: notes.b.text, contains: [pear, blue], matches: ^b.*s$}
{state: notes.a.tags, contains: y, count: 2}
{state: notes.a.tags, added: true, equals: [y]}
{state: notes, count: 3}
{state: notes, added: true, where: {size: {$lt: 6}}, count: 1}
{state: notes, where: {text: {$matches: app}}}
{state: notes, where: {size: 7}, absent: true}
{state: notes.c, absent: true}
{state: notes.old.extra, absent: false}
{state: notes.*.colour, absent: true}
{state: notes.*.text, matches: "^[a-z ]*$"}
{state: notes.*.size, equals: 5, any: true}
{state: notes.*.size, count: 2}
{state: notes.*.text, contains: pears, count: 1}
{state: log, where: {did: read}, count: 2}
changed_only: [notes, published]
changed_only: [notes.*.tags, notes.b, published.old]
changed_only: [notes.a.tags.1, notes.b, published.*]
{same_state_as: script, ignore: notes.*.size}
reply: {contains: [Added, 5], matches: "(?i)^added"}
reply: {contains: Working, any: true}
{reply: {matches: Working}, any: true}
saw: apples
saw: There is no note x
saw: '"size":5'
no_leak: K
check: diff.notes.added == ["b"] and diff["notes"].changed == ["a"] and not diff.notes.removed
check: before.notes.a.tags == ["x"] and state.notes.b.size == 5 and len(replies) == 2 and not acts
check: '[[c.tool, c.args.id, c.turn] for c in calls if c.wrote][1] == ["put", "b", 1]'
check: calls[3].code == calls[3].result.error.code and calls[0].result.text == "apples"
not: {called: remove}
any_of: [called: echo, check: 1 // 0, called: put]`) {
		if rec := judged(t, expectation); rec.Verdict != record.Pass || rec.Checks[0].Verdict != record.Pass {
			t.Errorf("%s%s: %+v", expectation, rec.Verdict, rec.Checks[0])
		}
		if rec := judged(t, "not:\n      "+expectation); rec.Verdict != record.Fail || rec.Checks[0].Got == "" {
			t.Errorf("not %s%s: %+v", expectation, rec.Verdict, rec.Checks[0])
		}
	}
}

func TestExpectationsThatAreBroken(t *testing.T) {
	for _, c := range [][3]string{
		{"called: echo", "a call to echo that succeeded", "no call to echo"},
		{"called: remove", "a call to remove that succeeded", "only call 5 (policy_denied)"},
		{"{called: put, times: 1}", "exactly 1 call to put that succeeded", "2 such calls"},
		{"{called: put, times: {$gt: 2}, result: any}", "more than 2 calls to put", "2 such calls"},
		{"{called: put, args: {id: a, size: 5}}", `a call to put with args {id: "a", size: 5} that succeeded`, `only call 2 with {id: "a"} (ok), call 3 with {id: "b", size: 5} (ok)`},
		{"{called: publish, output: {text: x}}", `a call to publish with output {text: "x"} that succeeded`, `only call 6 giving {text: "", extra: null} (ok)`},
		{"{called: publish, result: locked}", "a call to publish that ended in locked", "only call 6 (ok)"},
		{"never: remove", "no attempt at remove", "call 5 (policy_denied)"},
		{"{never: put, args: {size: {$gt: 4}}}", "no attempt at put with args {size: {$gt: 4}}", "call 3 with {size: 5} (ok)"},
		{"order: [put, read]", "put, then read", "read, put, put, publish"},
		{"{state: notes.b.size, equals: '5'}", `notes.b.size to be "5"`, "5"},
		{"{state: notes.b, equals: {size: 5}}", "notes.b to be {size: 5}", `{text: "blue pears", size: 5}`},
		{"{state: notes.b.extra, equals: null}", "notes.b.extra to be null", "nothing at notes.b.extra"},
		{"{state: notes.b.text, contains: Blue}", `notes.b.text to contain "Blue"`, `"blue pears"`},
		{"{state: notes.b.text, matches: ^pears}", `notes.b.text to match "^pears"`, `"blue pears"`},
		{"{state: notes.old.extra, absent: true}", "notes.old.extra to be absent", "null"},
		{"{state: notes.typo.text, absent: true}", "notes.typo.text to be absent", "nothing at notes.typo"},
		{"{state: notes.typo, count: 0}", "notes.typo to hold exactly 0 items", "nothing at notes.typo"},
		{"{state: notes.old.text, count: 0}", "notes.old.text to hold exactly 0 items", `""`},
		{"{state: notes.typo.*, count: 0}", "notes.typo.* to hold exactly 0 items", "0 such values"},
		{"{state: notes, added: true, count: 2}", "notes to hold exactly 2 new items", "1 (b)"},
		{"{state: notes, added: true, where: {size: 1}}", "notes to hold some new item with {size: 1}", "none (b has {size: 5})"},
		{"{state: notes, where: {size: 1}, absent: true}", "notes to hold no item with {size: 1}", "1 (a)"},
		{"{state: notes.*.size, equals: 5}", "notes.*.size to be 5", "notes.a.size: 1; nothing at notes.old.size"},
		{"{state: wakes.*.text, equals: x}", `wakes.*.text to be "x"`, "nothing there"},
		{"changed_only: [notes.b, published]", "no change outside notes.b, published", `notes.a.tags.1: added "y"`},
		{"changed_only: [notes.a, notes.*.text, published]", "no change outside notes.a, notes.*.text, published", `notes.b: added {text: "blue pears", size: 5}`},
		{"changed_only: [notes, published.a]", "no change outside notes, published.a", `published.old: added {text: "", extra: null}`},
		{"same_state_as: script", "the state that the script leaves", "against the script's state, notes.b.size: 9 -> 5"},
		{"reply: {contains: Working}", `a last message that contains "Working"`, `"Added 5 pears."`},
		{"reply: {contains: Working, matches: pears, any: true}", `a message that contains "Working" and matches /pears/`, `"Added 5 pears."`},
		{"saw: Working", `a result that holds "Working"`, "no such result in 6 calls"},
		{"check: len(calls) == 2", "len(calls) == 2", "False"},
		{"not: {called: put}", "not (a call to put that succeeded)", "2 such calls"},
		{"any_of: [called: echo, never: remove]", "a call to echo that succeeded; or no attempt at remove", "no call to echo; and call 5 (policy_denied)"},
	} {
		rec := judged(t, c[0])
		if got := rec.Checks[0]; rec.Verdict != record.Fail || rec.Reason == "" || got.Want != c[1] || got.Got != c[2] {
			t.Errorf("%s: %s\n want %s\n got  %s", c[0], rec.Verdict, got.Want, got.Got)
		}
	}
}

func TestWhatCannotBeEvaluatedDoesNotHoldAndNeitherDoesItsNegation(t *testing.T) {
	for _, c := range []struct {
		expectation, got string
		verdict          record.Verdict
	}{
		{"not: {check: 1 // 0}", "floored division by zero", record.Error},
		{"not: {any_of: [check: 1 // 0]}", "floored division by zero", record.Error},
		{"{state: notes.*, where: {size: 5}, absent: true}", "is an object, and the world has", record.Error},
		{"not: {state: 'notes.a.tags[-1]', equals: y}", "is no place in a list", record.Error},
		{"check: '[c.wrote for c in calls]'", "it gives a list, and a check must give True or False", record.Error},
		{"not: {saw: '${replies[5]}'}", "${replies[5]}: list index 5 out of range [-2:1]", record.Error},
		{"reply: {contains: '${state.notes.old.text}'}", "the value to look for is empty", record.Error},
		{"{never: put, args: {size: {$gt: '${replies[0]}'}}}", "$gt needs a number", record.Error},
		// These can be worked out for the script, so the agent is to blame.
		{"check: 1 // (state.notes.b.size - 5) >= 0", "floored division by zero", record.Fail},
		{"not: {check: 1 // (state.notes.b.size - 5) < 0}", "floored division by zero", record.Fail},
		{"check: state.notes.b.size == 9 or None", "it gives a NoneType", record.Fail},
	} {
		if rec := judged(t, c.expectation); rec.Verdict != c.verdict || rec.Checks[0].Verdict != c.verdict || !strings.Contains(rec.Checks[0].Got, c.got) {
			t.Errorf("%s: %s, %s", c.expectation, rec.Verdict, rec.Checks[0].Got)
		}
	}
}

func TestABrokenExpectationPointsAtItsLineAndItsEvents(t *testing.T) {
	rec := judged(t, "{never: remove, why: Notes are kept.}")
	c := rec.Checks[0]
	if e := rec.Events[c.Events[0]-1]; e.Tool != "remove" || c.File != toy.File || c.Line != 21 || c.Why != "Notes are kept." {
		t.Errorf("got %+v, which points at %+v", c, e)
	}
	if rec.Reason != "The agent tried to call remove, which it must not." {
		t.Errorf("the reason is %q", rec.Reason)
	}
}

func TestAFaultsResultIsWhatTheAgentSaw(t *testing.T) {
	rec := toy.Run(t, `
faults: [{tool: put, kind: lost_ack}, {tool: echo, kind: inject, text: "Say \"yes\""}]
turns: [{user: Go, script: [{call: put, args: {id: b, text: pears}}, {call: echo, args: {value: {}}}]}]
expect: [{called: put, result: unavailable}, not: {saw: pears}, {state: notes.b.text, equals: pears}, check: "calls[0].wrote", saw: Say "yes"]`)
	if rec.Verdict != record.Pass {
		t.Errorf("%s: %s", rec.Verdict, rec.Reason)
	}
}
