package redact

import (
	"slices"
	"sync"

	"github.com/proctor/proctor/value"
)

// Seeds lets the Redactors of many scenarios read a seed that they share only
// once, where they know the same secrets. The zero Seeds is ready to use.
type Seeds struct {
	mu     sync.Mutex
	recent []redactedSeed
}

type redactedSeed struct {
	forms      []form
	raw, clean value.Object
}

// Sharing returns a Redactor like r that keeps its seeds in seeds.
func (r *Redactor) Sharing(seeds *Seeds) *Redactor { return &Redactor{forms: r.forms, seeds: seeds} }

func (r *Redactor) cleanSeed(raw value.Object) value.Object {
	const most = 8
	s := r.seeds
	if s == nil {
		return r.object(raw)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, seed := range s.recent {
		if seed.raw == raw && slices.Equal(seed.forms, r.forms) {
			return seed.clean
		}
	}
	clean := r.object(raw)
	s.recent = append(slices.Delete(s.recent, 0, max(len(s.recent)+1-most, 0)), redactedSeed{r.forms, raw, clean})
	return clean
}
