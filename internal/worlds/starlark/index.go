package starlark

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"go.starlark.net/starlark"

	"github.com/proctor/proctor/internal/eval/starview"
	"github.com/proctor/proctor/value"
)

// An index finds entities by a key that a function computes from each. It scans a collection once
// per run, and afterwards only the entities that a trial has changed.
type index struct {
	key    *starlark.Function
	frozen bool
	known  atomic.Pointer[catalog]
}

// A catalog has the ids under each key, in order, for one version of a collection.
type catalog struct {
	collection value.Object
	ids        map[string][]string
}

func newIndex(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	x := &index{}
	return x, starlark.UnpackArgs(b.Name(), args, kwargs, "key", &x.key)
}

func (x *index) Name() string          { return "index" }
func (x *index) String() string        { return "<index by " + x.key.Name() + ">" }
func (x *index) Type() string          { return "index" }
func (x *index) Truth() starlark.Bool  { return true }
func (x *index) Hash() (uint32, error) { return x.key.Hash() }

func (x *index) Freeze() {
	if !x.frozen {
		x.frozen = true
		x.key.Freeze()
	}
}

func (x *index) CallInternal(caller *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var view *starview.Dict
	var wanted starlark.Value
	if err := starlark.UnpackPositionalArgs("index", args, kwargs, 2, &view, &wanted); err != nil {
		return nil, err
	}
	if !x.frozen {
		// Until the index is frozen, its function could return a different key each time.
		return nil, errors.New("index: make it at the top of the file, and use it in a tool or an act")
	}
	collection, err := starview.Value(view)
	if err != nil {
		return nil, fmt.Errorf("index: %w", err)
	}
	key, err := keyText(wanted)
	if err != nil {
		return nil, err
	}
	ids, err := x.find(caller.Local(contextKey).(context.Context), collection.(value.Object), key)
	return starview.Of(value.From(ids)), err
}

func (x *index) find(ctx context.Context, collection value.Object, key string) ([]string, error) {
	known := x.known.Load()
	var changed []string
	if known != nil {
		changed = slices.Collect(value.DifferingKeys(known.collection, collection))
	}
	if known == nil || len(changed) > collection.Len()/2 {
		ids, err := x.catalog(ctx, collection, collection.Keys())
		if err == nil {
			x.known.Store(&catalog{collection, ids})
		}
		return ids[key], err
	}
	fresh, err := x.catalog(ctx, collection, changed)
	found := slices.DeleteFunc(slices.Clone(known.ids[key]), func(id string) bool { return slices.Contains(changed, id) })
	found = append(found, fresh[key]...)
	if len(found) < 2 || collection == known.collection {
		return found, err
	}
	// Put the ids back in the collection's order.
	matches := map[string]bool{}
	for _, id := range found {
		matches[id] = true
	}
	return slices.DeleteFunc(collection.Keys(), func(id string) bool { return !matches[id] }), err
}

// catalog maps each key to its entities among ids. Each entity gets its own thread, so that a
// call's step count does not depend on which trial built the index.
func (x *index) catalog(ctx context.Context, collection value.Object, ids []string) (map[string][]string, error) {
	byKey := map[string][]string{}
	for _, id := range ids {
		entity, ok := collection.Lookup(id)
		if !ok {
			continue
		}
		keys, err := x.keysOf(ctx, entity)
		if err != nil {
			return nil, fmt.Errorf("index, at the entity %q: %w", id, err)
		}
		for _, key := range keys {
			byKey[key] = append(byKey[key], id)
		}
	}
	return byKey, nil
}

func (x *index) keysOf(ctx context.Context, entity any) ([]string, error) {
	thread, done := newThread(ctx, defaultSteps)
	defer done()
	view := starview.Of(entity)
	view.Freeze()
	given, err := starlark.Call(thread, x.key, starlark.Tuple{view}, nil)
	if err != nil {
		return nil, withLines(err)
	}
	var several starlark.Iterable = starlark.Tuple{given}
	if list, ok := given.(*starlark.List); ok {
		several = list
	}
	var keys []string
	for item := range starlark.Elements(several) {
		key, err := keyText(item)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return slices.Compact(slices.Sorted(slices.Values(keys))), nil
}

// keyText is the same for two keys exactly when they are equal.
func keyText(key starlark.Value) (string, error) {
	switch k := key.(type) {
	case starlark.String, starlark.Int, starlark.Bool, starlark.NoneType:
		return k.String(), nil
	case starlark.Float:
		if whole, err := starlark.NumberToInt(k); err == nil && whole.Float() == k {
			return whole.String(), nil
		}
		return k.String(), nil
	case starlark.Tuple:
		text := "("
		for _, item := range k {
			part, err := keyText(item)
			if err != nil {
				return "", err
			}
			text += part + ","
		}
		return text + ")", nil
	}
	return "", fmt.Errorf("index: a key is a string, a number, a bool, None or a tuple of those, not a %s", key.Type())
}
