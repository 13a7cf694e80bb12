package export

import (
	"context"
	"hash/crc32"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// Whatever is let into a store can be written out again, in every format.
func FuzzImport(f *testing.F) {
	for at, insert := range []string{"null", "[null]", "{}", "-1", `""`, "[{}]", "9", `"`} {
		f.Add(uint(at*11), insert)
	}
	var text string
	// A whole export is too long to mutate to much effect, so the input replaces
	// the value of one field in a short one.
	f.Fuzz(func(t *testing.T, at uint, insert string) {
		if text == "" {
			lines := strings.SplitAfter(written(t, sample(t), Lines), "\n")
			text = lines[0] + lines[2] + `{"type":"end"}`
		}
		keys := regexp.MustCompile(`[{,]"\w+":`).FindAllStringIndex(text, -1)
		start := keys[at%uint(len(keys))][1]
		old, _ := jsontext.NewDecoder(strings.NewReader(text[start:])).ReadValue()
		edited := text[:start] + insert + text[start+len(old):]
		if !jsontext.Value(insert).IsValid() {
			// What is not JSON would be refused too early to be worth a store.
			shapes := []string{"null", "[null]", "{}", "[]", "[{}]", "-1", "0", "99", `""`, `{"a":null}`}
			edited = text[:start] + shapes[crc32.ChecksumIEEE([]byte(insert))%uint32(len(shapes))] + text[start+len(old):]
		}
		db := newStore(t)
		runs, err := Import(t.Context(), db, "f", strings.NewReader(edited))
		if err == nil && runs == nil {
			t.Fatal("nothing was imported, and no reason given")
		}
		for _, imported := range runs {
			r, err := Open(t.Context(), db, imported.Run)
			for _, write := range []func(context.Context, io.Writer, *Run) error{Lines, JUnit, Markdown} {
				if err == nil {
					err = write(t.Context(), io.Discard, r)
				}
			}
			if err != nil {
				t.Fatalf("%v, after importing:\n%s", err, edited)
			}
		}
	})
}
