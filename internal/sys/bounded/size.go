package bounded

import "github.com/proctor/proctor/value"

// An Extent is the size of a value: its approximate length as JSON, the number of values in it, and their depth.
type Extent struct{ Size, Values, Depth int }

// Measure returns the extent of v, but stops once the size passes most. A value that refers
// to one list many times takes little memory, but could take years to walk.
func Measure(v any, most int) (e Extent) {
	e.add(v, 1, most)
	return e
}

func (e *Extent) add(v any, depth, most int) bool {
	e.Size, e.Values = e.Size+4, e.Values+1
	switch v := v.(type) {
	case string:
		e.Size += len(v)
	case value.Number:
		e.Size += len(v)
	case []any:
		e.Depth = max(e.Depth, depth)
		for _, item := range v {
			if !e.add(item, depth+1, most) {
				return false
			}
		}
	case value.Object:
		e.Depth = max(e.Depth, depth)
		for key, item := range v.All() {
			e.Size += len(key)
			if !e.add(item, depth+1, most) {
				return false
			}
		}
	}
	return e.Size <= most
}
