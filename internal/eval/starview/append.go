package starview

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Starlark's list cannot be filled lazily, so handing one out costs its length.
// A tool that only appends to a list should not pay that on each call. Where
// the program's syntax shows that a list is only appended to or measured, it
// therefore gets a listEnd.

// A listEnd stands for a list of a view that has not been read, and collects
// what is appended to it.
type listEnd struct {
	base     []any
	appended []starlark.Value
	// list is set once the whole list has been handed out.
	list *starlark.List
}

func (e *listEnd) whole() *starlark.List {
	if e.list == nil {
		e.list = starlark.NewList(append(views(e.base), e.appended...))
	}
	return e.list
}

func (e *listEnd) Type() string               { return "list" }
func (e *listEnd) String() string             { return e.whole().String() }
func (e *listEnd) Freeze()                    {}
func (e *listEnd) Truth() starlark.Bool       { return e.Len() > 0 }
func (e *listEnd) Hash() (uint32, error)      { return e.whole().Hash() }
func (e *listEnd) Iterate() starlark.Iterator { return e.whole().Iterate() }
func (e *listEnd) AttrNames() []string        { return nil }

func (e *listEnd) Len() int {
	if e.list != nil {
		return e.list.Len()
	}
	return len(e.base) + len(e.appended)
}

// Attr gives append or extend. Both run on a list of the appended items alone,
// unless the whole list has been read meanwhile.
func (e *listEnd) Attr(name string) (starlark.Value, error) {
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		target := e.list
		if target == nil {
			target = starlark.NewList(e.appended)
		}
		method, _ := target.Attr(name) // every list has both
		result, err := method.(*starlark.Builtin).CallInternal(thread, args, kwargs)
		for i := len(e.appended); e.list == nil && i < target.Len(); i++ {
			e.appended = append(e.appended, target.Index(i))
		}
		return result, err
	}), nil
}

// Binary implements +=.
func (e *listEnd) Binary(_ syntax.Token, y starlark.Value, _ starlark.Side) (starlark.Value, error) {
	if _, ok := y.(starlark.Iterable); !ok {
		return nil, nil
	}
	extend, _ := e.Attr("extend")
	_, err := extend.(*starlark.Builtin).CallInternal(nil, starlark.Tuple{y}, nil)
	return e, err
}

// listEnds is a Dict that gives a listEnd for each list that has not been read.
type listEnds struct{ *Dict }

func withListEnds(v starlark.Value) starlark.Value {
	if d, ok := v.(*Dict); ok && !d.frozen {
		return listEnds{d}
	}
	return v
}

func (d listEnds) Get(k starlark.Value) (starlark.Value, bool, error) {
	key, inBase := d.inBase(k)
	if list, ok := d.base.Get(key).([]any); ok && inBase && d.held[key] == nil {
		d.hold(key, &listEnd{base: list})
	}
	if end, ok := d.held[key].(*listEnd); ok && inBase {
		return end, true, nil
	}
	return d.Dict.Get(k)
}

// Attr returns the method get or setdefault.
func (d listEnds) Attr(name string) (starlark.Value, error) {
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		if (len(args) == 1 || len(args) == 2) && len(kwargs) == 0 {
			if v, found, _ := d.Get(args[0]); found {
				return v, nil
			}
		}
		return methods[name].BindReceiver(d.Dict).CallInternal(thread, args, kwargs)
	}), nil
}

// SetKey stores the result of `d[k] += x`. A listEnd that is already held under k has been updated in place.
func (d listEnds) SetKey(k, v starlark.Value) error {
	if end, ok := v.(*listEnd); ok {
		if key, _ := d.inBase(k); d.held[key] == v {
			return d.writable("insert into")
		}
		v = end.whole()
	}
	return d.Dict.SetKey(k, v)
}
