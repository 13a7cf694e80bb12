package value

import (
	"hash/maphash"
	"slices"
)

// A table holds a large object: its members in slots, in order, and a hash
// index over the slots. A removed member leaves a nil slot, so that the others
// keep their places and two versions can be compared slot by slot.
type table struct {
	slots   vector[*member]
	buckets vector[[]int]
	live    int
}

// hashSeed varies between processes. Nothing that can be observed depends on it.
var hashSeed = maphash.MakeSeed()

func newTable(list []member) *table {
	slots := make([]*member, len(list))
	for i := range list {
		slots[i] = &list[i]
	}
	t := &table{slots: newVector(slots), live: len(list)}
	t.reindex()
	return t
}

func (t *table) reindex() {
	buckets := make([][]int, t.slots.len)
	for i := range t.slots.len {
		if m := t.slots.at(i); m != nil {
			b := bucketOf(m.key, len(buckets))
			buckets[b] = append(buckets[b], i)
		}
	}
	t.buckets = newVector(buckets)
}

func bucketOf(key string, buckets int) int {
	return int(maphash.String(hashSeed, key) % uint64(buckets))
}

// find returns the member with the key and its slot, or nil.
func (t *table) find(key string) (*member, int) {
	for _, i := range t.buckets.at(bucketOf(key, t.buckets.len)) {
		if m := t.slots.at(i); m != nil && m.key == key {
			return m, i
		}
	}
	return nil, 0
}

func (t *table) lookup(key string) (any, bool) {
	if m, _ := t.find(key); m != nil {
		return m.value, true
	}
	return nil, false
}

func (t *table) put(added member) *table {
	key := added.key
	next := *t
	if m, i := t.find(key); m != nil {
		next.slots = t.slots.set(i, &added)
		return &next
	}
	next.live++
	next.slots = t.slots.set(t.slots.len, &added)
	if next.slots.len > 4*t.buckets.len {
		next.reindex()
		return &next
	}
	b := bucketOf(key, t.buckets.len)
	next.buckets = t.buckets.set(b, append(slices.Clip(t.buckets.at(b)), t.slots.len))
	return &next
}

func (t *table) remove(key string) *table {
	_, i := t.find(key)
	return &table{slots: t.slots.set(i, nil), buckets: t.buckets, live: t.live - 1}
}

func (t *table) each(yield func(string, any) bool) {
	for i := range t.slots.len {
		if m := t.slots.at(i); m != nil && !yield(m.key, m.value) {
			return
		}
	}
}

// differences reads only the slots that the two tables do not share. A key may
// sit in different slots of unrelated tables, so it is then looked up by name.
func (t *table) differences(next *table, yield func(string) bool) {
	for was, now := range changed(t.slots, next.slots) {
		if was != nil && now != nil && was.key == now.key {
			if !Equal(was.value, now.value) && !yield(now.key) {
				return
			}
			continue
		}
		if was != nil {
			if m, _ := next.find(was.key); m == nil && !yield(was.key) {
				return
			}
		}
		if now != nil {
			if m, _ := t.find(now.key); (m == nil || !Equal(m.value, now.value)) && !yield(now.key) {
				return
			}
		}
	}
}
