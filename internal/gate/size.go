package gate

import (
	"fmt"

	"github.com/proctor/proctor/value"
)

const (
	// maxDepth bounds nesting: a record that held more might be too deep to store.
	maxDepth = 200
	// maxValue bounds one call's arguments and one result, and maxTraffic all of a
	// trial's together, since the record holds them in memory until it ends.
	maxValue   = 16 << 20
	maxTraffic = 256 << 20
	// callSize is what a call's three events take, however small it is.
	callSize = 1 << 10
)

// An extent is about the length of a value as JSON, and how deep it is nested.
type extent struct{ size, depth int }

// measure stops once v is past a bound. A value that holds one list many times
// over takes little memory, and might take years to walk.
func measure(v any) (e extent) {
	e.add(v, 1)
	return e
}

func (e *extent) add(v any, depth int) bool {
	e.size += 4
	switch v := v.(type) {
	case string:
		e.size += len(v)
	case value.Number:
		e.size += len(v)
	case []any:
		e.depth = max(e.depth, depth)
		for _, item := range v {
			if !e.add(item, depth+1) {
				return false
			}
		}
	case value.Object:
		e.depth = max(e.depth, depth)
		for key, item := range v.All() {
			if e.size += len(key); !e.add(item, depth+1) {
				return false
			}
		}
	}
	return e.size <= maxValue
}

// carry counts a result towards the trial's traffic, unless the record cannot hold it.
func (g *Gate) carry(output any) error {
	switch e := measure(output); {
	case e.size > maxValue:
		return fmt.Errorf("its result is larger than %d MiB", maxValue>>20)
	case e.depth > maxDepth:
		return fmt.Errorf("its result is nested more than %d deep", maxDepth)
	default:
		g.traffic += e.size
		return nil
	}
}
