package proctor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Func is a Go function as a tool, or an act, of a world whose state is an S.
// Its Claims and the other fields of its [world.Tool] may be set before it is
// given to [World].
type Func[S any] struct {
	world.Tool
	act  bool
	call func(context.Context, *S, value.Object) (any, error)
	err  error
}

// Tool makes a tool of f. The schema of its arguments is derived from the struct A:
// a field is required unless it has omitempty or omitzero, and a `jsonschema` tag
// describes it. To refuse a call, f returns a [*world.Error]; any other error, like
// a panic, ends the trial in `error`. Either way its changes are undone.
func Tool[S, A, R any](name, description string, f func(ctx context.Context, state *S, args A) (R, error), claims ...string) Func[S] {
	fn := Func[S]{Tool: world.Tool{Name: name, Description: description, Claims: claims}}
	schema, err := schemaOf[A]()
	fn.err = err
	if err == nil {
		fn.Schema, fn.err = json.Marshal(schema)
	}
	fn.call = func(ctx context.Context, state *S, sent value.Object) (any, error) {
		var args A
		if err := decode(normalizeIntegers(sent), &args); err != nil {
			return nil, world.Refuse("input_invalid", "Invalid arguments for %s: %v.", name, err)
		}
		result, err := f(ctx, state, args)
		if err != nil {
			return nil, err
		}
		return encode(result)
	}
	return fn
}

// Act is like [Tool], for what a scenario can make happen and an agent cannot.
func Act[S, A, R any](name string, f func(ctx context.Context, state *S, args A) (R, error)) Func[S] {
	fn := Tool(name, "", f)
	fn.act = true
	return fn
}

// World returns a kind of world whose state is an S: a struct whose fields are the
// collections, each best a map from id to entity. A scenario's `seed` is merged
// over the given one. The state is what encoding/json makes of S, and each call
// works on a fresh copy of that, so trials share nothing. An unexported field
// would not last, and is refused.
func World[S any](seed S, funcs ...Func[S]) world.Kind {
	return func(_ context.Context, settings value.Object) (*world.Definition, error) {
		if err := checkFieldsExported(reflect.TypeFor[S]()); err != nil {
			return nil, err
		}
		d := world.Definition{Fields: entityFields(reflect.TypeFor[S]())}
		for i, fn := range funcs {
			switch {
			case fn.err != nil:
				return nil, fmt.Errorf("the tool %s: %w", fn.Name, fn.err)
			case fn.Name == "" || fn.call == nil:
				return nil, fmt.Errorf("the world's function %d has no name, or was not made by Tool or Act", i+1)
			case slices.ContainsFunc(funcs[:i], func(other Func[S]) bool { return other.Name == fn.Name }):
				return nil, fmt.Errorf("the world has two tools or acts named %s", fn.Name)
			}
			if fn.act {
				d.Acts = append(d.Acts, fn.Tool)
			} else {
				d.Tools = append(d.Tools, fn.Tool)
			}
		}
		state, err := seeded(seed, settings)
		d.Collections = state.Keys()
		d.Open = func(context.Context) (world.World, error) { return &typedWorld[S]{funcs, state}, nil }
		return &d, err
	}
}

func seeded[S any](seed S, settings value.Object) (world.State, error) {
	base, err := snapshot(&seed)
	if err != nil {
		return base, err
	}
	var mistakes world.SettingErrors
	for key, v := range settings.All() {
		if _, isObject := v.(value.Object); key != "seed" {
			mistakes = append(mistakes, world.SettingError{Path: []string{key}, Message: fmt.Sprintf("unknown key %q in world; %s", key, suggest.Hint(key, []string{"seed"}))})
		} else if !isObject && v != nil {
			mistakes = append(mistakes, world.SettingError{Path: []string{key}, Message: "seed must be a mapping of collections"})
		}
	}
	// Collections are merged one at a time, so that each error points to the line of its collection.
	for name, collection := range settings.Object("seed").All() {
		var state S
		merged := normalizeIntegers(value.Merge(base, value.NewObject(name, collection)))
		if err := cmp.Or(decode(merged, &state), checkNameCase[S](merged)); err != nil {
			mistakes = append(mistakes, world.SettingError{Path: []string{"seed", name}, Message: err.Error()})
		} else if base, err = snapshot(&state); err != nil {
			return base, err
		}
	}
	if mistakes != nil {
		return base, mistakes
	}
	return base, nil
}

type typedWorld[S any] struct {
	funcs []Func[S]
	state world.State
}

func (w *typedWorld[S]) Call(ctx context.Context, name string, args value.Object) (any, error) {
	var state S
	if err := decode(w.state, &state); err != nil {
		return nil, fmt.Errorf("the state does not read back from its JSON: %w", err)
	}
	i := slices.IndexFunc(w.funcs, func(fn Func[S]) bool { return fn.Name == name })
	result, err := w.funcs[i].call(ctx, &state, args)
	if err != nil {
		return nil, err
	}
	next, err := snapshot(&state)
	if err == nil {
		w.state = next
	}
	return result, err
}

func (w *typedWorld[S]) Act(ctx context.Context, name string, args value.Object) (any, error) {
	return w.Call(ctx, name, args)
}

func (w *typedWorld[S]) Observe(context.Context) (world.State, error) { return w.state, nil }

func (w *typedWorld[S]) Close() error { return nil }
