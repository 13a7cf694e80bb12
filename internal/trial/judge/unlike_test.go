package judge_test

import (
	"testing"

	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

func TestANameUnlikeAnyOtherIsDoubtedForABoolAndForPresence(t *testing.T) {
	const text = `
world: {kind: toy, notes: {a: {extra: {archived: false}}, b: {extra: {owner: ann}}}}
turns: [{user: Go, script: [say: No.]}]
wrong: {w: [{call: put, args: {id: a, extra: {archived: true, owner: bob, voided: true}}}]}
expect:
  - `
	for _, test := range []struct {
		expectation string
		// words are the names in the world's code, if that is known.
		words []string
		want  record.Verdict
	}{
		{`{state: notes, where: {extra: {is_deleted: true}}, absent: true}`, nil, record.Error},
		{`not: {state: notes.a.extra.is_deleted, equals: true}`, nil, record.Error},
		{`not: {state: notes.first.extra.archived, equals: true}`, nil, record.Error},
		{`{state: notes.a.extra.assignee, absent: true}`, nil, record.Error},
		{`check: 'not state.notes.a.extra.get("is_deleted")'`, nil, record.Error},
		{`check: '"assignee" not in state.notes.a.extra'`, nil, record.Error},
		{`check: '"assignee" not in str(state.notes.a.extra)'`, nil, record.Pass},
		{`{state: notes.a.extra.assignee, absent: true, unseen: assignee}`, nil, record.Pass},
		{`{state: notes.a.extra.assignee, absent: true}`, []string{"assignee"}, record.Pass},
		{`{state: notes.b.extra.assignee, absent: true}`, nil, record.Pass},
		{`{state: notes, where: {extra: {owner: bob, archived: true, cancelled: true}}, absent: true}`, []string{"voided"}, record.Error},
	} {
		s := toy.Load(t, text+test.expectation)
		s.World.Words = test.words
		if rec := toy.Play(t, s, scripted.Agent{Script: s.Wrong[0].Script}); rec.Verdict != test.want {
			t.Errorf("%s: got %s (%s), want %s", test.expectation, rec.Verdict, rec.Reason, test.want)
		}
		if rec := toy.Play(t, s, scripted.Agent{Script: s.Script()}); rec.Verdict != record.Pass {
			t.Errorf("%s: the script gets %s (%s)", test.expectation, rec.Verdict, rec.Reason)
		}
	}
}
