package value

import (
	"slices"
	"strings"
	"sync"
)

// A sharedArray holds the items of a list and of the longer lists that were
// made from it. Each of those lists is a prefix of items, so none sees what was
// appended after it was made.
type sharedArray struct {
	mu    sync.Mutex
	items []any
	// text is the shared buffer if the value is a string instead of a list.
	text strings.Builder
}

// Append returns o with items added to the end of the list at key, each as
// [From] converts it. If key holds no list, the items become a new one.
//
// The longer list shares its memory with the shorter one, so a series of
// appends costs as much as the items that it adds.
func (o Object) Append(key string, items ...any) Object {
	list, added := o.List(key), listOf(items)
	array := o.arrayOf(key)
	longer := array.extend(len(list), added)
	if longer == nil {
		array = &sharedArray{items: append(append([]any{}, list...), added...)}
		longer = slices.Clip(array.items)
	}
	return o.put([]member{{key, longer, array}})
}

// AppendText returns o with more added to the end of the text at key. Like
// [Object.Append], it costs as much as it adds.
func (o Object) AppendText(key, more string) Object {
	text, array := o.Text(key), o.arrayOf(key)
	longer, shared := array.extendText(len(text), more)
	if !shared {
		array = &sharedArray{}
		longer, _ = array.extendText(0, text+more)
	}
	return o.put([]member{{key, longer, array}})
}

// extendText returns the array's first n bytes with more after them. It reports
// false if there is no array, or if another text has already taken those places.
func (a *sharedArray) extendText(n int, more string) (string, bool) {
	if a == nil {
		return "", false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.text.Len() == n {
		a.text.WriteString(more)
	}
	if !strings.HasPrefix(a.text.String()[n:], more) {
		return "", false
	}
	return a.text.String()[:n+len(more)], true
}

func (o Object) arrayOf(key string) *sharedArray {
	switch {
	case !o.Has(key):
		return nil
	case o.m.many != nil:
		m, _ := o.m.many.find(key)
		return m.array
	}
	return o.m.few[indexOf(o.m.few, key)].array
}

// extend appends to the list of the array's first n items. It returns nil if
// there is no array, or if another list has already taken the places after n.
func (a *sharedArray) extend(n int, items []any) []any {
	if a == nil {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.items) != n {
		return nil
	}
	a.items = append(a.items, items...)
	return slices.Clip(a.items)
}
