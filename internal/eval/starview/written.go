package starview

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/proctor/proctor/value"
)

// Starlark's float cannot tell 3.10 from 3.1, and it can be compared with no
// type of ours. A number that keeps its digits is therefore a type of its own,
// which a program gets only on the way to where the number is written out.

// These are names of [Builtins]. The first makes a frozen Dict's numbers keep their digits,
// and the second turns such a value back into one with ordinary numbers.
const (
	AsWrittenName = "<as written>"
	PlainName     = "<plain>"
)

// A written is a number that prints with the digits of its source, such as 3.10.
type written struct {
	starlark.Value
	digits value.Number
}

func (w written) String() string { return string(w.digits) }

// Binary computes with the plain number.
func (w written) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	if side == starlark.Left {
		return starlark.Binary(op, w.Value, plain(other))
	}
	return starlark.Binary(op, plain(other), w.Value)
}

// OfWritten is [Of] for a value whose numbers keep their digits.
func OfWritten(v any) starlark.Value {
	switch v := v.(type) {
	case value.Number:
		if n := number(v); n.String() != string(v) {
			return written{n, v}
		}
	case []any:
		items := make([]starlark.Value, len(v))
		for i, item := range v {
			items[i] = OfWritten(item)
		}
		return starlark.NewList(items)
	case value.Object:
		return &Dict{base: v, frozen: true, asWritten: true}
	}
	return Of(v)
}

func asWritten(v starlark.Value) starlark.Value {
	if d, ok := v.(*Dict); ok && d.frozen && d.held == nil && d.added == nil {
		return OfWritten(d.base)
	}
	return v
}

func plain(v starlark.Value) starlark.Value {
	switch v := v.(type) {
	case written:
		return v.Value
	case starlark.Tuple:
		return plainItems(v)
	case *starlark.List:
		return starlark.NewList(plainItems(v))
	case *Dict:
		if v.added == nil {
			return &Dict{base: v.base, held: v.held, frozen: v.frozen}
		}
		d := &Dict{}
		for _, item := range v.Items() {
			_ = d.SetKey(item[0], plain(item[1])) // the key comes from a dict, and d is new
		}
		return d
	}
	return v
}

func plainItems(list starlark.Indexable) starlark.Tuple {
	items := make(starlark.Tuple, list.Len())
	for i := range items {
		items[i] = plain(list.Index(i))
	}
	return items
}
