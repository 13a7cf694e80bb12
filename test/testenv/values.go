package testenv

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/value"
)

// JSON parses text that must be JSON.
func JSON(t testing.TB, text string) any {
	t.Helper()
	v, err := value.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

// Objects draws objects of any JSON values, nested up to depth. They share few
// keys and values, so that two of them overlap.
func Objects(depth int) *rapid.Generator[value.Object] {
	item := rapid.SampledFrom([]any{
		nil, true, false, "", "x", "é\"\n", value.Number("0"), value.Number("1.50"), value.Number("12345678901234567890123"), []any{}, value.Object{},
	})
	if depth > 0 {
		inner := Objects(depth - 1).AsAny()
		item = rapid.OneOf(item, inner, inner, rapid.SliceOfN(rapid.OneOf(item, inner), 1, 2).AsAny())
	}
	return rapid.Custom(func(t *rapid.T) value.Object {
		var b value.Builder
		for range rapid.IntRange(0, 4).Draw(t, "keys") {
			b.Add("k"+strconv.Itoa(rapid.IntRange(0, 3).Draw(t, "key")), item.Draw(t, "item"))
		}
		return b.Object()
	})
}
