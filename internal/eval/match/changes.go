package match

import (
	"slices"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Outside returns the changes that none of the paths covers. A path may lead
// into a list, which a diff changes as a whole, so lists are compared again item
// by item where one does.
func Outside(diff world.Diff, paths []Path) world.Diff {
	var rest world.Diff
	for _, c := range diff {
		before, ok1 := Members(c.Before)
		after, ok2 := Members(c.After)
		if len(c.Path) == 1 {
			// A missing collection counts as an empty one.
			ok1, ok2 = ok1 || c.Op == world.Added, ok2 || c.Op == world.Removed
		}
		switch {
		case Covered(paths, c.Path):
		case ok1 && ok2 && slices.ContainsFunc(paths, func(p Path) bool { return p.Meets(c.Path) }):
			inner := world.Compare(before, after)
			for i := range inner {
				inner[i].Path = slices.Concat(c.Path, inner[i].Path)
			}
			rest = append(rest, Outside(inner, paths)...)
		default:
			rest = append(rest, c)
		}
	}
	return rest
}

// Differences returns the changes that count. It leaves out the ignored paths, the order
// of unordered lists, and texts that differ only in their Unicode form.
func (l Leeway) Differences(diff world.Diff) world.Diff {
	return slices.DeleteFunc(Outside(l.sortLists(diff), l.Ignored), func(c world.Change) bool {
		return c.Op == world.Changed && value.Equal(Normalized(c.Before), Normalized(c.After))
	})
}

// Covered reports whether keys lead to or into what one of the paths names.
func Covered(paths []Path, keys []string) bool {
	return slices.ContainsFunc(paths, func(p Path) bool { return p.Covers(keys) })
}
