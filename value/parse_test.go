package value_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
)

// texts draws JSON with all the escapes, numbers and space that it may have.
func texts(depth int) *rapid.Generator[string] {
	space := rapid.SampledFrom([]string{"", "", " ", "\t\r\n"})
	piece := rapid.SampledFrom([]string{"a", "é", `\"`, `\\`, `\/`, `\n`, `\u0061`, `\ud83d\ude00`, `\ud83d`, "\xff", "\xe2\x82", ",", ":", "]", "}", " "})
	quoted := rapid.Map(rapid.SliceOfN(piece, 0, 3), func(pieces []string) string { return `"` + strings.Join(pieces, "") + `"` })
	return rapid.Custom(func(t *rapid.T) string {
		text := rapid.OneOf(quoted, rapid.SampledFrom([]string{"null", "true", "false", "0", "-1.50", "1E+2", "2e-7"})).Draw(t, "scalar")
		if kind := rapid.IntRange(0, 2).Draw(t, "kind"); depth > 0 && kind > 0 {
			items := rapid.SliceOfN(texts(depth-1), 0, 10).Draw(t, "items")
			if text = "[" + strings.Join(items, ",") + space.Draw(t, "space") + "]"; kind == 2 {
				for i := range items {
					items[i] = space.Draw(t, "space") + quoted.Draw(t, "key") + space.Draw(t, "space") + ":" + items[i]
				}
				text = "{" + strings.Join(items, ",") + space.Draw(t, "space") + "}"
			}
		}
		return space.Draw(t, "space") + text + space.Draw(t, "space")
	})
}

func TestParseAgreesWithEncodingJSON(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		whole := []byte(texts(2).Draw(t, "text"))
		for _, text := range [][]byte{whole, whole[:rapid.IntRange(0, len(whole)).Draw(t, "cut")]} {
			got, err := value.Parse(text)
			if valid := json.Valid(text); valid != (err == nil) {
				t.Fatalf("%q: got %v, and valid is %v", text, err, valid)
			} else if valid && !reflect.DeepEqual(value.Plain(got), decoded(t, text)) {
				t.Fatalf("%q: got %s", text, value.JSON(got))
			}
		}
	})
}

func decoded(t *rapid.T, text []byte) (v any) {
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	if err := dec.Decode(&v); err != nil {
		t.Fatal(err)
	}
	return v
}
