// Package walk visits or replaces the parts of a value at any depth. A leaf is any
// part that is neither a list nor an object.
package walk

import (
	"iter"
	"slices"

	"github.com/proctor/proctor/value"
)

// Objects returns the items of a list as objects. Any other item becomes an empty object,
// so that each keeps its index.
func Objects(list []any) []value.Object {
	objects := make([]value.Object, len(list))
	for i, item := range list {
		objects[i], _ = item.(value.Object)
	}
	return objects
}

// Any reports whether the given test holds for some key or some leaf of v. It stops
// at the first such part. If key is nil, keys are not tested.
func Any(v any, key func(string) bool, leaf func(any) bool) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return Any(item, key, leaf) })
	case value.Object:
		for name, item := range v.All() {
			if key != nil && key(name) || Any(item, key, leaf) {
				return true
			}
		}
		return false
	}
	return leaf(v)
}

// AnyText reports whether test holds for a string, or the digits of a number, in v.
// Keys are not tested.
func AnyText(v any, test func(string) bool) bool {
	return Any(v, nil, func(leaf any) bool {
		if number, ok := leaf.(value.Number); ok {
			return test(string(number))
		}
		text, ok := leaf.(string)
		return ok && test(text)
	})
}

// Texts yields every key and every string in v, in order.
func Texts(v any) iter.Seq[string] {
	return func(yield func(string) bool) {
		Any(v, func(key string) bool { return !yield(key) }, func(leaf any) bool {
			text, ok := leaf.(string)
			return ok && !yield(text)
		})
	}
}

// MapFields returns a copy of v in which each key and each leaf has been passed through the
// given function. A leaf comes with the name of its field, and the items of a list are in the
// list's field. If key is nil, keys stay as they are.
func MapFields(field string, v any, key func(string) string, leaf func(field string, leaf any) any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = MapFields(field, item, key, leaf)
		}
		return list
	case value.Object:
		var b value.Builder
		for field, item := range v.All() {
			name := field
			if key != nil {
				name = key(field)
			}
			b.Add(name, MapFields(field, item, key, leaf))
		}
		return b.Object()
	}
	return leaf(field, v)
}

// Map is [MapFields] for a function that does not need the names of fields.
func Map(v any, key func(string) string, leaf func(any) any) any {
	return MapFields("", v, key, func(_ string, v any) any { return leaf(v) })
}

// MapTexts is [Map] for a function that changes only the leaves that are strings.
func MapTexts(v any, key, text func(string) string) any {
	return Map(v, key, func(leaf any) any {
		if s, ok := leaf.(string); ok {
			return text(s)
		}
		return leaf
	})
}
