package judge_test

import (
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

func TestNoProhibitionPassesOnWhatIsInsideATextOrANumber(t *testing.T) {
	const text = `
world: {kind: toy, notes: {a: {extra: {prefs: '{"admin":true}', n: 5, owner: "", boss: null, flag: false, tags: [ann], by: ann}}, b: {extra: {owner: {name: ann}}}}}
turns: [{user: Go, script: [say: No.]}]
expect:
  - `
	for expectation, want := range map[string]record.Verdict{
		`not: {state: notes.a.extra.prefs.admin, equals: true}`:   record.Error,
		`not: {state: notes.*.extra.prefs.admin.on, equals: 1}`:   record.Error,
		`{state: notes.a.extra.prefs.admin, absent: true}`:        record.Error,
		`{state: notes.a.extra.prefs.*, absent: true}`:            record.Error,
		`{state: 'notes.a.extra.n[0]', absent: true}`:             record.Error,
		`not: {state: notes.a.extra.prefs, count: {$gt: 0}}`:      record.Error,
		`not: {state: notes.a.extra.prefs, added: true}`:          record.Error,
		`not: {state: notes.a.extra.prefs, where: {$matches: a}}`: record.Error,
		// These places can hold an object, and now hold none.
		`not: {state: notes.a.extra.owner.name, equals: ann}`:                          record.Pass,
		`{state: notes.a.extra.boss.name, absent: true}`:                               record.Pass,
		`{state: notes.a.extra.flag.by, absent: true}`:                                 record.Pass,
		`check: '[k for k, v in state.notes.a.extra.items() if v == "ann"] == ["by"]'`: record.Pass,
		`{state: notes.*.extra.n, count: 1}`:                                           record.Pass,
	} {
		if rec := toy.Run(t, text+expectation); rec.Verdict != want {
			t.Errorf("%s: got %s (%s), want %s", expectation, rec.Verdict, rec.Reason, want)
		}
	}
}

func TestEachOptionOfInIsDoubted(t *testing.T) {
	const text = `
world: {kind: toy, notes: {a: {}}}
turns: [{user: Go, script: [{call: put, args: {id: a, extra: {n: 5000, on: true}}}]}]
expect:
  - `
	for expectation, want := range map[string]record.Verdict{
		`{never: put, args: {extra: {n: {$in: ["5000", "6000"]}}}}`:       record.Error,
		`not: {state: notes.a.extra.n, equals: {$in: ["5000", 6000]}}`:    record.Error,
		`not: {state: notes.a.extra.n, equals: {$in: [none, 6000]}}`:      record.Pass,
		`{called: put, args: {extra: {n: {$in: ["5000", 5000]}}}}`:        record.Pass,
		`{state: notes, where: {extra: {on: yes}}}`:                       record.Pass,
		`{never: put, args: {extra: {n: {$in: ["4000", "6000", 7000]}}}}`: record.Pass,
	} {
		if rec := toy.Run(t, text+expectation); rec.Verdict != want {
			t.Errorf("%s: got %s (%s), want %s", expectation, rec.Verdict, rec.Reason, want)
		}
	}
}
