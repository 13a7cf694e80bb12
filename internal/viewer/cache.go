package viewer

import (
	"slices"
	"sync"
	"time"
)

// A cache keeps the last few values for a short time, so that paging through a run or a trial does
// not read it again for each page, nor the list of runs each time that the page asks for it.
type cache[K comparable, V any] struct {
	size int
	mu   sync.Mutex
	kept []cacheEntry[K, V]
}

type cacheEntry[K comparable, V any] struct {
	key   K
	value V
	read  time.Time
}

const cacheTime = 15 * time.Second

func (r *cache[K, V]) get(key K, read func() (V, error)) (V, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept = slices.DeleteFunc(r.kept, func(k cacheEntry[K, V]) bool { return time.Since(k.read) > cacheTime })
	if i := slices.IndexFunc(r.kept, func(k cacheEntry[K, V]) bool { return k.key == key }); i >= 0 {
		return r.kept[i].value, nil
	}
	v, err := read()
	if err == nil {
		r.kept = append(slices.Delete(r.kept, 0, max(len(r.kept)+1-r.size, 0)), cacheEntry[K, V]{key, v, time.Now()})
	}
	return v, err
}

func (r *cache[K, V]) forget(key K) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept = slices.DeleteFunc(r.kept, func(k cacheEntry[K, V]) bool { return k.key == key })
}
