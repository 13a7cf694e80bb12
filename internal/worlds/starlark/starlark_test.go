package starlark_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/analysis/audit"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func play(t *testing.T, s *scenario.Scenario) *record.Trial {
	return toy.Play(t, s, agents.Scripted().For(s))
}

func TestTheExampleIsSoundAndTravels(t *testing.T) {
	all, err := loader().LoadAll(t.Context(), []string{"../../../examples/starlark"})
	if err != nil {
		t.Fatal(err)
	}
	report, err := audit.One(t.Context(), all[0])
	if err != nil || !report.Sound || report.Caught < 5 {
		t.Errorf("%+v, %v", report, err)
	}
	bundles := scenario.Bundle(all)
	t.Chdir(t.TempDir())
	restored, err := loader().Restore(t.Context(), bundles...)
	if err != nil {
		t.Fatal(err)
	}
	rec := play(t, restored[0])
	same(t, string(rec.Verdict), "pass")
	same(t, rec.StateAfter(2).Object("refunds").String(), `{"R-1":{"order_id":"A-1","cents":3000,"at":"2026-01-01T09:00:00Z"}}`)
}

func TestOnlyACallThatReturnsLeavesATrace(t *testing.T) {
	s := load(t, doing(`state["things"]["a"]["n"] += 1
advance_clock(60)
if x == "refuse":
  refuse("no_way", "No.", retryable = True)
if x == "break":
  state["thing"]
return [now(), time.now().minute]`))
	w := open(t, s)
	seed := w.state()
	_, err := w.Call(t.Context(), "do", value.NewObject("x", "refuse"))
	if e, _ := errors.AsType[*world.Error](err); e == nil || *e != (world.Error{Code: "no_way", Message: "No.", Retryable: true}) {
		t.Errorf("the refusal is %#v", err)
	}
	same(t, w.call("do", `{"x": "break"}`), `w.star:7: key "thing" not in dict`)
	if _, err := w.World.(world.Historian).CallAt(t.Context(), seed, "do", value.Object{}); err != nil || w.state() != seed {
		t.Errorf("the state became %s (%v)", w.state(), err)
	}
	same(t, w.call("do", `{}`), `["2026-01-01T09:01:00Z",1]`)
	same(t, w.state().String(), `{"things":{"a":{"n":2},"b":{"n":2}}}`)
	if open(t, s).state() != seed {
		t.Error("the next trial does not start from the seed")
	}
}

func TestAMistakeInTheWorldIsNotTheAgents(t *testing.T) {
	given := doing("return 1 // 0")
	given["s.yaml"] = strings.Replace(ordinary, "user: Go.", "{user: Go., script: [call: do]}", 1)
	rec := play(t, load(t, given))
	same(t, string(rec.Verdict), "error")
	holds(t, rec.Reason, "w.star:2: floored division by zero")
}

func TestDeclarations(t *testing.T) {
	s := load(t, files{"lib/more.star": "load('../limit.star', 'limit')\ndef most():\n  return limit", "limit.star": "limit = 3", "w.star": `
load("lib/more.star", "most")
secrets = {"pin": "open-sesame"}
collections, ledgers, context_tool = ["made"], ["log"], "look"

def make(state, count, key, tags = []):
    """Make some.

    Not too many.
    """
    state["log"]["1"] = {"made": count}
    return [list(range(min(count, most()))), json.decode('{"a": 1}') == {"a": 1}, json.encode(state["things"]["a"]), math.sqrt(4), secrets["pin"]]

tools = [
    tool(make, args = {"count": "integer", "key": "string", "tags": "array"}, needs = ["w"], key = "key"),
    tool(lambda state: state["log"], name = "look", description = "Look.", read_only = True),
]`, "s.yaml": `
world: {kind: starlark, file: w.star, seed: {things: {a: {n: 1}}}}
access: {grants: [w]}
turns: [{user: Go., script: [{call: make, args: {count: 2.0, key: k}}]}]
expect: [{state: log, count: 1}, {state: made, count: 0}, {changed_only: []}]`})
	maker, look := s.World.Tools[0], s.World.Tools[1]
	same(t, fmt.Sprint(maker.Description, maker.Claims, maker.IdempotencyKey, look.ReadOnly, s.World.ContextTool), "Make some.\n\nNot too many.[w]keytruelook")
	same(t, string(maker.Schema), `{"type":"object","properties":{"count":{"type":"integer"},"key":{"type":"string"},"tags":{"type":"array","items":{}}},"required":["count","key"],"additionalProperties":false}`)
	rec := play(t, s)
	same(t, string(rec.Verdict)+rec.Reason, "pass")
	same(t, record.Calls(rec.Events)[0].Result.Text(), `[[0,1],true,"{\"n\":1}",2.0,"[secret:pin]"]`)
}

func TestMistakesAreFoundWithTheirLines(t *testing.T) {
	const f = "def f(state, a):\n  pass\n"
	for code, want := range map[string]string{
		"\nimport os":                          "w.star:2: got import, want primary expression (Starlark has no import",
		"def f(state):\n  return open('x')":    "w.star:2: undefined: open",
		"x = 1\ny = {}['k']":                   `w.star:2: key "k" not in dict`,
		f + "tools = [tool(f)]":                "w.star:3: tool f: the parameter a needs a type",
		f + "tool(f, args = {'a': 'str'})":     `w.star:3: tool f: the argument a: unknown type "str"; did you mean "string"`,
		f + "tool(f, args = {'b': 'string'})":  `w.star:3: tool f: its function has no parameter "b"`,
		f + "tool(f, {'a': {'type': 'text'}})": "w.star:3: tool f: its args are no valid JSON Schema",
		f + "tools = [f]":                      "w.star: `tools` holds a function",
		f:                                      "w.star: it defines no tool",
		f + "tools = [tool(f, {'a': {}})] * 2": `two of its tools and acts are named "f"`,
		f + "tools = [tool(f, {'a': {}})]\ncontext_tool = 'f'": "`context_tool` must be",
		"now()": "w.star:1: now: only a tool or an act has a clock",
		"secrets = {'k': 'hunter2hunter2'}\nfail(secrets['k'])": "w.star:2: fail: [secret:k]",
		"load('loop.star', 'x')":                                "w.star:1: cannot load loop.star: loop.star:2: cannot load ./w.star: w.star loads itself",
		"load('gone.star', 'x')":                                "w.star:1: cannot load gone.star: cannot read gone.star",
		"load('/lib/w.star', 'x')":                              "w.star:1: cannot load /lib/w.star: the path must be relative",
		"load('s.yaml', 'x')":                                   "w.star:1: cannot load s.yaml: only a .star file",
		"\ncaf\xe9 = 1":                                         "w.star:2: this line is not UTF-8",
	} {
		_, err := read(t, files{"w.star": code, "loop.star": "\nload('./w.star', 'x')"})
		holds(t, fmt.Sprint(err), "s.yaml:1: ", want)
	}
	for setting, want := range map[string]string{
		"seeds: {}": `did you mean "seed"`, "seed: 3": "seed must be", "seed: _list.json": "_list.json:1: a seed is a mapping",
		"seed: _bad.json": "_bad.json:2: not valid JSON", "clock: noon": "clock must be a time", "max_steps: 0": "max_steps must be",
	} {
		given := doing("pass")
		given["s.yaml"], given["_list.json"], given["_bad.json"] = "world:\n  kind: starlark\n  file: w.star\n  "+setting+rest, "[]", "{\n,}"
		_, err := read(t, given)
		holds(t, fmt.Sprint(err), "s.yaml:4: ", want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return encoded
		}
	}
	for name, save := range map[string]func(string) string{
		"mark":     func(text string) string { return "\ufeff" + text },
		"CRLF":     func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16LE": utf16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": utf16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			s := load(t, files{
				"s.yaml":        "world: {kind: starlark, file: w.star, seed: [_é seed.JSON, {t: {a: {m: 2}}}]}" + rest,
				"w.star":        save("load('my lib/é.star', 'word')\ntools = [tool(lambda state: [word, state], name = 'do')]\n"),
				"my lib/é.star": save("word = '''é\nè'''\n"),
				"_é seed.JSON":  save("{\n\"t\": {\"a\": {\"n\": \"ü\"}}}\n"),
			})
			same(t, open(t, s).call("do", "{}"), `["é\nè",{"t":{"a":{"n":"ü","m":2}}}]`)
		})
	}
}

func TestScenariosAndTrialsShareOneSeed(t *testing.T) {
	given := doing("state['t']['a']['n'].append(x)\nreturn [state['t'][id] for id in by_size(state['t'], 2)]")
	given["w.star"] += "by_size = index(lambda thing: len(thing['n']))"
	given["_seed.json"] = `{"t": {"a": {"n": [0]}, "b": {"n": []}, "c": {"n": []}}}`
	given["s.yaml"] = "world: {kind: starlark, file: w.star, seed: _seed.json}" + rest
	given["sub/other.yaml"] = "extends: ../s.yaml"
	all, err := read(t, given)
	if err != nil {
		t.Fatal(err)
	}
	if open(t, all[0]).state() != open(t, all[1]).state() {
		t.Error("the seed was parsed twice")
	}
	var trials sync.WaitGroup
	for i := range 8 {
		w := open(t, all[i%2])
		trials.Go(func() { same(t, w.call("do", fmt.Sprintf(`{"x": %d}`, i)), fmt.Sprintf(`[{"n":[0,%d]}]`, i)) })
	}
	testenv.Join(t, &trials)
}

func TestAnIndexFindsWhatAScanDoes(t *testing.T) {
	s := load(t, files{"s.yaml": "world: {kind: starlark, file: w.star, seed: {t: {a: [1], b: [2], c: [1, 2], d: [], e: [3], f: [1.0]}}}" + rest, "w.star": `
by_item = index(lambda items: items)
def do(state, id, items, anew):
    t = state["t"]
    if anew:
        t.pop(id, None)
    if items:
        t[id] = items
    return [[by_item(t, n), [id for id in t if n in t[id]]] for n in range(1, 4)]
tools = [tool(do, args = {"id": {}, "items": {}, "anew": {}})]`})
	testenv.Check(t, func(r *rapid.T) {
		w := open(t, s)
		for range 6 {
			result, err := w.Call(t.Context(), "do", value.NewObject("id", rapid.StringMatching("[a-g]").Draw(r, "id"),
				"items", rapid.SliceOfN(rapid.IntRange(1, 3), 0, 2).Draw(r, "items"), "anew", rapid.Bool().Draw(r, "anew")))
			if err != nil {
				r.Fatal(err)
			}
			for _, pair := range result.([]any) {
				if both := pair.([]any); !value.Equal(both[0], both[1]) {
					r.Fatalf("the index gives %v, and a scan %v", both[0], both[1])
				}
			}
		}
	})
}

func TestLimits(t *testing.T) {
	const doubled = "v = %s\nfor _ in range(%d):\n  v = [v, v]\n"
	for body, want := range map[string]string{
		"return do(state)":                                  "w.star:2: its calls are nested more than 1000 deep",
		"return 'x' * (4 << 20)":                            "w.star:1: after do, in its result: it is larger than 4 MiB",
		"refuse('long', 'x' * (4 << 20))":                   "in its refusal: it is larger than 4 MiB",
		fmt.Sprintf(doubled, "[]", 80) + "return v":         "in its result: more than 5000000 parts",
		"state['things']['c'] = ['x' * (1 << 20)] * 1000":   "in state: it has grown by more than 64 MiB",
		"state['things']['a']['me'] = state['things']":      "in state: the value holds itself",
		"v = []\nv.append(v)\nreturn v":                     "in its result: the value holds itself",
		"v = []\nfor _ in range(201):\n  v = [v]\nreturn v": "nested more than 200 deep",
		"state['things']['a']['at'] = time.now()":           `in state["things"]["a"]["at"]: JSON cannot hold a time.time`,
		"tools.append(1)":                                   "w.star:2: append: cannot append to frozen list",
		"refuse('Not there.', 'x')":                         "cannot be the code of a failure",
	} {
		t.Run(want, func(t *testing.T) {
			w := open(t, load(t, doing(body)))
			seed := w.state()
			if holds(t, w.call("do", "{}"), want); w.state() != seed {
				t.Error("the state has changed")
			}
		})
	}
}

func TestTheStateIsBoundedOverAllCalls(t *testing.T) {
	w := open(t, load(t, doing("if x in state['things']:\n  state['things'].pop(x)\nelse:\n  state['things'][x] = ['x' * (1 << 20)] * 40")))
	same(t, w.call("do", `{"x": "c"}`), "null")
	holds(t, w.call("do", `{"x": "d"}`), "it has grown by more than 64 MiB")
	same(t, w.call("do", `{"x": "c"}`)+w.call("do", `{"x": "d"}`), "nullnull")

	w = open(t, load(t, doing("state['things']['a'] = {'%d' % x: state['things']['a']}")))
	for i := range 197 {
		same(t, w.call("do", fmt.Sprintf(`{"x": %d}`, i)), "null")
	}
	holds(t, w.call("do", `{"x": -1}`), "nested more than 200 deep")
}

func TestALoopIsEnded(t *testing.T) {
	given := doing("while True:\n  pass")
	given["s.yaml"] = "world: {kind: starlark, file: w.star, max_steps: 1000}" + rest
	holds(t, open(t, load(t, given)).call("do", "{}"), "w.star:", "it ran for more than 1000 steps")

	given["s.yaml"] = "world: {kind: starlark, file: w.star, max_steps: 1000000000000000}" + rest
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := open(t, load(t, given)).Call(ctx, "do", value.Object{}); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted call gave %v", err)
	}
}
