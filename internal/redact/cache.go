package redact

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"sync"
	"sync/atomic"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A cache keeps the results of a costly function, so that what many trials share is read only once.
type cache[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]V
}

// get returns the result for key, and computes it if necessary. A cache that
// already holds limit results is emptied first.
func (c *cache[K, V]) get(key K, limit int, compute func(K) V) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	result, ok := c.results[key]
	if !ok {
		if c.results == nil || len(c.results) >= limit {
			c.results = map[K]V{}
		}
		result = compute(key)
		c.results[key] = result
	}
	return result
}

// cleanTexts has the hashes of recent texts in which a scan found nothing. Most texts are
// scanned several times: to learn from them, to redact them, and again in the next trial.
var cleanTexts [1 << 14]atomic.Uint64

// cachedScan calls scan, unless that is known to find nothing in text. Each kind of scan
// has a random seed of its own, so nobody can make two texts with the same 64-bit hash.
func cachedScan(seed maphash.Seed, text string, scan func(string) []span) []span {
	hash := maphash.String(seed, text)
	slot := &cleanTexts[hash%uint64(len(cleanTexts))]
	if slot.Load() == hash {
		return nil
	}
	found := scan(text)
	if found == nil {
		slot.Store(hash)
	}
	return found
}

// Seeds lets the Redactors of many scenarios share their work on a world's first
// state, which may be very large. The zero Seeds is ready to use.
type Seeds struct {
	credentials cache[value.Object, []world.Secret]
	redacted    cache[seedAndSecrets, value.Object]
}

type seedAndSecrets struct {
	seed    value.Object
	secrets string
}

const maxSeeds = 8

// Sharing returns a Redactor like r that shares its work on seeds with others.
func (r *Redactor) Sharing(seeds *Seeds) *Redactor {
	return &Redactor{known: r.known, seeds: cmp.Or(seeds, r.seeds)}
}

// learnSeed learns from a world's first state. An error message may quote
// a credential from there, even though no tool has returned it.
func (r *Redactor) learnSeed(seed value.Object) *Redactor {
	return r.withSeed.get(seed, 1, func(value.Object) *Redactor {
		return r.learn(r.seeds.credentials.get(seed, maxSeeds, func(value.Object) []world.Secret { return finder{}.in(seed) }))
	})
}

func (r *Redactor) redactSeed(seed value.Object) value.Object {
	key := seedAndSecrets{seed, fmt.Sprintf("%q", r.secrets)}
	return r.seeds.redacted.get(key, maxSeeds, func(seedAndSecrets) value.Object { return r.object(seed) })
}
