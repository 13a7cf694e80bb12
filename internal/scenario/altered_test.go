package scenario_test

import (
	"context"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// The part that a test gives begins on line 3.
const twoLines = "world: {kind: toy}\ntitle: Émile's order #1, \"é\"\n"

func withTurns(part string) string {
	if !strings.HasPrefix(part, "turns:") {
		part += "\nturns: [user: Go]"
	}
	if !strings.Contains(part, "expect:") {
		part += "\nexpect: [never: remove]"
	}
	return twoLines + part
}

func TestValuesThatYAMLChangedAreRefused(t *testing.T) {
	const reply = "expect:\n  - not:\n      reply:\n        "
	for part, want := range map[string]string{
		reply + "contains: order #12":                                                  `6: YAML cuts this value at its "#"`,
		reply + "contains: order # 12":                                                 `6: YAML cuts`,
		reply + "contains: the café\n          order #A-1 is late":                     `6: YAML cuts`,
		reply + "contains: !!str order #12":                                            `6: YAML cuts`,
		reply + "contains:\n        - in #general":                                     `7: YAML cuts`,
		"expect:\n  - state: notes.a.text\n    equals: #ff0000":                        `5: YAML cuts`,
		"expect:\n  - never: put\n    args:\n      text: 7 #2":                         `6: YAML cuts`,
		reply + "contains: ! important":                                                `6: YAML takes the "!"`,
		reply + "contains: !!urgent do it":                                             `6: YAML takes the "!"`,
		reply + "contains: &copy 2026":                                                 `6: YAML takes the "&"`,
		reply + "contains: *bold*":                                                     `6: not valid YAML`,
		reply + "contains: [é, 1,000]":                                                 `6: inside {} or []`,
		reply + "contains: [costs 1,5 euros]":                                          `6: inside {} or []`,
		reply + "contains: [1,50, 2,75]":                                               `6: inside {} or []`,
		"expect: [{state: notes.a, equals: {text: Hello, world}}]":                     `3: inside {} or []`,
		"expect: [{state: notes.a, equals: {size: 1,000}}]":                            `3: inside {} or []`,
		reply + `matches: "\brefund\b"`:                                                `6: in double quotes`,
		reply + `contains: "C:\temp"`:                                                  `6: in double quotes`,
		reply + "matches: |\n          refund":                                         `6: this block of text ends in a line break`,
		"expect:\n- never: put\n  args:\n    text:\n      $contains: >\n        a":     `7: this block`,
		"turns:\n- user: Go\n  expect:\n  - saw: order #12":                            `6: YAML cuts`,
		"secrets:\n  K: correct #horse":                                                `4: YAML cuts`,
		"secrets:\n  K: &correct horse-battery":                                        `4: YAML takes the "&"`,
		"secrets:\n  K: |\n    correct-horse":                                          `4: this block`,
		"cases:\n- word: order #12":                                                    `4: YAML cuts`,
		"cases: {a: {word: Yes, sir}}":                                                 `3: inside {} or []`,
		"cases:\n- word: |\n    a\nexpect: [not: {reply: {contains: '${case.word}'}}]": `4: this block`,
	} {
		_, err := toy.Read(map[string]string{"case.yaml": withTurns(part)})
		if err == nil || !strings.Contains(err.Error(), "case.yaml:"+want) || strings.Contains(err.Error(), "horse") {
			t.Errorf("%s\ngave %v, want %s", part, err, want)
		}
	}
}

func TestOrdinaryCommentsAnchorsAndListsAreRead(t *testing.T) {
	const reply = "expect:\n  - reply:\n      "
	for _, part := range []string{
		reply + "contains: done  # why",
		reply + "contains: done # 2 of them",
		reply + "contains: done  #why",
		reply + "contains: 'order #12' #why",
		reply + "contains: order#12",
		reply + "contains: [&w done, *w, !!str 12]",
		reply + `matches: '\bdone\b'`,
		reply + `contains: "é\\b\n\x08"`,
		reply + "matches: |-\n        done",
		reply + "contains: |+\n        done",
		"expect: #all\n  - never: remove #why\n  - called: put\n    times: 1 #once",
		"expect:\n  - state: notes.a.text\n    equals: |\n      a whole file",
		"expect:\n  - state: notes.a\n    equals: {a: [1,2,3], b: [100, 200], c: , d: [1.5,200]}",
		"cases:\n- prompt: |\n    Go on.\n  empty: # nothing",
		"secrets:\n  K: |\n    first-line\n    second-line",
	} {
		if _, err := toy.Read(map[string]string{"case.yaml": withTurns(part)}); err != nil {
			t.Errorf("%s\ngave %v", part, err)
		}
	}
}

func TestWhatProctorWritesIsNotRefused(t *testing.T) {
	expect := []any{value.NewObject("saw", "a\b\a\f\v\x1b\x00\u00a0\u0085 #1 \\b")}
	block, err := document.YAML(value.NewObject("expect", expect))
	for _, part := range []string{block, "expect: " + document.Line(expect)} {
		s, refused := toy.Read(map[string]string{"case.yaml": withTurns(part)})
		if err != nil || refused != nil || !value.Equal(s.Source.Get("expect"), expect) {
			t.Errorf("%s\ngave %v, %v", part, err, refused)
		}
	}
}

func TestFilesOfCasesInJSON(t *testing.T) {
	const two = `{"id": "a"}` + "\n\n" + `{"id": "b"}` + "\n"
	for _, c := range [][3]string{
		{"_rows.json", two, ""},
		{"_rows.json", "{\n  \"id\": \"a\"\n}\n{\n  \"id\": \"b\"\n}", ""},
		{"_rows.json", two + `{"id": }`, "_rows.json:4: not valid JSON"},
		{"_rows.json", `{"id": "a"}`, "ends in .jsonl"},
		{"_rows.jsonl", "[\n{},\n{}\n]", "ends in .json"},
		{"_rows.txt", two, "ends in .jsonl"},
		{"_rows.log", two, "ends in .jsonl"},
		{"_rows.json", two + `{"re": "\bx"}`, `_rows.json:4: JSON turns \b into a backspace`},
		{"_rows.jsonl", two + `{"re": ["\bx"]}`, `_rows.jsonl:4: JSON turns \b into a backspace`},
	} {
		all, err := loadRows(c[0], c[1])
		if c[2] == "" && (err != nil || len(all) != 2) || c[2] != "" && (err == nil || !strings.Contains(err.Error(), c[2])) {
			t.Errorf("%s with %s gave %d scenarios, %v", c[0], c[1], len(all), err)
		}
	}
}

func loadRows(name, content string) ([]*scenario.Scenario, error) {
	loader := &scenario.Loader{Kinds: map[string]world.Kind{"toy": toy.Define}, Suites: fstest.MapFS{
		"s/case.yaml": {Data: []byte(withTurns("cases: " + name))},
		"s/" + name:   {Data: []byte(content)},
	}}
	return loader.LoadAll(context.Background(), []string{"s"})
}
