package world_test

import (
	"reflect"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestAListThatGrewHasOneChangeForEachNewItem(t *testing.T) {
	before := testenv.JSON(t, `{"t":{"1":{"grew":["a"],"shrank":[1,2],"edited":[1]}}}`).(value.Object)
	after := testenv.JSON(t, `{"t":{"1":{"grew":["a","b",null],"shrank":[1],"edited":[2,3]}}}`).(value.Object)
	diff := world.Compare(before, after)
	want := `[{"op":"added","path":["t","1","grew","1"],"after":"b","appended":true},{"op":"added","path":["t","1","grew","2"],"appended":true},` +
		`{"op":"changed","path":["t","1","shrank"],"before":[1,2],"after":[1]},{"op":"changed","path":["t","1","edited"],"before":[1],"after":[2,3]}]`
	if got := value.JSON(diff); got != want {
		t.Fatalf("got %s", got)
	}
	if got := diff[0].FieldPath(); !slices.Equal(got, []string{"t", "1", "grew"}) {
		t.Errorf("the field is %v", got)
	}
}

// Each state is derived from any earlier one, so that lists which share memory branch.
func TestDiffsBetweenStatesWithGrowingListsApplyAndHarmNoOtherState(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		var first value.Builder
		for i := range rapid.SampledFrom([]int{1, 40}).Draw(t, "fields") {
			first.Add("l"+strconv.Itoa(i), []any{})
		}
		states := []world.State{value.NewObject("c", first.Object())}
		texts := []string{states[0].String()}
		for range rapid.IntRange(1, 20).Draw(t, "steps") {
			before := rapid.SampledFrom(states).Draw(t, "before")
			list := before.Object("c").List("l0")
			if rapid.IntRange(0, 4).Draw(t, "cut") == 0 {
				list = list[len(list)/2:]
			}
			list = slices.Concat(list, value.From(rapid.SliceOfN(testenv.Objects(1), 0, 3).Draw(t, "items")).([]any))
			after := before.With("c", before.Object("c").With("l0", list))
			diff := world.Compare(before, after)
			got := diff.Apply(before)
			if !reflect.DeepEqual(value.Plain(got), value.Plain(after)) || (len(diff) == 0) != reflect.DeepEqual(value.Plain(before), value.Plain(after)) {
				t.Fatalf("%v turns %s into %s, want %s", diff, before, got, after)
			}
			states, texts = append(states, got), append(texts, got.String())
		}
		for i, state := range states {
			if state.String() != texts[i] {
				t.Fatalf("%s has become %s", texts[i], state)
			}
		}
	})
}
