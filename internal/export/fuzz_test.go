package export

import (
	"context"
	"io"
	"strings"
	"testing"
)

// Whatever is let into a store can be written out again, in every format.
func FuzzImport(f *testing.F) {
	f.Add(uint(0), uint(0), "")
	f.Add(uint(400), uint(1), "null")
	var text string
	// A whole export is too long to mutate to much effect, so the input is an edit to one.
	f.Fuzz(func(t *testing.T, at, length uint, insert string) {
		if text == "" {
			text = written(t, sample(t), Lines)
		}
		start := int(at % uint(len(text)))
		edited := text[:start] + insert + text[min(start+int(length%200), len(text)):]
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
