package inert

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestDocumentsAreEscapedHoweverTheyAreCutUp(t *testing.T) {
	const text = "\"é😀\x7f\u009b\u202e\x9b\uFFFD\"\n"
	for want, escaper := range map[string]func(io.Writer) io.Writer{
		"\"é😀" + `\u007f\u009b\u202e\ufffd` + "\uFFFD\"\n": JSON,
		"\"é😀&#x7F;&#x9B;&#x202E;&#xFFFD;\uFFFD\"\n":       XML,
	} {
		for size := range len(text) {
			var out strings.Builder
			w := escaper(&out)
			for piece := range slices.Chunk([]byte(text), size+1) {
				if n, err := w.Write(piece); n != len(piece) || err != nil {
					t.Fatal(n, err)
				}
			}
			if out.String() != want {
				t.Errorf("in pieces of %d: %q", size+1, &out)
			}
		}
	}
}
