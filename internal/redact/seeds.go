package redact

import (
	"slices"
	"sync"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Seeds lets the Redactors of many scenarios read a seed that they share only
// once, where they know the same secrets. The zero Seeds is ready to use.
type Seeds struct {
	mu     sync.Mutex
	recent []redactedSeed
	read   []readSeed
}

// mostSeeds is how many a Seeds keeps.
const mostSeeds = 8

type readSeed struct {
	raw         value.Object
	credentials []world.Secret
}

type redactedSeed struct {
	secrets    []world.Secret
	raw, clean value.Object
}

// Sharing returns a Redactor like r that keeps its seeds in seeds.
func (r *Redactor) Sharing(seeds *Seeds) *Redactor { return &Redactor{known: r.known, seeds: seeds} }

// LearnSeed is [Redactor.Learn] for a world's first state, whose credentials an
// error may quote though no result has held them.
func (r *Redactor) LearnSeed(raw value.Object) *Redactor {
	if last := r.withSeed.Load(); last != nil && last.raw == raw {
		return last.redactor
	}
	learnt := r.learn(r.seeds.credentials(raw))
	r.withSeed.Store(&seedLearnt{raw, learnt})
	return learnt
}

// A seedLearnt is a seed, and a Redactor that knows its credentials.
type seedLearnt struct {
	raw      value.Object
	redactor *Redactor
}

func (s *Seeds) credentials(raw value.Object) []world.Secret {
	if s == nil {
		return credentialsIn(raw)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.read, func(seed readSeed) bool { return seed.raw == raw }); i >= 0 {
		return s.read[i].credentials
	}
	found := credentialsIn(raw)
	s.read = append(slices.Delete(s.read, 0, max(len(s.read)+1-mostSeeds, 0)), readSeed{raw, found})
	return found
}

func (r *Redactor) cleanSeed(raw value.Object) value.Object {
	s := r.seeds
	if s == nil {
		return r.object(raw)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, seed := range s.recent {
		if seed.raw == raw && slices.Equal(seed.secrets, r.secrets) {
			return seed.clean
		}
	}
	clean := r.object(raw)
	s.recent = append(slices.Delete(s.recent, 0, max(len(s.recent)+1-mostSeeds, 0)), redactedSeed{r.secrets, raw, clean})
	return clean
}
