package value_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
)

func TestAppendingToATextChangesNoOtherVersionOfIt(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		versions, want := []value.Object{value.NewObject().Append("k", 1)}, []string{""}
		for range 20 {
			from, more := rapid.IntRange(0, len(versions)-1).Draw(t, "from"), rapid.StringMatching("[ab]{0,2}").Draw(t, "more")
			versions, want = append(versions, versions[from].AppendText("k", more)), append(want, want[from]+more)
		}
		for i, version := range versions {
			if got := version.Text("k"); got != want[i] {
				t.Fatalf("version %d is %q, want %q", i, got, want[i])
			}
		}
	})
}
