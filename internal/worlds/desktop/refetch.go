package desktop

import (
	"maps"
	"slices"

	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/world"
)

// An identity holds the properties that identify an element across observations. An element's id is
// valid only within one observation.
type identity struct {
	role, label, value string
	checked            bool
	frame              driver.Frame
	depth              int
}

func identify(e driver.Element) identity {
	return identity{e.Role, e.Label, e.Value, e.Checked, e.Frame, e.Depth}
}

func placed(f driver.Frame) bool { return f.Width > 0 && f.Height > 0 }

// refetch finds, in the window as it is now, the one element that the agent saw.
// With whole set, any other change in the window is refused too.
func refetch(then, now view, seen driver.Element, whole bool) (target driver.Element, err error) {
	if now.native != then.native || whole && !maps.Equal(content(then), content(now)) {
		return target, errMoved
	}
	var fits []driver.Element
	for _, e := range now.Elements {
		// Some trees list one control twice. Without a position on the screen, that cannot be told
		// from two identical controls.
		repeated := placed(e.Frame) && slices.ContainsFunc(fits, func(f driver.Element) bool { return identify(f) == identify(e) })
		if e.Role == seen.Role && e.Label == seen.Label && e.Value == seen.Value && !repeated {
			fits = append(fits, e)
		}
	}
	switch {
	case len(fits) > 1:
		return target, errAmbiguous
	case now.Truncated:
		return target, world.Refuse(codeCapture, "The window cannot be read in full, so the element may have a twin. Nothing was done.")
	case len(fits) == 0 || identify(fits[0]) != identify(seen):
		return target, errStale
	}
	return fits[0], nil
}

// content is a window's fingerprint.
func content(v view) map[identity]bool {
	set := make(map[identity]bool, len(v.Elements))
	for _, e := range v.Elements {
		set[identify(e)] = true
	}
	return set
}

// sameField finds a field again after its value has changed, or returns nil. It
// may have grown, or have a label that follows its value.
func sameField(all []driver.Element, was driver.Element) *driver.Element {
	for _, same := range []func(driver.Element) bool{
		func(e driver.Element) bool { return e.Label == was.Label },
		func(e driver.Element) bool {
			return placed(e.Frame) && e.Frame.X == was.Frame.X && e.Frame.Y == was.Frame.Y
		},
	} {
		fits := slices.DeleteFunc(slices.Clone(all), func(e driver.Element) bool { return e.Role != was.Role || e.Depth != was.Depth || !same(e) })
		if len(fits) == 1 {
			return &fits[0]
		}
	}
	return nil
}
