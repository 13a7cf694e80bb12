// Package value holds the JSON values that states, arguments and results are
// made of.
//
// A value is nil, a bool, a string, a [Number], a []any of values, or an
// [Object]. Numbers keep their digits and objects keep their order. Values are
// shared freely between snapshots and trials, so a list must never be written
// to once it is part of one.
package value

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// From converts Go data to a value as encoding/json would encode it. It panics
// on data that JSON cannot hold, such as a channel or a NaN.
func From(data any) any {
	switch v := data.(type) {
	case nil, bool, string, Number, Object:
		return v
	case int:
		return Number(strconv.Itoa(v))
	case int64:
		return Number(strconv.FormatInt(v, 10))
	case []any:
		return listOf(v)
	case []string:
		return listOf(v)
	case []Object:
		return listOf(v)
	case map[string]any:
		var b Builder
		for _, key := range slices.Sorted(maps.Keys(v)) {
			b.Add(key, From(v[key]))
		}
		return b.Object()
	}
	text, err := json.Marshal(data)
	if err == nil {
		data, err = Parse(text)
	}
	if err != nil {
		panic(fmt.Sprintf("value.From: %v", err))
	}
	return data
}

func listOf[T any](items []T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = From(item)
	}
	return list
}

// Plain returns v with each Object as a map, for libraries that want the types
// of encoding/json.
func Plain(v any) any {
	switch v := v.(type) {
	case Object:
		plain := make(map[string]any, v.Len())
		for key, item := range v.All() {
			plain[key] = Plain(item)
		}
		return plain
	case []any:
		plain := make([]any, len(v))
		for i, item := range v {
			plain[i] = Plain(item)
		}
		return plain
	}
	return v
}

// Equal reports whether a and b are the same JSON: numbers by value, objects in
// any order. Parts that the two share are not read.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case Object:
		b, ok := b.(Object)
		return ok && a.Len() == b.Len() && (a == b || !differ(a, b))
	case []any:
		b, ok := b.([]any)
		return ok && len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.EqualFunc(a, b, Equal))
	case Number:
		b, ok := b.(Number)
		return ok && CompareNumbers(a, b) == 0
	}
	return a == b
}

// differ is separate from Equal because its loop may allocate, which would slow down Equal's fast paths.
func differ(a, b Object) bool {
	for range DifferingKeys(a, b) {
		return true
	}
	return false
}

// Merge lays over on top of base, object by object at any depth. Any other
// value in over, null included, replaces what base had.
func Merge(base, over Object) Object {
	if over.Len() == 0 {
		return base
	}
	changes := make([]member, 0, 16)
	for key, item := range over.All() {
		below, isObject := base.Get(key).(Object)
		if above, ok := item.(Object); ok && isObject {
			item = Merge(below, above)
		}
		changes = append(changes, member{key: key, value: item})
	}
	return base.put(changes)
}
