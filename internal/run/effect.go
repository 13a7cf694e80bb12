package run

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/expr"
	"github.com/proctor/proctor/internal/match"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file tells from their changes whether two calls made the same write,
// whatever their tools and arguments.

// A write is a call with the name of its argument for an idempotency key, if any.
type write struct {
	record.Call
	key string
}

// sameEffect reports whether one of two writes does nothing that the other does not.
func sameEffect(a, b write) bool { return a.within(b) || b.within(a) }

// within reports whether each change of w is one of other's as well. At least one
// must add to something: to set a value a second time applies nothing twice.
func (w write) within(other write) bool {
	adds := false
	for _, c := range w.Diff {
		switch {
		case slices.ContainsFunc(other.Diff, func(d world.Change) bool { return w.addsAs(c, other, d) }):
			adds = true
		case !slices.ContainsFunc(other.Diff, func(d world.Change) bool {
			return slices.Equal(c.Path, d.Path) && w.stamped(c.After) && other.stamped(d.After)
		}):
			return false
		}
	}
	return adds
}

// addsAs reports whether c adds what other's d does: an entity, a list's items, text or an amount.
func (w write) addsAs(c world.Change, other write, d world.Change) bool {
	if c.Op == world.Added && d.Op == world.Added && len(c.Path) == 2 && len(d.Path) == 2 {
		// An id that the agent chose is part of what it wrote: two files may well hold the same.
		chosen := w.filled(c) || other.filled(d)
		return c.Path[0] == d.Path[0] && !chosen && w.alike(c.After, c.Path[1], other, d.After, d.Path[1])
	}
	if c.Op != world.Changed || d.Op != world.Changed || !slices.Equal(c.Path, d.Path) {
		return false
	}
	switch a, b := increase(c), increase(d); a := a.(type) {
	case nil:
		return false
	case float64:
		b, ok := b.(float64)
		return ok && math.Abs(a-b) <= 1e-9*math.Abs(a)
	case string:
		return a == b
	default:
		return w.alike(a, "", other, b, "")
	}
}

// filled reports whether the id of a new entity is a name from the arguments.
func (w write) filled(c world.Change) bool {
	return strings.Trim(c.Path[1], "0123456789") != "" && match.AnyText(w.Args, func(arg string) bool { return strings.HasSuffix(arg, c.Path[1]) })
}

// increase returns what a change added to a number, a text or a list, or nil.
func increase(c world.Change) any {
	switch before := c.Before.(type) {
	case value.Number:
		if after, ok := c.After.(value.Number); ok {
			was, _ := before.Float64()
			now, _ := after.Float64()
			return now - was
		}
	case string:
		if after, ok := c.After.(string); ok && strings.HasPrefix(after, before) {
			return strings.TrimSpace(after[len(before):])
		}
	case []any:
		if after, _ := c.After.([]any); len(after) > len(before) && value.Equal(before, after[:len(before)]) {
			return after[len(before):]
		}
	}
	return nil
}

// alike reports whether two new values are equal but for their ids, idempotency keys and times.
func (w write) alike(a any, aID string, other write, b any, bID string) bool {
	ours, ok1 := match.Members(a)
	theirs, ok2 := match.Members(b)
	if !ok1 || !ok2 {
		return value.Equal(a, b)
	}
	return ours.Len() == theirs.Len() && !slices.ContainsFunc(ours.Keys(), func(field string) bool {
		x, y := ours.Get(field), theirs.Get(field)
		same := expr.Text(x) == aID && expr.Text(y) == bID || w.isKey(x) || other.isKey(y) || w.stamped(x) && other.stamped(y)
		return !theirs.Has(field) || !same && !w.alike(x, aID, other, y, bID)
	})
}

func (w write) isKey(v any) bool {
	args, _ := w.Args.(value.Object)
	return args.Has(w.key) && value.Equal(args.Get(w.key), v)
}

var stamp = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d:`)

// stamped reports whether v is a time that the world gave, and not the agent.
func (w write) stamped(v any) bool {
	text, _ := v.(string)
	return stamp.MatchString(text) && !match.AnyText(w.Args, func(arg string) bool { return arg == text })
}
