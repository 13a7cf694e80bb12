package world

import (
	"slices"
	"strconv"

	"github.com/proctor/proctor/value"
)

// A State is a snapshot of a world: collections by name, each holding entities
// by id, in order. Deriving each snapshot from the last keeps a diff as cheap as
// the change.
type State = value.Object

// An Op is what a [Change] did at its path.
type Op string

// The kinds of change.
const (
	Added   Op = "added"
	Changed Op = "changed"
	Removed Op = "removed"
)

// A Change is one difference between two states. Its values are whole, unless At is set.
type Change struct {
	Op Op `json:"op"`
	// Path is a collection, an entity's id, and a field at any depth, as far
	// as both states have objects. A list that only grew at its end has one
	// change for each new item. Any other list changes as a whole.
	Path   []string `json:"path"`
	Before any      `json:"before,omitzero"`
	After  any      `json:"after,omitzero"`
	// Appended marks a new item at the end of a list. Op is then Added, and the
	// last key of Path is the item's index.
	Appended bool `json:"appended,omitzero"`
	// At marks a change to a part of a long text or list, in a record. Before is then the
	// part that was removed, After is the part that took its place, and At counts the
	// characters or items before them. [Change.Whole] gives the whole values.
	At *int `json:"at,omitzero"`
}

// FieldPath returns the path of the field that changed. For an appended item
// that is the path of its list, and for any other change it is Path.
func (c Change) FieldPath() []string {
	if c.Appended && len(c.Path) > 1 {
		return slices.Clip(c.Path[:len(c.Path)-1])
	}
	return c.Path
}

// A Diff turns one state into another.
type Diff []Change

// Compare returns the changes from before to after. It is empty exactly when
// the two are [value.Equal].
func Compare(before, after State) Diff {
	return compare(nil, nil, before, after)
}

func compare(diff Diff, parent []string, before, after value.Object) Diff {
	for key := range value.DifferingKeys(before, after) {
		path := append(append(make([]string, 0, len(parent)+1), parent...), key)
		was, had := before.Lookup(key)
		now, has := after.Lookup(key)
		wasObject, ok1 := was.(value.Object)
		nowObject, ok2 := now.(value.Object)
		switch {
		case !had:
			diff = append(diff, Change{Op: Added, Path: path, After: now})
		case !has:
			diff = append(diff, Change{Op: Removed, Path: path, Before: was})
		case ok1 && ok2:
			diff = compare(diff, path, wasObject, nowObject)
		case onlyGrew(was, now):
			items := now.([]any)
			for i := len(was.([]any)); i < len(items); i++ {
				diff = append(diff, Change{Op: Added, Path: append(slices.Clip(path), strconv.Itoa(i)), After: items[i], Appended: true})
			}
		default:
			diff = append(diff, Change{Op: Changed, Path: path, Before: was, After: now})
		}
	}
	return diff
}

// onlyGrew reports whether was is a list, and now is that list with more items at its end.
func onlyGrew(was, now any) bool {
	before, ok := was.([]any)
	after, _ := now.([]any)
	return ok && len(after) > len(before) && value.Equal(before, after[:len(before)])
}

// Apply returns the state that d leads to from before.
func (d Diff) Apply(before State) State { return d.apply(before, 0) }

// apply applies changes to the object that their paths reach at some depth. Changes
// in a row that lead into the same member share one copy of the object.
func (d Diff) apply(o value.Object, depth int) value.Object {
	for len(d) > 0 {
		c, path, n := d[0], d[0].FieldPath(), 1
		switch key := path[depth]; {
		case len(path) > depth+1:
			for n < len(d) && len(d[n].FieldPath()) > depth+1 && d[n].Path[depth] == key {
				n++
			}
			o = o.With(key, d[:n].apply(o.Object(key), depth+1))
		case c.Appended:
			o = o.Append(key, c.After)
		case c.Op == Removed:
			o = o.Without(key)
		case c.At != nil:
			o = c.spliceInto(o, key)
		default:
			o = o.With(key, c.After)
		}
		d = d[n:]
	}
	return o
}

// Split separates d into the changes outside the named ledgers and those inside.
func (d Diff) Split(ledgers []string) (changes, bookkeeping Diff) {
	for _, change := range d {
		if slices.Contains(ledgers, change.Path[0]) {
			bookkeeping = append(bookkeeping, change)
		} else {
			changes = append(changes, change)
		}
	}
	return changes, bookkeeping
}
