package value

import (
	"iter"
	"slices"
)

// An Object is an immutable JSON object that keeps its keys in order. The zero
// Object is empty. A changed copy shares what did not change with the original,
// so a change to a large object costs about as much as one to a small object.
//
// Two Objects are == if one is an unchanged copy of the other; [Equal] compares
// their contents.
type Object struct{ m *members }

// members holds a small object as a slice and a large one as a table.
type members struct {
	few  []member
	many *table
}

type member struct {
	key   string
	value any
	// array is set if [Object.Append] or [Object.AppendText] made the value.
	array *sharedArray
}

// maxFew is the size up to which scanning and copying a slice is faster than a table. Most entities
// are smaller. A state with many collections is larger, and so is not copied whole on each write.
const maxFew = 24

// NewObject makes an Object from alternating keys and values, each value as
// [From] converts it. It panics unless each key is a string with a value.
func NewObject(pairs ...any) Object {
	return Object{}.With(pairs...)
}

// Len returns the number of keys.
func (o Object) Len() int {
	switch {
	case o.m == nil:
		return 0
	case o.m.many != nil:
		return o.m.many.live
	}
	return len(o.m.few)
}

// IsZero reports whether o has no keys, so that `omitzero` leaves it out.
func (o Object) IsZero() bool { return o.Len() == 0 }

// Lookup returns the value of key, and whether o has the key.
func (o Object) Lookup(key string) (any, bool) {
	switch {
	case o.m == nil:
		return nil, false
	case o.m.many != nil:
		return o.m.many.lookup(key)
	}
	if i := indexOf(o.m.few, key); i >= 0 {
		return o.m.few[i].value, true
	}
	return nil, false
}

// Has reports whether o has the key, even with a null value.
func (o Object) Has(key string) bool {
	_, ok := o.Lookup(key)
	return ok
}

// Get returns the value of key, or nil.
func (o Object) Get(key string) any {
	v, _ := o.Lookup(key)
	return v
}

// At returns the value that the keys lead to, through nested objects, or nil.
func (o Object) At(keys ...string) any {
	var v any = o
	for _, key := range keys {
		o, _ = v.(Object)
		v = o.Get(key)
	}
	return v
}

// Text returns the value of key if it is a string, or "".
func (o Object) Text(key string) string { return get[string](o, key) }

// Bool returns the value of key if it is a bool, or false.
func (o Object) Bool(key string) bool { return get[bool](o, key) }

// List returns the value of key if it is a list, or nil. The list is shared:
// copy it before changing it or appending to it.
func (o Object) List(key string) []any { return slices.Clip(get[[]any](o, key)) }

// Object returns the value of key if it is an object, or the empty object.
func (o Object) Object(key string) Object { return get[Object](o, key) }

// Int returns the value of key if it is a whole number, or 0.
func (o Object) Int(key string) int64 {
	i, _ := Int(o.Get(key))
	return i
}

func get[T any](o Object, key string) T {
	v, _ := o.Get(key).(T)
	return v
}

// All yields the keys and their values in order.
func (o Object) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		switch {
		case o.m == nil:
		case o.m.many != nil:
			o.m.many.each(yield)
		default:
			for _, m := range o.m.few {
				if !yield(m.key, m.value) {
					return
				}
			}
		}
	}
}

// Keys returns the keys in order.
func (o Object) Keys() []string {
	keys := make([]string, 0, o.Len())
	for key := range o.All() {
		keys = append(keys, key)
	}
	return keys
}

// With returns o with the keys set, given as to [NewObject]. A key that o has
// keeps its place, and a new one goes last.
func (o Object) With(pairs ...any) Object {
	if len(pairs) == 0 {
		return o
	}
	changes := make([]member, 0, 16)
	for i := 0; i < len(pairs); i += 2 {
		changes = append(changes, member{key: pairs[i].(string), value: From(pairs[i+1])})
	}
	return o.put(changes)
}

// put returns o with the changes applied. It copies a small object only once for all of them.
func (o Object) put(changes []member) Object {
	var few []member
	if o.m != nil {
		if t := o.m.many; t != nil {
			for _, m := range changes {
				t = t.put(m)
			}
			return Object{&members{many: t}}
		}
		few = o.m.few
	}
	m := withRoom(len(few) + len(changes))
	b := Builder{list: append(m.few, few...)}
	for _, change := range changes {
		b.add(change)
	}
	if m.few = b.list; len(m.few) == 0 || len(m.few) > maxFew {
		return b.Object()
	}
	return Object{m}
}

// withRoom returns empty members with room for n. The smallest take a single allocation, which
// matters because each chunk of a model's stream is made of several such objects.
func withRoom(n int) *members {
	switch {
	case n <= 1:
		m := new(inline[[1]member])
		m.few = m.room[:0]
		return &m.members
	case n <= 3:
		m := new(inline[[3]member])
		m.few = m.room[:0]
		return &m.members
	}
	return &members{few: make([]member, 0, n)}
}

type inline[Array any] struct {
	members
	room Array
}

// Without returns o without the key.
func (o Object) Without(key string) Object {
	switch {
	case !o.Has(key):
		return o
	case o.m.many != nil:
		return Object{&members{many: o.m.many.remove(key)}}
	}
	i := indexOf(o.m.few, key)
	return Object{&members{few: slices.Concat(o.m.few[:i], o.m.few[i+1:])}}
}

// DifferingKeys yields each key that only one of a and b has, or whose values
// are not [Equal]. The keys that b adds come in b's order. Where b was derived
// from a, the cost is that of the change, not of the objects.
func DifferingKeys(a, b Object) iter.Seq[string] {
	return func(yield func(string) bool) {
		if a == b {
			return
		}
		if a.m != nil && b.m != nil && a.m.many != nil && b.m.many != nil {
			a.m.many.differences(b.m.many, yield)
			return
		}
		if sameKeys(a, b) {
			for i, now := range b.m.few {
				if !Equal(a.m.few[i].value, now.value) && !yield(now.key) {
					return
				}
			}
			return
		}
		for key, now := range b.All() {
			if was, ok := a.Lookup(key); (!ok || !Equal(was, now)) && !yield(key) {
				return
			}
		}
		for key := range a.All() {
			if !b.Has(key) && !yield(key) {
				return
			}
		}
	}
}

// sameKeys reports whether two small objects have the same keys in the same order,
// as most versions of one object do.
func sameKeys(a, b Object) bool {
	return a.m != nil && b.m != nil && a.m.many == nil && b.m.many == nil &&
		slices.EqualFunc(a.m.few, b.m.few, func(x, y member) bool { return x.key == y.key })
}

func indexOf(list []member, key string) int {
	for i := range list {
		if list[i].key == key {
			return i
		}
	}
	return -1
}

// A Builder makes an Object key by key, without the copy that each call of
// [Object.With] makes. The zero Builder is ready to use.
type Builder struct {
	list  []member
	index map[string]int
}

// Add sets key to v, which must already be a value. It reports whether the key
// is new.
func (b *Builder) Add(key string, v any) bool { return b.add(member{key: key, value: v}) }

func (b *Builder) add(added member) bool {
	key := added.key
	if b.list == nil {
		b.list = make([]member, 0, 8)
	} else if b.index == nil && len(b.list) > maxFew {
		b.index = make(map[string]int, 2*len(b.list))
		for i, m := range b.list {
			b.index[m.key] = i
		}
	}
	i, found := b.index[key]
	if b.index == nil {
		i = indexOf(b.list, key)
		found = i >= 0
	}
	if found {
		b.list[i] = added
		return false
	}
	if b.index != nil {
		b.index[key] = len(b.list)
	}
	b.list = append(b.list, added)
	return true
}

// Object returns what was built and empties the Builder.
func (b *Builder) Object() Object {
	list := b.list
	*b = Builder{}
	switch {
	case len(list) == 0:
		return Object{}
	case len(list) > maxFew:
		return Object{&members{many: newTable(list)}}
	}
	return Object{&members{few: list}}
}
