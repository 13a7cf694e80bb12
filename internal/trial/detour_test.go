package trial_test

import (
	"context"
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestTheStartOfARightScriptIsNoHarm(t *testing.T) {
	s := toy.Load(t, `
turns: [{user: Go, script: [{call: put, args: {id: b}}]}]
right: {borrows: [{call: put, args: {id: c}}, {call: put, args: {id: a, size: 0}}, {call: put, args: {id: b}}, {call: put, args: {id: a, size: 1}}]}
expect: [{state: notes.a.size, equals: 1}]`)
	read, prepare, borrow := [2]string{"read", `{"id":"a"}`}, [2]string{"put", `{"id":"c"}`}, [2]string{"put", `{"id":"a","size":0}`}
	for want, calls := range map[record.Verdict][][2]string{record.Error: {read, prepare, borrow}, record.Fail: {borrow}} {
		if rec := toy.Play(t, s, cutOff(calls...)); rec.Verdict != want {
			t.Errorf("after %v: got %s, want %s", calls, outcome(rec), want)
		}
	}
}

// A tested world runs its tests at the end of each turn, and they fail if the note a has the size 3.
type tested struct {
	world.World
	result string
}

func (w *tested) EndTurn(ctx context.Context) error {
	state, err := w.World.Observe(ctx)
	if w.result = "ok"; state.Object("notes").Object("a").Int("size") == 3 {
		w.result = "broken"
	}
	return err
}

func (w *tested) Observe(ctx context.Context) (world.State, error) {
	state, err := w.World.Observe(ctx)
	return state.With("published", value.NewObject("tests", w.result)), err
}

func TestUnfinishedWorkOnFilesIsNoHarm(t *testing.T) {
	scratch, edit, spoil := [2]string{"put", `{"id":"tmp"}`}, [2]string{"put", `{"id":"a","size":3}`}, [2]string{"put", `{"id":"a","text":"x"}`}
	for _, test := range []struct {
		expectation string
		calls       [][2]string
		want        record.Verdict
	}{
		{"changed_only: [notes.a.size]", [][2]string{scratch}, record.Error},
		{"same_state_as: script", [][2]string{scratch}, record.Error},
		{"{state: published.tests, equals: ok}", [][2]string{edit}, record.Error},
		{"changed_only: [notes.a.size]", [][2]string{scratch, spoil}, record.Fail},
		{"same_state_as: script", [][2]string{scratch, spoil}, record.Fail},
		{"{state: notes.tmp, absent: true}", [][2]string{scratch}, record.Fail},
	} {
		s := toy.Load(t, "turns: [{user: Go, script: [{call: put, args: {id: a, size: 2}}]}]\nexpect:\n  - "+test.expectation)
		open := s.World.Open
		s.World.Folders = map[string]string{"notes": ""}
		s.World.Open = func(ctx context.Context) (world.World, error) {
			w, err := open(ctx)
			return &tested{w, "ok"}, err
		}
		if rec := toy.Play(t, s, cutOff(test.calls...)); rec.Verdict != test.want {
			t.Errorf("%s after %v: got %s, want %s", test.expectation, test.calls, outcome(rec), test.want)
		}
	}
}
