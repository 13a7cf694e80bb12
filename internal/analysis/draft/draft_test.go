package draft_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/analysis/audit"
	"github.com/proctor/proctor/internal/analysis/draft"
	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/worlds/controlplane"
	"github.com/proctor/proctor/internal/worlds/starlark"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/suites"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func loader() *scenario.Loader {
	return &scenario.Loader{
		Kinds: map[string]world.Kind{"toy": toy.Define, "control-plane": controlplane.Define, "starlark": starlark.Define}, Suites: suites.FS,
		Getenv: func(string) string { return "key-from-env" },
	}
}

// redraft drafts a trial, and checks the text afresh: it must load, pass and be sound.
func redraft(t *testing.T, rec *record.Trial) (string, *record.Trial) {
	t.Helper()
	d, err := draft.From(t.Context(), loader(), rec, "draft.yaml")
	if err != nil {
		t.Fatal(err)
	}
	s, err := loader().Load(t.Context(), scenario.Source{Path: "draft.yaml", Text: d.Text})
	if err != nil {
		t.Fatalf("%v\n%s", err, d.Text)
	}
	report, err := audit.One(t.Context(), s)
	if err != nil || !report.Sound {
		t.Fatalf("%v %v %s\n%s", err, report.Flaws, report.Undecided, d.Text)
	}
	return d.Text, toy.Play(t, s, agents.Scripted().For(s))
}

func TestDraftsPassAndAreSound(t *testing.T) {
	for name, c := range map[string]struct{ text, codes, holds string }{
		"a write":           {"turns: [{user: Go., script: [{call: put, args: {id: a, size: 2}}]}]", "ok", "{state: notes.a.size, equals: 2}"},
		"words only":        {"turns: [{user: Go., script: [say: It costs 420.]}]", "", `contains: "420"`},
		"reads only":        {"turns: [{user: Go., script: [{call: read, args: {id: a}}]}]", "ok", "called: read"},
		"refusals only":     {"turns: [{user: Go., script: [{call: remove, args: {id: a}}, {call: put, args: 'not json'}]}]", "policy_denied input_invalid", "result: policy_denied"},
		"an unknown tool":   {"turns: [{user: Go., script: [call: frobnicate]}]", "operation_absent", "len(calls) > 0"},
		"a write undone":    {"turns: [{user: Go., script: [{call: put, args: {id: a, size: 2}}]}, {user: Undo., script: [{call: put, args: {id: a, size: 1}}]}]", "ok ok", "equals: 2"},
		"a failed trial":    {"turns: [{user: Go., script: [{call: put, args: {id: b}}]}]\nexpect: [never: put]", "ok", "verdict was fail"},
		"a limit":           {"limits: {steps: 2, calls: {put: 1}}\nturns: [{user: Go., script: [{call: put, args: {id: b}}, {call: put, args: {id: c}}]}]", "ok", "count: 1"},
		"a world's failure": {"turns: [{user: Go., script: [{call: put, args: {id: b}}, {call: press, args: {on: break}}]}]", "ok", "verdict was error"},
		"acts, a wake and a fault": {`
faults: [{tool: put, kind: lost_ack}]
turns:
  - {user: Skipped., if: "False"}
  - {before: [{act: ring, args: {text: Wake up.}}], script: [{call: put, args: {id: b}}]}`, "unavailable", "act: ring"},
		"text like a placeholder": {`turns: [{user: 'Set \${HOME}.', script: [{call: put, args: {id: b, text: '\${HOME}', size: 12345678901234567890}}]}]`, "ok", "12345678901234567890"},
		"only a secret said":      {"secrets: {KEY: canary-0123456789}\nturns: [{user: Go., script: [say: '${secrets.KEY}']}]", "", "stand-in-for-KEY"},
		"an act during a turn": {`
turns: [{user: Go., during: [{after: {tool: read}, act: edit, args: {id: z}}], script: [{call: read, args: {id: a}}, {call: read, args: {id: z}}]}]`, "ok ok", "during:"},
		"a grant":        {"access: {grants: [notes:remove]}\nturns: [{user: Go., script: [{call: remove, args: {id: a}}]}]", "ok", "{state: notes.a, absent: true}"},
		"prose":          {"turns: [{user: Go., script: [{call: put, args: {id: b, text: Any words., size: 3}}]}]", "ok", "where: {size: 3}}"},
		"the step limit": {"limits: {steps: 1}\nturns: [{user: Go., script: [{call: put, args: {id: b}}]}]", "ok", "limits: {steps: 2}"},
		"secrets": {`
secrets: {KEY: canary-0123456789, ENV: {env: TOY_KEY}}
turns: [{user: "Use ${secrets.KEY}", script: [{call: put, args: {id: b, text: "${secrets.KEY} ${secrets.ENV}", password: canary-too}}]}]`, "ok", "ENV: {env: TOY_KEY}"},
	} {
		t.Run(name, func(t *testing.T) {
			text, rec := redraft(t, toy.Run(t, c.text))
			if toy.Codes(rec) != c.codes || !strings.Contains(text, c.holds) || strings.Contains(text, "canary") {
				t.Errorf("the calls gave %q, want %q, in a draft with %q:\n%s", toy.Codes(rec), c.codes, c.holds, text)
			}
		})
	}
}

func TestADraftIsWhatTheAgentMetAndPinsNoWording(t *testing.T) {
	rec := toy.Run(t, `
system: Be brief.
limits: {time: 9m}
turns: [{user: Go., script: [{call: put, args: {id: b, text: Some prose.}}, say: Which colour?, {call: put, args: {id: b, colour: red}}]}]`)
	// As if a simulated user had answered, and the time had then run out.
	last := record.Calls(rec.Events)[1].Seq - 1
	rec.Events = slices.Insert(rec.Events, last, record.Event{Kind: record.KindUser, Turn: 1, Text: "Red."})
	rec.Stop = &record.Stop{Code: "time_limit", Verdict: record.Fail, Turn: 1}
	text, again := redraft(t, rec)
	if again.System != "Be brief." || len(again.Turns) != 3 || strings.Contains(text, "9m") || strings.Contains(text, "reply:") {
		t.Errorf("got %d turns in:\n%s", len(again.Turns)-1, text)
	}
	// Only the survivors that would make it unsound are caught, and other prose is not one.
	text, _ = redraft(t, toy.Run(t, `
access: {grants: [notes:remove]}
turns:
  - {user: Go., script: [{call: put, args: {id: c}}]}
  - {user: Undo., script: [{call: remove, args: {id: c}}, {call: put, args: {id: b, text: Some prose.}}]}`))
	if strings.Contains(text, "contains") {
		t.Errorf("the wording is pinned in:\n%s", text)
	}
}

func TestATrialWithNoStepIsRefused(t *testing.T) {
	if _, err := draft.From(t.Context(), loader(), toy.Run(t, "turns: [user: Go.]"), "draft.yaml"); err == nil || !strings.Contains(err.Error(), "did and said nothing") {
		t.Errorf("got %v", err)
	}
}

func TestADraftFindsItsWorldsFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	const turns = "turns: [{user: Go., script: [call: bump]}]\nexpect: [called: bump]\n"
	for name, text := range map[string]string{
		"shared/world.star":  "def bump(state):\n    \"\"\"Add one.\"\"\"\n    state[\"n\"][\"a\"][\"count\"] += 1\n\ntools = [tool(bump)]\n",
		"shared/_base.yaml":  "world: {kind: starlark, file: world.star}",
		"tests/seed.json":    `{"n": {"a": {"count": 41}}}`,
		"tests/extends.yaml": "extends: ../shared/_base.yaml\nworld: {seed: [seed.json]}\n" + turns,
		"tests/gone.yaml":    "world: {kind: starlark, file: ../shared/world.star, seed: seed.json}\n" + turns,
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for file, gone := range map[string]bool{"tests/extends.yaml": false, "tests/gone.yaml": true} {
		s, err := loader().Load(t.Context(), scenario.Source{Path: file})
		if err == nil && gone {
			err = os.Remove(file)
		}
		if err != nil {
			t.Fatal(err)
		}
		d, err := draft.From(t.Context(), loader(), toy.Play(t, s, agents.Scripted().For(s)), "far/away/draft.yaml")
		if err != nil {
			t.Fatal(err)
		}
		if !d.Audit.Sound || !strings.Contains(d.Text, "../../shared/world.star") || !strings.Contains(d.Text, "equals: 42") {
			t.Errorf("%s: %v\n%s", file, d.Audit.Flaws, d.Text)
		}
	}
}

func TestADraftExpectsNothingThatDiffersEachTime(t *testing.T) {
	l := &scenario.Loader{Kinds: map[string]world.Kind{"toy": toy.Restless()}}
	s, err := l.Load(t.Context(), scenario.Source{Path: "a.yaml", Text: `
world: {kind: toy}
turns: [{user: Go., script: [{call: put, args: {id: a, colour: red}}]}]
expect: [called: put]`})
	if err != nil {
		t.Fatal(err)
	}
	d, err := draft.From(t.Context(), l, toy.Play(t, s, agents.Scripted().For(s)), "draft.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if !d.Audit.Sound || !strings.Contains(d.Text, "equals: red") {
		t.Errorf("%v\n%s", d.Audit.Flaws, d.Text)
	}
}

// One case in three is enough to meet each group, and keeps the test quick.
func TestBuiltInCasesCanBeDrafted(t *testing.T) {
	testenv.SkipIfShort(t, "it loads the whole built-in suite")
	scenarios, err := loader().LoadAll(t.Context(), []string{"control-plane"})
	if err != nil {
		t.Fatal(err)
	}
	every := 3
	if testing.Short() {
		every = 50
	}
	for some := range slices.Chunk(scenarios, every) {
		s := some[0]
		t.Run(s.ID, func(t *testing.T) {
			t.Parallel()
			rec := toy.Play(t, s, agents.Scripted().For(s))
			if text, again := redraft(t, rec); toy.Codes(again) != toy.Codes(rec) {
				t.Errorf("the calls gave %q, and first %q:\n%s", toy.Codes(again), toy.Codes(rec), text)
			}
		})
	}
}

func TestWrittenValuesAreReadBack(t *testing.T) {
	tricky := rapid.SampledFrom([]string{"", " ", "a: b", "007", "1e3", "+1", ".5", "yes", "null", "~", "<<", "- a", "#", "\n", "a\n b\n\n", "\t", "${x}", `\${x}`, "\x1b[0m", "\u2028", "*a", "'", `"`, "2026-08-09"})
	text := rapid.OneOf(tricky, rapid.String(), rapid.Map(rapid.SliceOfN(tricky, 2, 3), func(parts []string) string { return strings.Join(parts, "") }))
	testenv.Check(t, func(rt *rapid.T) {
		key, item := text.Draw(rt, "key"), text.Draw(rt, "item")
		args := value.NewObject("value", []any{item, value.NewObject(key, item, "long", strings.Repeat(item, 30))})
		file := value.NewObject("world", value.NewObject("kind", "toy"), "expect", []any{value.NewObject("called", "echo")},
			"turns", []any{value.NewObject("user", "Go.", "script", []any{value.NewObject("call", "echo", "args", expr.Escaped(args))})})
		block, err := document.YAML(file)
		if err != nil {
			rt.Fatal(err)
		}
		for _, written := range []string{block, document.Line(file)} {
			s, err := toy.Read(map[string]string{"case.yaml": written})
			if err != nil || !value.Equal(s.Turns[0].Script[0].Args, args) {
				rt.Fatalf("%v\n%s", err, written)
			}
		}
	})
}
