package match

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// fitsInAnyOrder reports whether patterns and items can be matched one to one. An item may
// fit several patterns, so this is a bipartite matching by augmenting paths.
func fitsInAnyOrder(patterns, items []any, exact bool) bool {
	if len(patterns) != len(items) {
		return false
	}
	fitting := make([][]int, len(patterns))
	for p, pattern := range patterns {
		for i, item := range items {
			if fits(pattern, item, exact) {
				fitting[p] = append(fitting[p], i)
			}
		}
	}
	owners, tried := map[int]int{}, map[int]bool{}
	var assign func(p int) bool
	assign = func(p int) bool {
		return slices.ContainsFunc(fitting[p], func(i int) bool {
			if tried[i] {
				return false
			}
			tried[i] = true
			if owner, taken := owners[i]; taken && !assign(owner) {
				return false
			}
			owners[i] = p
			return true
		})
	}
	for p := range patterns {
		if clear(tried); !assign(p) {
			return false
		}
	}
	return true
}

// InOrder returns a pattern with a plain list in place of each $unordered.
func InOrder(pattern any) any {
	switch p := pattern.(type) {
	case []any:
		list := make([]any, len(p))
		for i, item := range p {
			list[i] = InOrder(item)
		}
		return list
	case value.Object:
		if list, ok := p.Lookup("$unordered"); ok {
			return InOrder(list)
		}
		var b value.Builder
		for key, part := range p.All() {
			b.Add(key, InOrder(part))
		}
		return b.Object()
	}
	return pattern
}

// A Leeway says how two states may differ and still count as the same.
type Leeway struct {
	Ignored []Path
	// Unordered reports whether the list at a place may have its items in any order.
	Unordered func(keys []string) bool
}

// sortLists sorts the unordered lists on both sides of each change.
func (l Leeway) sortLists(diff world.Diff) world.Diff {
	if l.Unordered == nil {
		return diff
	}
	sorted := slices.Clone(diff)
	for i, c := range sorted {
		if c.Op == world.Changed {
			sorted[i].Before, sorted[i].After = l.sorted(c.Path, c.Before), l.sorted(c.Path, c.After)
		}
	}
	return sorted
}

func (l Leeway) sorted(keys []string, v any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = l.sorted(append(slices.Clip(keys), strconv.Itoa(i)), item)
		}
		if l.Unordered(keys) {
			slices.SortStableFunc(list, func(a, b any) int { return l.compare(append(slices.Clip(keys), "*"), a, b) })
		}
		return list
	case value.Object:
		var b value.Builder
		for key, member := range v.All() {
			b.Add(key, l.sorted(append(slices.Clip(keys), key), member))
		}
		return b.Object()
	}
	return v
}

// compare orders any two values. What is ignored must not decide an item's place.
func (l Leeway) compare(keys []string, a, b any) int {
	if Covered(l.Ignored, keys) {
		return 0
	} else if order := cmp.Compare(TypeOf(a), TypeOf(b)); order != 0 {
		return order
	} else if n, ok := a.(value.Number); ok {
		return value.CompareNumbers(n, b.(value.Number))
	}
	x, hasMembers := Members(a)
	if !hasMembers {
		return cmp.Compare(value.JSON(Normalized(a)), value.JSON(Normalized(b)))
	}
	y, _ := Members(b)
	for _, key := range slices.Compact(slices.Sorted(slices.Values(append(x.Keys(), y.Keys()...)))) {
		below := append(slices.Clip(keys), key)
		if order := l.compare(below, x.Get(key), y.Get(key)); order != 0 {
			return order
		} else if x.Has(key) != y.Has(key) && !Covered(l.Ignored, below) {
			return map[bool]int{true: 1, false: -1}[x.Has(key)]
		}
	}
	return 0
}
