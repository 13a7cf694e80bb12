package document

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/proctor/proctor/value"
)

// parsed returns nil for a file with a mistake, whose line must be one of the file's.
func parsed(t *testing.T, file string, content []byte) *Node {
	var problems Problems
	root := Parse(file, content, &problems)
	for _, p := range problems {
		if p.File != file || p.Line < 0 || p.Line > len(content)+1 || p.Message == "" {
			t.Fatalf("%q has the mistake %+v", content, p)
		}
	}
	if problems != nil {
		return nil
	} else if root == nil {
		t.Fatalf("%q is refused without a reason", content)
	}
	return root
}

// Whatever is read is JSON, and reads back the same from both ways of writing it.
func FuzzYAML(f *testing.F) {
	for _, text := range []string{"a: &a {x: [1, +.5, 007, ~]}\nb: {<<: *a, y: !!str 2}", "- |\n  é\n- ? a\n  : 'b'\n---\n", "\xff\xfea\x00:\x00"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		root := parsed(t, "f.yaml", content)
		if root == nil {
			return
		}
		want := value.JSON(root.Data())
		written, err := YAML(root.Data())
		if !json.Valid([]byte(want)) || err != nil {
			t.Fatalf("%q gave %s, %v", content, want, err)
		}
		for _, text := range []string{written, Line(root.Data())} {
			if got := read("f.yaml", text); got != want {
				t.Fatalf("%s was written as %q, and read as %s", want, text, got)
			}
		}
	})
}

func FuzzJSON(f *testing.F) {
	for _, text := range []string{`{"a": [1.10, -1e9, null, true, "\u00e9"]}`, "[1,\r\n]", `{"a": 1, "a": 2} // x`} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		root := parsed(t, "f.json", content)
		if root == nil || bytes.ContainsAny(content, "\x00\xff\ufeff") {
			return
		}
		if want, err := value.Parse(content); err != nil || value.JSON(want) != value.JSON(root.Data()) {
			t.Fatalf("%q gave %s, and value.Parse %s, %v", content, value.JSON(root.Data()), value.JSON(want), err)
		}
	})
}
