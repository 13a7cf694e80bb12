package walk

import (
	"slices"
	"strings"
	"testing"

	"github.com/proctor/proctor/value"
)

var sample = value.NewObject("a", []any{"b", 12, value.NewObject("c", "d")}, "e", nil)

func TestVisiting(t *testing.T) {
	if got := slices.Collect(Texts(sample)); !slices.Equal(got, []string{"a", "b", "c", "d", "e"}) {
		t.Errorf("the texts are %q", got)
	}
	for text, want := range map[string]bool{"d": true, "12": true, "c": false, "null": false} {
		if AnyText(sample, func(s string) bool { return s == text }) != want {
			t.Errorf("finding %q should give %t", text, want)
		}
	}
}

func TestMappingLeavesTheOriginalAlone(t *testing.T) {
	got := []any{MapTexts(sample, nil, strings.ToUpper), MapTexts(sample, strings.ToUpper, strings.ToUpper), sample}
	const want = `[{"a":["B",12,{"c":"D"}],"e":null},{"A":["B",12,{"C":"D"}],"E":null},{"a":["b",12,{"c":"d"}],"e":null}]`
	if value.JSON(got) != want {
		t.Errorf("got %s", value.JSON(got))
	}
}
