package starview

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"
)

var methods = map[string]*starlark.Builtin{
	"clear":      method("clear", 0, 0, (*Dict).clear),
	"get":        method("get", 1, 2, (*Dict).get),
	"items":      method("items", 0, 0, (*Dict).items),
	"keys":       method("keys", 0, 0, (*Dict).keys),
	"pop":        method("pop", 1, 2, (*Dict).pop),
	"popitem":    method("popitem", 0, 0, (*Dict).popitem),
	"setdefault": method("setdefault", 1, 2, (*Dict).setdefault),
	"update":     starlark.NewBuiltin("update", update),
	"values":     method("values", 0, 0, (*Dict).values),
}

func (d *Dict) AttrNames() []string { return slices.Sorted(maps.Keys(methods)) }

func (d *Dict) Attr(name string) (starlark.Value, error) {
	if m, ok := methods[name]; ok {
		return m.BindReceiver(d), nil
	}
	return nil, nil
}

// method returns a dict method whose arguments are at most a key and a default. Those not given are nil.
func method(name string, least, most int, do func(d *Dict, key, otherwise starlark.Value) (starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		var key, otherwise starlark.Value
		if err := starlark.UnpackPositionalArgs(name, args, kwargs, least, []any{&key, &otherwise}[:most]...); err != nil {
			return nil, err
		}
		v, err := do(b.Receiver().(*Dict), key, otherwise)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", name, err)
		case v == nil:
			return starlark.None, nil
		}
		return v, nil
	})
}

func (d *Dict) clear(_, _ starlark.Value) (starlark.Value, error) {
	err := d.writable("clear")
	if err == nil {
		*d = Dict{}
	}
	return nil, err
}

func (d *Dict) get(key, otherwise starlark.Value) (starlark.Value, error) {
	if v, found, err := d.Get(key); found || err != nil {
		return v, err
	}
	return otherwise, nil
}

func (d *Dict) items(_, _ starlark.Value) (starlark.Value, error) {
	list := make([]starlark.Value, d.Len())
	for i, item := range d.Items() {
		list[i] = item
	}
	return starlark.NewList(list), nil
}

func (d *Dict) keys(_, _ starlark.Value) (starlark.Value, error) {
	return starlark.NewList(d.Keys()), nil
}

func (d *Dict) values(_, _ starlark.Value) (starlark.Value, error) {
	list := make([]starlark.Value, d.Len())
	for i, item := range d.Items() {
		list[i] = item[1]
	}
	return starlark.NewList(list), nil
}

func (d *Dict) pop(key, otherwise starlark.Value) (starlark.Value, error) {
	if v, found, err := d.remove(key); found || err != nil {
		return v, err
	}
	if otherwise == nil {
		return nil, fmt.Errorf("missing key %s", key)
	}
	return otherwise, nil
}

// popitem takes the first, as Starlark's does and Python's does not.
func (d *Dict) popitem(_, _ starlark.Value) (starlark.Value, error) {
	if d.Len() == 0 {
		return nil, errors.New("empty dict")
	}
	key := d.Keys()[0]
	v, _, err := d.remove(key)
	return starlark.Tuple{key, v}, err
}

func (d *Dict) setdefault(key, otherwise starlark.Value) (starlark.Value, error) {
	if v, found, err := d.Get(key); found || err != nil {
		return v, err
	}
	if otherwise == nil {
		otherwise = starlark.None
	}
	return otherwise, d.SetKey(key, otherwise)
}

func update(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	given := new(starlark.Dict)
	own, _ := given.Attr("update") // a dict has it
	if _, err := own.(*starlark.Builtin).CallInternal(thread, args, kwargs); err != nil {
		return nil, err
	}
	return starlark.None, b.Receiver().(*Dict).setAll(given.Items())
}
