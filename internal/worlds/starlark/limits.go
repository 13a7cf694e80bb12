package starlark

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/proctor/proctor/internal/eval/starview"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const (
	// defaultSteps ends a call that would run for more than about a second.
	defaultSteps = 20_000_000
	maxCallDepth = 1000
	// maxResult and maxGrowth are in bytes of JSON.
	maxResult = 4 << 20
	maxGrowth = 64 << 20
)

var (
	errLargeResult = fmt.Errorf("it is larger than %d MiB; return a part, or a page at a time", maxResult>>20)
	errLargeState  = fmt.Errorf("it has grown by more than %d MiB since the trial began", maxGrowth>>20)
)

// A sizeLimit measures values, and stops once they exceed its room. A value whose parts are shared
// may be far too large to measure by encoding it.
type sizeLimit struct {
	room int
	full error
}

func (s *sizeLimit) weigh(v any, depth int) error {
	if depth > starview.MaxDepth {
		return starview.ErrTooDeep
	}
	switch v := v.(type) {
	case string:
		s.room -= len(v) + len(`"",`)
	case value.Number:
		s.room -= len(v) + len(`,`)
	case []any:
		s.room -= len(`[],`)
		for _, item := range v {
			if err := s.weigh(item, depth+1); err != nil {
				return err
			}
		}
	case value.Object:
		s.room -= len(`{},`)
		for key, item := range v.All() {
			s.room -= len(key) + len(`"":`)
			if err := s.weigh(item, depth+1); err != nil {
				return err
			}
		}
	default:
		s.room -= len(`null,`)
	}
	if s.room < 0 {
		return s.full
	}
	return nil
}

func checkResult(v any) error { return (&sizeLimit{maxResult, errLargeResult}).weigh(v, 0) }

// growth returns grown plus the bytes that a call added to the state. It reads only the changes.
func growth(grown int, before, after world.State) (int, error) {
	diff := world.Compare(before, after)
	// A key counts as well, since it may be as long as any value.
	entry := func(c world.Change, v any) any {
		if c.Appended {
			return []any{v}
		}
		return []any{c.Path[len(c.Path)-1], v}
	}
	const ample = 1 << 30
	freed := sizeLimit{room: ample}
	for _, c := range diff {
		if c.Op != world.Added {
			_ = freed.weigh(entry(c, c.Before), 0) // The old value has already passed the limits.
		}
	}
	s := sizeLimit{maxGrowth - grown + ample - freed.room, errLargeState}
	for _, c := range diff {
		if c.Op == world.Removed {
			continue
		}
		if err := s.weigh(entry(c, c.After), len(c.Path)-1); err != nil {
			return 0, err
		}
	}
	return maxGrowth - s.room, nil
}

var absolute = regexp.MustCompile(`^([/\\]|[A-Za-z]:)`)

// checkLoad keeps load to Starlark files that move with the scenario. Whatever it
// reads is stored with the run.
func checkLoad(name string) error {
	switch {
	case absolute.MatchString(name):
		return errors.New("the path must be relative to this file")
	case !strings.EqualFold(path.Ext(name), ".star"):
		return errors.New("only a .star file can be loaded; data belongs in the scenario's `seed`")
	}
	return nil
}
