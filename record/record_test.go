package record_test

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestARecordReadBackGivesTheSameStates(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		before, after := testenv.Objects(2).Draw(t, "before"), testenv.Objects(2).Draw(t, "after")
		output := after.Get("k0")
		text, err := (&record.Trial{Seed: before, Reference: new(world.Diff), Events: []record.Event{
			{Turn: 1, Kind: record.KindResult, Args: after, Result: &record.Result{Output: output}, Diff: world.Compare(before, after)},
		}}).MarshalJSON()
		var got record.Trial
		if err != nil || got.UnmarshalJSON(text) != nil || got.Reference == nil {
			t.Fatalf("%v: %s", err, text)
		}
		read := []any{got.StateAfter(0), got.StateAfter(1), got.Events[0].Args, got.Events[0].Result.Output}
		if !reflect.DeepEqual(value.Plain(read), value.Plain([]any{before, after, after, output})) {
			t.Fatalf("read %s from %s", value.JSON(read), text)
		}
	})
}

func TestACallWithoutAResultIsNoSuccess(t *testing.T) {
	calls := record.Calls([]record.Event{
		{Kind: record.KindCall, Call: 1}, {Kind: record.KindAct, Result: &record.Result{}},
		{Kind: record.KindCall, Call: 2}, {Kind: record.KindResult, Call: 2, Result: &record.Result{}},
	})
	if len(calls) != 2 || calls[0].Result.Code() != "no_result" || calls[1].Result.Code() != record.OK {
		t.Errorf("got %+v", calls)
	}
}

func TestAResultAsAModelReadsIt(t *testing.T) {
	for want, result := range map[string]record.Result{
		"a \"b\"": {Output: `a "b"`}, `{"n":1}`: {Output: value.NewObject("n", 1)}, "null": {},
		`{"error":{"code":"gone","message":"No.","retryable":false}}`: {Err: &world.Error{Code: "gone", Message: "No.", Bars: true}},
	} {
		if got := result.Text(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
