// Package document reads YAML and JSON files into trees that remember where
// each part was written, so that every mistake can be given its line.
package document

import (
	"slices"
	"strconv"

	"github.com/proctor/proctor/value"
)

// A Shape is what a Node holds.
type Shape int

// The shapes of a node.
const (
	Scalar Shape = iota
	List
	Map
)

// A Node is one value in a file. A nil Node is a key that was not given, and
// reads like null. An alias shares its anchor's Node, so nodes are never changed.
type Node struct {
	Pos
	Shape Shape
	// Value is a scalar's value, and Text is how it was written.
	Value  any
	Text   string
	Items  []*Node
	Fields []Field
	// Slip is set if the value that was read is probably not the one that the author meant.
	Slip *Slip
	// bare says that a scalar has no quotes and no tag.
	bare bool
}

// A Field is one key of a mapping.
type Field struct {
	Pos
	Key  string
	Node *Node
}

// IsNull reports whether the value is missing, empty or null.
func (n *Node) IsNull() bool { return n == nil || n.Shape == Scalar && n.Value == nil }

// Field returns the field with the key, or nil.
func (n *Node) Field(key string) *Field {
	if n != nil {
		for i := range n.Fields {
			if n.Fields[i].Key == key {
				return &n.Fields[i]
			}
		}
	}
	return nil
}

// Get returns the value of the key, or nil.
func (n *Node) Get(key string) *Node {
	if f := n.Field(key); f != nil {
		return f.Node
	}
	return nil
}

// Locate returns the position of the path below n, or of as much of it as exists.
func (n *Node) Locate(path ...string) Pos {
	_, at, _ := n.Descend(path...)
	return at
}

// Descend follows as much of the path as exists. It returns the node there, the position
// of its key, and the rest of the path.
func (n *Node) Descend(path ...string) (_ *Node, at Pos, rest []string) {
	for at = n.Pos; len(path) > 0; path = path[1:] {
		if f := n.Field(path[0]); f != nil {
			n, at = f.Node, f.Pos
		} else if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(n.Items) {
			n, at = n.Items[i], n.Items[i].Pos
		} else {
			break
		}
	}
	return n, at, path
}

// Data returns the node as a value.
func (n *Node) Data() any { return n.DataWith(func(n *Node) any { return n.Value }) }

// DataWith is like [Node.Data], but lets scalar give the value of each scalar.
func (n *Node) DataWith(scalar func(*Node) any) any {
	switch {
	case n == nil:
		return nil
	case n.Shape == List:
		list := make([]any, len(n.Items))
		for i, item := range n.Items {
			list[i] = item.DataWith(scalar)
		}
		return list
	case n.Shape == Map:
		var b value.Builder
		for _, f := range n.Fields {
			b.Add(f.Key, f.Node.DataWith(scalar))
		}
		return b.Object()
	}
	return scalar(n)
}

// With returns the mapping n with f in place of the field of the same key, or
// after the others.
func (n *Node) With(f Field) *Node {
	next := *n
	next.Fields = slices.Clone(n.Fields)
	if old := next.Field(f.Key); old != nil {
		*old = f
	} else {
		next.Fields = append(next.Fields, f)
	}
	return &next
}

// Without returns the mapping n without the key.
func (n *Node) Without(key string) *Node {
	next := *n
	next.Fields = slices.DeleteFunc(slices.Clone(n.Fields), func(f Field) bool { return f.Key == key })
	return &next
}

// Merge lays over on top of base: mappings key by key at any depth, and
// anything else as a whole.
func Merge(base, over *Node) *Node {
	if base == nil || base.Shape != Map || over.Shape != Map {
		return over
	}
	merged := &Node{Pos: over.Pos, Shape: Map, Fields: slices.Clone(base.Fields)}
	index := make(map[string]int, len(base.Fields))
	for i, f := range base.Fields {
		index[f.Key] = i
	}
	for _, f := range over.Fields {
		if i, ok := index[f.Key]; ok {
			merged.Fields[i] = Field{Pos: f.Pos, Key: f.Key, Node: Merge(base.Fields[i].Node, f.Node)}
		} else {
			merged.Fields = append(merged.Fields, f)
		}
	}
	return merged
}

// AsTyped returns a copy of n in which values such as True and +5 become the text that was
// written, if they are direct children of one of the keys. A program's arguments must reach
// it unchanged. Everything under the key named by except is left alone.
func (n *Node) AsTyped(except string, keys ...string) *Node {
	var retype func(n *Node, parent, own string) *Node
	retype = func(n *Node, parent, own string) *Node {
		if own == except {
			return n
		}
		next := *n
		if _, text := n.Value.(string); !text && n.Value != nil && slices.Contains(keys, parent) && value.JSON(n.Value) != n.Text {
			next.Value = n.Text
		}
		next.Items, next.Fields = slices.Clone(n.Items), slices.Clone(n.Fields)
		for i, item := range n.Items {
			next.Items[i] = retype(item, own, "")
		}
		for i, f := range n.Fields {
			next.Fields[i].Node = retype(f.Node, own, f.Key)
		}
		return &next
	}
	return retype(n, "", "")
}
