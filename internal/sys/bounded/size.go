package bounded

import "github.com/proctor/proctor/value"

// An Extent is about the length of a value as JSON, the number of values in it,
// and how deep they are nested.
type Extent struct{ Size, Values, Depth int }

// Measure stops once v is larger than most. A value that holds one list many
// times over takes little memory, and might take years to walk.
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
