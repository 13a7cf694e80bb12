package expr

import (
	"strings"

	"github.com/proctor/proctor/value"
)

// Escaped returns v as a scenario file must write it to mean v: with no hole.
func Escaped(v any) any {
	return MapText(v, func(text string) string { return strings.ReplaceAll(text, "${", `\${`) })
}

// MapText returns v with each string in it, but no key, passed through f.
func MapText(v any, f func(string) string) any {
	switch v := v.(type) {
	case string:
		return f(v)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = MapText(item, f)
		}
		return list
	case value.Object:
		var b value.Builder
		for key, item := range v.All() {
			b.Add(key, MapText(item, f))
		}
		return b.Object()
	}
	return v
}
