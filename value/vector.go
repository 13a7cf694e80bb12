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

func replaced[T any](items []T, at int, item T) []T {
	next := make([]T, max(len(items), at+1))
	copy(next, items)
	next[at] = item
	return next
}

// unshared yields, in order, the indexes that lie in a node which v and w do
// not share.
func (v vector[T]) unshared(w vector[T]) iter.Seq[int] {
	for v.shift < w.shift {
		v = v.taller()
	}
	for w.shift < v.shift {
		w = w.taller()
	}
	return func(yield func(int) bool) { unshared(v.root, w.root, v.shift, 0, yield) }
}

func unshared[T any](a, b *node[T], shift, first int, yield func(int) bool) bool {
	if a == b {
		return true
	}
	for at := range nodeWidth {
		if shift == 0 && !yield(first+at) {
			return false
		}
		if shift > 0 && !unshared(a.child(at), b.child(at), shift-nodeBits, first+at<<shift, yield) {
			return false
		}
	}
	return true
}
