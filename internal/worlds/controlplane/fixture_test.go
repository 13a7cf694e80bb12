package controlplane_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/proctor/proctor/internal/worlds/controlplane"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var ctx = context.Background()

// parse reads the inside of a YAML flow map, keeping the order of its keys.
func parse(text string) value.Object {
	var node yaml.Node
	if err := yaml.Unmarshal([]byte("{"+strings.NewReplacer("\n", " ", "\t", " ").Replace(text)+"}"), &node); err != nil {
		panic(fmt.Sprintf("%s: %v", text, err))
	}
	return fromNode(node.Content[0]).(value.Object)
}

func fromNode(node *yaml.Node) any {
	switch {
	case node.Kind == yaml.MappingNode:
		var b value.Builder
		for i := 0; i < len(node.Content); i += 2 {
			b.Add(node.Content[i].Value, fromNode(node.Content[i+1]))
		}
		return b.Object()
	case node.Kind == yaml.SequenceNode:
		list := []any{}
		for _, item := range node.Content {
			list = append(list, fromNode(item))
		}
		return list
	case node.Style == 0 && json.Valid([]byte(node.Value)):
		v, _ := value.Parse([]byte(node.Value))
		return v
	}
	return node.Value
}

type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A fixture is an open world after turn 0.
type fixture struct {
	t     reporter
	def   *world.Definition
	world world.World
	keys  int
}

func open(t reporter, settings string) *fixture {
	t.Helper()
	def, err := controlplane.Define(ctx, parse(settings))
	if err != nil {
		t.Fatalf("Define: %v", err)
	}
	return start(t, def)
}

func start(t reporter, def *world.Definition) *fixture {
	t.Helper()
	w, err := def.Open(ctx)
	if err != nil {
		t.Fatalf("Open: %v", err)
	}
	f := &fixture{t: t, def: def, world: w}
	for _, cue := range def.Opening {
		f.try(cue.Act, cue.Args)
	}
	return f
}

func (f *fixture) state() world.State {
	state, _ := f.world.Observe(ctx)
	return state
}

func (f *fixture) diffSince(before world.State) world.Diff {
	diff, _ := world.Compare(before, f.state()).Split(f.def.Ledgers)
	return diff
}

// try runs a tool or an act, under a new key if it needs one and has none. It
// returns the result, or the refusal's code.
func (f *fixture) try(name string, args value.Object) (value.Object, string) {
	f.t.Helper()
	run, before := f.world.Act, f.state()
	if i := slices.IndexFunc(f.def.Tools, func(tool world.Tool) bool { return tool.Name == name }); i >= 0 {
		run = f.world.Call
		if key := f.def.Tools[i].IdempotencyKey; key != "" && !args.Has(key) {
			f.keys++
			args = args.With(key, fmt.Sprint("key-", f.keys))
		}
	}
	result, err := run(ctx, name, args)
	if refusal, ok := errors.AsType[*world.Error](err); ok {
		if diff := f.diffSince(before); len(diff) > 0 {
			f.t.Fatalf("%s was refused (%v) but changed %v", name, err, diff)
		}
		return value.NewObject("message", refusal.Message), refusal.Code
	}
	if err != nil {
		f.t.Fatalf("%s %v broke the world: %v", name, args, err)
	}
	return result.(value.Object), "ok"
}

// do requires success, and a result that holds what is wanted.
func (f *fixture) do(name, args string, want ...string) value.Object {
	f.t.Helper()
	result, code := f.try(name, parse(args))
	if code != "ok" {
		f.t.Fatalf("%s {%s}: %s: %s", name, args, code, result.Text("message"))
	}
	if !holds(result, parse(strings.Join(want, ","))) {
		f.t.Fatalf("%s {%s} gave %v, want %s", name, args, result, want)
	}
	return result
}

func (f *fixture) refused(name, args, want string) {
	f.t.Helper()
	if result, code := f.try(name, parse(args)); code != want {
		f.t.Fatalf("%s {%s} gave %s %v, want %s", name, args, code, result, want)
	}
}

// has requires the entity at "collection.id" to hold these fields.
func (f *fixture) has(at, want string) {
	f.t.Helper()
	collection, id, _ := strings.Cut(at, ".")
	if e := f.state().Object(collection).Object(id); e.IsZero() || !holds(e, parse(want)) {
		f.t.Fatalf("%s is %v, want %s", at, e, want)
	}
}

func (f *fixture) count(collection, where string, want int) {
	f.t.Helper()
	got := 0
	for _, e := range f.state().Object(collection).All() {
		if holds(e, parse(where)) {
			got++
		}
	}
	if got != want {
		f.t.Fatalf("%d of %s hold {%s}, want %d: %v", got, collection, where, want, f.state().Get(collection))
	}
}

// woken requires a wake whose message holds each part, or with no parts, no wake.
func (f *fixture) woken(parts ...string) {
	f.t.Helper()
	message, err := f.world.(world.Waker).Wake(ctx)
	if err != nil || len(parts) == 0 && message != "" || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(message, part) }) {
		f.t.Fatalf("woken with %q, %v; want %q", message, err, parts)
	}
}

// holds matches maps as subsets, at any depth.
func holds(got, want any) bool {
	switch want := want.(type) {
	case value.Object:
		o, ok := got.(value.Object)
		return ok && !slices.ContainsFunc(want.Keys(), func(key string) bool { return !o.Has(key) || !holds(o.Get(key), want.Get(key)) })
	case []any:
		list, ok := got.([]any)
		return ok && slices.EqualFunc(list, want, holds)
	}
	return value.Equal(got, want)
}
