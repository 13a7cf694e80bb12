package world_test

import (
	"reflect"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestCompareGoesDownToTheField(t *testing.T) {
	before := testenv.JSON(t, `{"t":{"1":{"a":{"x":1,"y":2},"l":[1,2],"n":1,"gone":null},"2":{}},"log":{}}`).(value.Object)
	after := testenv.JSON(t, `{"t":{"1":{"n":1.0,"a":{"x":1,"y":3},"l":[1,3]},"3":{"a":1}},"log":{"1":{}}}`).(value.Object)
	domains, ledger := world.Compare(before, after).Split([]string{"log"})
	want := `[{"op":"changed","path":["t","1","a","y"],"before":2,"after":3},{"op":"changed","path":["t","1","l"],"before":[1,2],"after":[1,3]},` +
		`{"op":"removed","path":["t","1","gone"]},{"op":"added","path":["t","3"],"after":{"a":1}},{"op":"removed","path":["t","2"],"before":{}}]`
	if got := value.JSON(domains); got != want {
		t.Errorf("domains: %s", got)
	}
	if got := value.JSON(ledger); got != `[{"op":"added","path":["log","1"],"after":{}}]` {
		t.Errorf("ledger: %s", got)
	}
}

func TestApplyingADiffToItsBeforeGivesItsAfter(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		var large value.Builder
		for i := range rapid.SampledFrom([]int{0, 32, 33, 256, 600}).Draw(t, "size") {
			large.Add(strconv.Itoa(i), value.NewObject("k0", i))
		}
		before := testenv.Objects(2).Draw(t, "before").With("large", large.Object())
		edited := before.Object("large")
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, 620), 0, 12).Draw(t, "edits") {
			if key := strconv.Itoa(i); rapid.Bool().Draw(t, "remove") {
				edited = edited.Without(key)
			} else {
				edited = edited.With(key, testenv.Objects(1).Draw(t, "entity"))
			}
		}
		after := testenv.Objects(2).Draw(t, "after").With("large", edited)
		was, diff := before.String(), world.Compare(before, after)
		// Maps are the judge here, since value.Equal shares code with Compare.
		if got := diff.Apply(before); !reflect.DeepEqual(value.Plain(got), value.Plain(after)) {
			t.Fatalf("got %s, want %s", got, after)
		}
		if (len(diff) == 0) != reflect.DeepEqual(value.Plain(before), value.Plain(after)) || before.String() != was {
			t.Fatalf("the diff is %v, and before is now %s", diff, before)
		}
	})
}
