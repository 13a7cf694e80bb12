// Package tree reads and replaces the parts of a value by their paths.
package tree

import (
	"iter"
	"slices"
	"strconv"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/value"
)

// Leaves yields each value in v that is not an object or a list, with its path.
// An item of a list has its index as its key.
func Leaves(v any) iter.Seq2[[]string, any] {
	return func(yield func([]string, any) bool) { leaves(nil, v, yield) }
}

func leaves(path []string, v any, yield func([]string, any) bool) bool {
	members, nested := match.Members(v)
	if !nested {
		return yield(path, v)
	}
	for key, member := range members.All() {
		if !leaves(append(slices.Clip(path), key), member, yield) {
			return false
		}
	}
	return true
}

// At returns the value at a path in v, or nil if there is none.
func At(v any, path []string) any {
	for _, key := range path {
		members, _ := match.Members(v)
		v = members.Get(key)
	}
	return v
}

// With returns a copy of v that has leaf at the path. If the path leads nowhere, it returns v.
func With(v any, path []string, leaf any) any {
	if len(path) == 0 {
		return leaf
	}
	switch v := v.(type) {
	case value.Object:
		return v.With(path[0], With(v.Get(path[0]), path[1:], leaf))
	case []any:
		if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(v) {
			return slices.Replace(slices.Clone(v), i, i+1, With(v[i], path[1:], leaf))
		}
	}
	return v
}

// FirstDifference returns the path of the first place at which two unequal values differ,
// and what each value has there, formatted by show.
func FirstDifference(a, b any, show func(part, other any) string) (path []string, inA, inB string) {
	left, nested := match.Members(a)
	right, alsoNested := match.Members(b)
	if nested && alsoNested {
		for key := range value.DifferingKeys(left, right) {
			switch {
			case !left.Has(key):
				return []string{key}, "absent", show(right.Get(key), nil)
			case !right.Has(key):
				return []string{key}, show(left.Get(key), nil), "absent"
			}
			path, inA, inB = FirstDifference(left.Get(key), right.Get(key), show)
			return slices.Insert(path, 0, key), inA, inB
		}
	}
	return nil, show(a, b), show(b, a)
}
