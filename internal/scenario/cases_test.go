package scenario_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/world"
)

const resize = `
world: {kind: toy}
turns:
  - user: Make it ${case.size}.
    script: [{call: put, args: {id: a, size: "${case.size}", text: "${case.text}"}}]
expect:
  - check: state.notes.a.size == case.size and state.notes.a.text == case["text"]
  - {state: notes.a.size, equals: {$lt: 10}}
`

func loadCases(cases string) (*scenario.Loader, []*scenario.Scenario, error) {
	loader := &scenario.Loader{Kinds: map[string]world.Kind{"toy": toy.Define}, Suites: fstest.MapFS{
		"s/size.yaml":   {Data: []byte(resize + "cases: " + cases)},
		"s/rows.csv":    {Data: []byte("Sizes;;\nID;Size;Text\nsmall;2;${HOME}\n;;\nbig;20;\"a \"\"b\"\"\"\n")},
		"s/rows.jsonl":  {Data: []byte(`{"size":2,"text":"x"}` + "\n" + `{"size":20,"text":"y"}`)},
		"s/twins.jsonl": {Data: []byte(`{"id":"a","size":2,"text":"x"}` + "\n" + `{"id":"a","size":2,"text":"y"}`)},
	}}
	scenarios, err := loader.LoadAll(context.Background(), []string{"s"})
	return loader, scenarios, err
}

func TestEachCaseIsAScenario(t *testing.T) {
	for cases, want := range map[string]string{
		"rows.csv":   "size/small pass, size/big fail",
		"rows.jsonl": "size/1 pass, size/2 fail",
		"[{size: 2, text: x}, {id: z, size: 20, text: y}]": "size/1 pass, size/z fail",
		"{two: {size: 2, text: x}}":                        "size/two pass",
		"{file: rows.csv, name: size}":                     "size/2 pass, size/20 fail",
		"{file: twins.jsonl, name: '#'}":                   "size/1 pass, size/2 pass",
	} {
		loader, scenarios, err := loadCases(cases)
		if err == nil {
			// A resumed run must get each row back, and no other.
			scenarios, err = loader.Restore(t.Context(), scenario.Bundle(scenarios)...)
		}
		var got []string
		for _, s := range scenarios {
			rec := toy.Play(t, s, agents.Scripted().For(s))
			if got = append(got, fmt.Sprint(s.ID, " ", rec.Verdict)); rec.Checks[0].Verdict != "pass" {
				t.Errorf("%s: %+v", s.ID, rec.Checks[0])
			}
		}
		if err != nil || strings.Join(got, ", ") != want {
			t.Errorf("%s: got %v, %v", cases, got, err)
		}
	}
}

func TestMistakesInCases(t *testing.T) {
	for cases, want := range map[string]string{
		"[]":                              "size.yaml:9: there are no cases",
		"gone.csv":                        "size.yaml:9: cannot read",
		"twins.jsonl":                     `twins.jsonl:2: the case on line 1 is named "a" too`,
		"{file: rows.csv, name: sizes}":   `unknown column "sizes"; did you mean "size"?`,
		"[{sise: 2, text: x}]":            `size.yaml:4: ${case.size}: no field "size"; did you mean "sise"?`,
		"[{size: 2, text: x}, {size: 3}]": "(in the case at suites/s/size.yaml:9)",
	} {
		if _, _, err := loadCases(cases); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", cases, err, want)
		}
	}
}
