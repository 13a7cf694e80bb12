package value

import "iter"

// A vector is a persistent array: a trie in which setting an item copies one
// node at each level and shares the rest.
type vector[T any] struct {
	root  *node[T]
	shift int // how far an index is shifted to pick among the root's children
	len   int
}

const (
	nodeBits  = 4
	nodeWidth = 1 << nodeBits
	nodeMask  = nodeWidth - 1
)

// A node has items at the lowest level and children above it.
type node[T any] struct {
	children []*node[T]
	items    []T
}

func newVector[T any](items []T) vector[T] {
	v := vector[T]{len: len(items)}
	var level []*node[T]
	for i := 0; i < len(items); i += nodeWidth {
		level = append(level, &node[T]{items: items[i:min(i+nodeWidth, len(items))]})
	}
	for ; len(level) > 1; v.shift += nodeBits {
		var above []*node[T]
		for i := 0; i < len(level); i += nodeWidth {
			above = append(above, &node[T]{children: level[i:min(i+nodeWidth, len(level))]})
		}
		level = above
	}
	v.root = level[0]
	return v
}

// at returns the zero T past the end.
func (v vector[T]) at(i int) (item T) {
	if i >= v.len {
		return item
	}
	n := v.root
	for shift := v.shift; shift > 0; shift -= nodeBits {
		n = n.children[i>>shift&nodeMask]
	}
	return n.items[i&nodeMask]
}

// set replaces item i, or appends if i is the length.
func (v vector[T]) set(i int, item T) vector[T] {
	if i == nodeWidth<<v.shift {
		v = v.taller()
	}
	return vector[T]{root: v.root.set(v.shift, i, item), shift: v.shift, len: max(v.len, i+1)}
}

func (v vector[T]) taller() vector[T] {
	return vector[T]{root: &node[T]{children: []*node[T]{v.root}}, shift: v.shift + nodeBits, len: v.len}
}

func (n *node[T]) set(shift, i int, item T) *node[T] {
	if n == nil {
		n = &node[T]{}
	}
	at := i >> shift & nodeMask
	if shift == 0 {
		return &node[T]{items: replaced(n.items, at, item)}
	}
	return &node[T]{children: replaced(n.children, at, n.child(at).set(shift-nodeBits, i, item))}
}

func (n *node[T]) child(at int) *node[T] {
	if n == nil || at >= len(n.children) {
		return nil
	}
	return n.children[at]
}

func (n *node[T]) item(at int) (item T) {
	if n == nil || at >= len(n.items) {
		return item
	}
	return n.items[at]
}

func replaced[T any](items []T, at int, item T) []T {
	next := make([]T, max(len(items), at+1))
	copy(next, items)
	next[at] = item
	return next
}

// changed yields, in order, the items that differ at one index of v and w. It
// does not read the nodes that they share.
func changed[T comparable](v, w vector[T]) iter.Seq2[T, T] {
	for v.shift < w.shift {
		v = v.taller()
	}
	for w.shift < v.shift {
		w = w.taller()
	}
	return func(yield func(T, T) bool) { changedUnder(v.root, w.root, v.shift, yield) }
}

func changedUnder[T comparable](a, b *node[T], shift int, yield func(T, T) bool) bool {
	if a == b {
		return true
	}
	for at := range nodeWidth {
		if was, now := a.item(at), b.item(at); was != now && !yield(was, now) {
			return false
		}
		if shift > 0 && !changedUnder(a.child(at), b.child(at), shift-nodeBits, yield) {
			return false
		}
	}
	return true
}
