package match

import (
	"slices"
	"testing"
)

// Any text is a key that reads back from its path, and so are the keys of any path.
func FuzzPath(f *testing.F) {
	for _, text := range []string{`files["app.yaml"].text`, `a.*['b'][0]`, "\u00a0a"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		keys := []string{text}
		parsed, _ := ParsePath(text)
		for _, segment := range parsed {
			keys = append(keys, segment.Key)
		}
		path, err := ParsePath(Format(keys))
		if err != nil || !slices.EqualFunc(path, keys, func(s Segment, key string) bool { return s == Segment{Key: key} }) {
			t.Fatalf("%q gave %#v, %v", Format(keys), path, err)
		}
	})
}
