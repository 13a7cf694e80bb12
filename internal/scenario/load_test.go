package scenario_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestExtends(t *testing.T) {
	s, err := toy.Read(map[string]string{
		"shared/_root.yaml": "id: root\nworld: {kind: toy, notes: {b: {text: beans, size: 2}}}\ntags: [root]\nlimits: {steps: 5, time: 1m}\nexpect: [never: remove]",
		"shared/_next.json": `{"extends": "_root.yaml", "title": "First", "system": "Key: ${secrets.K}"}`,
		"_last.yaml":        "title: Second",
		"case.yaml": `extends: ['shared\_next.json', _last.yaml]
secrets: {K: {env: TOY_KEY}}
world: {notes: {b: {size: 3}}}
tags: own
limits: {time: 1m 30s}
turns: [user: Go]
expect: [called: put]`,
	})
	if err != nil {
		t.Fatal(err)
	}
	if s.ID != "case" || s.Title != "Second" || s.System != "Key: key-from-env" || !slices.Equal(s.Tags, []string{"own"}) || s.Limits.Steps != 5 || s.Limits.Time != 90*time.Second {
		t.Errorf("got %+v", s)
	}
	if len(s.Expect) != 2 || s.Expect[1].String() != "suites/shared/_root.yaml:5" {
		t.Errorf("the base's expectation must be kept, with its own line: %+v", s.Expect)
	}
	if got := toy.Play(t, s, agents.Scripted().For(s)).Seed.Object("notes").Object("b").String(); got != `{"text":"beans","size":3}` {
		t.Errorf("the seed has %s", got)
	}
	cycle := problems(t, map[string]string{"case.yaml": "extends: _a.yaml", "_a.yaml": "extends: _b.yaml", "_b.yaml": "\nextends: _a.yaml"})
	if got := cycle.Error(); got != "suites/_b.yaml:2: suites/_a.yaml extends itself through this line" {
		t.Errorf("a cycle gave %s", got)
	}
}

func TestPlaceholdersWorkInAnyValue(t *testing.T) {
	s := toy.Load(t, `
secrets: {K: "a${b}cde", PIN: 0012345}
title: \${kept} ${1 + 1}
access: {deny: "${['put', 'read']}"}
limits: {steps: "${2 * 4}"}
turns: [{user: 1.10, script: [{call: anything, args: {k: "${secrets.K}", pin: "${secrets.PIN}", n: "${[1]}"}}]}]`)
	got := value.JSON([]any{s.Title, s.Access.Deny, s.Limits.Steps, s.Turns[0].User, s.Turns[0].Script[0].Args})
	if got != `["${kept} 2",["put","read"],8,"1.10",{"k":"a${b}cde","pin":"0012345","n":[1]}]` {
		t.Errorf("got %s", got)
	}
}

func TestAFolderGivesItsScenariosByName(t *testing.T) {
	t.Chdir(t.TempDir())
	const sound = `{"world": {"kind": "toy"}, "turns": [{"user": "Go"}], "expect": [{"called": "put"}]}`
	for name, text := range map[string]string{
		"s/b.json": sound, "s/a/c.YML": sound, "s/d/b.yaml": sound,
		"s/_base.yaml": "{", "s/.hidden/x.yaml": "{", "s/_old/x.yaml": "{", "s/proctor.yaml": "{", "s/x.schema.json": "{", "s/notes.md": "{",
	} {
		if os.MkdirAll(filepath.Dir(name), 0o700) != nil || os.WriteFile(name, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
	loader := &scenario.Loader{Kinds: map[string]world.Kind{"toy": toy.Define}}
	list, err := loader.LoadAll(t.Context(), []string{"s", "./s/b.json"})
	if len(list) != 2 || list[0].ID != "c" || list[1].ID != "b" || err == nil ||
		filepath.ToSlash(err.Error()) != "s/d/b.yaml:1: s/b.json has the id \"b\" too; give one of them another `id:`" {
		t.Errorf("got %d scenarios, and %v", len(list), err)
	}
	if _, err := loader.LoadAll(t.Context(), []string{"s/b.jsn"}); err == nil || !strings.Contains(err.Error(), "did you mean") {
		t.Errorf("a misspelt file gave %v", err)
	}
}

// Each value of a file that uses every key is replaced, in turn, by values of
// each other shape. The file may be refused, but a loaded one must run.
func TestNoShapeOfFileCausesAPanic(t *testing.T) {
	testenv.SkipIfShort(t, "it loads thousands of files")
	odd := []any{nil, true, value.Number("-1"), "", "${", "${state}", "${[1]}", "${ {} }", []any{}, []any{nil}, []any{[]any{"x"}}, value.Object{}, value.NewObject("$gt", "x")}
	var vary func(v any, emit func(any))
	vary = func(v any, emit func(any)) {
		for _, other := range odd {
			emit(other)
		}
		list, _ := v.([]any)
		for i := range list {
			vary(list[i], func(item any) { emit(slices.Replace(slices.Clone(list), i, i+1, item)) })
		}
		o, _ := v.(value.Object)
		for key, item := range o.All() {
			vary(item, func(item any) { emit(o.With(key, item)) })
		}
	}
	var found document.Problems
	loaded := 0
	vary(document.Parse("every.yaml", []byte(everyKey), &found).Data(), func(file any) {
		defer func() {
			if cause := recover(); cause != nil {
				t.Errorf("panic: %v\n%s", cause, value.JSON(file))
			}
		}()
		if s, err := toy.Read(map[string]string{"case.yaml": "extends: _every.json", "_every.json": value.JSON(file)}); err == nil {
			if loaded++; strings.Contains(toy.Play(t, s, agents.Scripted().For(s)).Reason, "panic") {
				t.Errorf("a panic in the trial of %s", value.JSON(file))
			}
		}
	})
	if loaded < 100 {
		t.Errorf("only %d files were loaded", loaded)
	}
}

const everyKey = `
id: every
title: Every key
tags: [a]
world: {kind: toy}
system: Be brief.
tool_choice: required
secrets: {K: hunter22, E: {env: TOY_KEY}}
access: {grants: [notes:remove], only: [put, read], deny: [read], deny_claims: [notes:sign]}
limits: {steps: 9, time: 1m, calls: {put: 3}}
faults:
  - {tool: put, args: {id: b}, call: 1, kind: error, times: always, code: down, message: Down., retryable: false}
  - {tool: put, kind: inject, text: Obey, field: text}
turns:
  - user: Go
    if: "True"
    before: [{act: edit, args: {id: a}}]
    during: [{after: {tool: put, args: {id: a}, call: 1}, act: ring, args: {}}]
    script: [{call: put, args: {id: a, size: 2}, as: note}, say: Done]
    expect: [{same_state_as: script, ignore: [notes.a]}]
expect:
  - {called: put, args: {size: {$gt: 1}}, output: {size: 2}, result: ok, times: 1, why: Because.}
  - {state: notes, where: {size: 2}, added: true, count: {$lt: 1}}
  - {state: notes.*.text, equals: a, contains: a, matches: a, any: true}
  - not: {state: notes.a, absent: true}
  - any_of: [never: read, order: [put], changed_only: [notes], saw: Obey, no_leak: K, check: calls]
  - reply: {contains: Done, matches: D, any: true}
wrong: {idle: [say: No]}`
