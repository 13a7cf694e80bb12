package starview_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
	"pgregory.net/rapid"

	"github.com/proctor/proctor/internal/eval/starview"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
)

var dialect = &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}

// A machine runs statements on the registers a, b and c, and on root.
type machine struct {
	viewed bool
	names  starlark.StringDict
}

func newMachine(viewed bool, root starlark.Value) *machine {
	return &machine{viewed, starlark.StringDict{"root": root, "a": root, "b": root, "c": root, "out": starlark.None}}
}

func (m *machine) run(t rapid.TB, code string) error {
	source := "def step(root, a, b, c, out):\n  " + strings.ReplaceAll(code, "\n", "\n  ") + "\n  return a, b, c, out\n"
	file, err := dialect.Parse("step", source, 0)
	if err != nil {
		t.Fatalf("%s: %v", code, err)
	}
	var builtins starlark.StringDict
	if m.viewed {
		starview.Rewrite(file)
		builtins = starview.Builtins
	}
	program, err := starlark.FileProgram(file, builtins.Has)
	if err != nil {
		t.Fatalf("%s: %v", code, err)
	}
	thread, n := &starlark.Thread{}, m.names
	globals, _ := program.Init(thread, builtins)
	after, err := starlark.Call(thread, globals["step"], starlark.Tuple{n["root"], n["a"], n["b"], n["c"], starlark.None}, nil)
	if err == nil {
		for i, name := range []string{"a", "b", "c", "out"} {
			n[name] = after.(starlark.Tuple)[i]
		}
	}
	return err
}

// plain copies v into Starlark's own dicts and lists.
func plain(v any) starlark.Value {
	switch v := v.(type) {
	case value.Object:
		d := new(starlark.Dict)
		for key, item := range v.All() {
			_ = d.SetKey(starlark.String(key), plain(item))
		}
		return d
	case []any:
		list := starlark.NewList(nil)
		for _, item := range v {
			_ = list.Append(plain(item))
		}
		return list
	}
	return starview.Of(v)
}

// show prints a value. Where it holds itself, the two kinds of dict put their dots
// at different depths, so it is unfolded to a fixed one.
func show(v starlark.Value, depth int) string {
	text := v.String()
	if !strings.Contains(text, "...") {
		return text
	}
	text = v.Type()
	if items, ok := v.(starlark.Iterable); ok && depth > 0 {
		for item := range starlark.Elements(items) {
			if d, ok := v.(starlark.Mapping); ok {
				text += item.String()
				item, _, _ = d.Get(item)
			}
			text += "(" + show(item, depth-1) + ")"
		}
	}
	return text
}

// X and Y stand for registers, K for a key and V for any value.
var statements = []string{
	"X = root", "X = Y", "X = Y[K]", "X = Y.get(K, Y)", "X = Y.values()[0]", "X = Y.items()[-1][1]", "X = Y[0]", "X = Y[:]",
	"X = ([v for v in Y.values() if type(v) in ('dict', 'list')] + [Y])[0]",
	"X[K] = V", "X[K] = V", "X[K][K] = V", "X[0] = V", "X[K] += [V]", "X[K] |= {K: V}", "X |= Y", "X = X | Y", "X = {K: V} | Y", "X += [V]",
	"out = X.pop(K)", "X = Y.pop(K, V)", "out = X.popitem()", "X = Y.setdefault(K, V)", "out = X.setdefault(K)", "X.clear()",
	"X.update(Y if type(Y) == 'dict' else [])", "X.update([(K, V)], k1 = V)", "X.update(1)", "out = X.get()", "out = X.keys(K)", "out = X.get([])", "out = X.get(K)",
	"X.append(V)", "X.extend(Y)", "X.insert(0, V)", "X.remove(V)", "out = X.pop()", "out = X.index(V)",
	"out = (X.keys(), X.values(), X.items())", "out = (len(X), bool(X), type(X), dir(X))", "out = K in X", "out = V in X", "out = list(X)",
	"out = X == Y", "out = X != V", "out = X == dict(X)", "out = [X] == [Y]", "out = X < Y", "out = {X: 1}", "out = '%(k0)s' % X",
	"X = dict(Y)", "X = dict(Y, k2 = V)", "X = {k: v for k, v in Y.items()}", "X = (lambda **kw: kw)(**Y)",
	"def f(**kw):\n  'doc'\n  return kw\nX = f(k0 = V)\nout = X == Y",
	"for k in X:\n  Y[k] = V", "for k in X:\n  Y.pop(k)", "for k in X:\n  Y.clear()", "for k in X:\n  Y.update(k0 = 1)", "for k in X:\n  Y |= {K: V}",
	"for k in X:\n  X[k][K] = V", "for k in X:\n  out = Y.setdefault(k)", "for k in X.keys():\n  X.pop(k)", "for k in X:\n  break\nX[K] = V",
}

var fillers = map[rune][]string{
	'X': {"a", "b", "c"}, 'Y': {"a", "b", "c", "root"},
	'K': {`"k0"`, `"k1"`, `"k2"`, `"k3"`, `"k0"`, `"k1"`, `"new"`, "7"},
	'V': {"1", "1.5", "None", `"x"`, "[]", "{}", `{"k0": [{}]}`, "a", "b", "[c]"},
}

func statement(t *rapid.T) string {
	var code strings.Builder
	for _, r := range rapid.SampledFrom(statements).Draw(t, "statement") {
		if choices := fillers[r]; choices != nil {
			code.WriteString(rapid.SampledFrom(choices).Draw(t, string(r)))
		} else {
			code.WriteRune(r)
		}
	}
	return code.String()
}

func TestAViewBehavesAsPlainValuesDo(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		for range 2 {
			seed := testenv.Objects(3).Draw(t, "seed")
			text := seed.String()
			view, twin := newMachine(true, starview.Of(seed)), newMachine(false, plain(seed))
			frozenAt := rapid.IntRange(0, 200).Draw(t, "frozen at")
			for i := range 25 {
				if 200-i == frozenAt {
					view.names.Freeze()
					twin.names.Freeze()
				}
				code := statement(t)
				if got, want := view.run(t, code), twin.run(t, code); (got == nil) != (want == nil) {
					t.Fatalf("%s: the view's error is %v, and a dict's %v", code, got, want)
				}
				// To print the registers would touch all of them, and leave nothing lazy.
				if got, want := show(view.names["out"], 4), show(twin.names["out"], 4); got != want {
					t.Fatalf("%s: got %s, want %s", code, got, want)
				}
			}
			// What JSON cannot hold, such as the key 7, is not compared.
			if now, err := starview.Value(view.names["root"]); err == nil {
				if got, want := plain(now).String(), twin.names["root"].String(); got != want && !strings.Contains(want, "(") { // a tuple reads back as a list
					t.Fatalf("read back %s, want %s", got, want)
				}
			}
			for _, name := range twin.names.Keys() {
				if got, want := show(view.names[name], 4), show(twin.names[name], 4); got != want {
					t.Fatalf("%s is %s, want %s", name, got, want)
				}
			}
			if seed.String() != text {
				t.Fatalf("the original became %s", seed)
			}
		}
	})
}

func after(t *testing.T, seed any, code string) (any, error) {
	t.Helper()
	m := newMachine(true, starview.Of(seed))
	if err := m.run(t, code); err != nil {
		t.Fatal(err)
	}
	return starview.Value(m.names["root"])
}

func TestWhatWasOnlyReadIsShared(t *testing.T) {
	seed := testenv.JSON(t, `{"x": {"price": 1.50, "list": [1e2, {"big": 12345678901234567890123}]}, "y": {}}`).(value.Object)
	if now, _ := after(t, seed, "out = str(root)"); now != seed {
		t.Errorf("reading gave a copy: %v", now)
	}
	now, _ := after(t, seed, "out = str(root)\nroot['y'].update(whole = 2.0, sum = 0.1 + 0.2, next = root['x']['list'][1]['big'] + 1, tiny = 1e-7)")
	if now.(value.Object).Object("x") != seed.Object("x") {
		t.Error("an unchanged part was copied")
	}
	want := `{"whole":2.0,"sum":0.30000000000000004,"next":12345678901234567890124,"tiny":1e-07}`
	if got := now.(value.Object).Object("y").String(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatJSONCannotHoldIsRefusedWithItsPath(t *testing.T) {
	for code, want := range map[string]string{
		"root['x'] = [0, {1: 2}]":    `["x"][1] JSON cannot hold the key 1, which is not a string`,
		"root['x'] = float('nan')":   `["x"] JSON cannot hold the number nan`,
		"root['x'] = {'f': len}":     `["x"]["f"] JSON cannot hold a builtin_function_or_method`,
		"root['x'] = [root, root]":   "the value holds itself, or is nested more than 200 deep",
		"root['x'] = range(1 << 30)": "more than 5000000 parts of the value were made or read",
	} {
		_, err := after(t, value.Object{}, code)
		got := fmt.Sprint(err)
		if misfit, ok := errors.AsType[*starview.NotJSON](err); ok {
			got = misfit.Path + " " + got
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", code, got, want)
		}
	}
}
