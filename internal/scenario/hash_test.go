package scenario_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/worlds/builtin"
)

var hashed = map[string]string{
	"s/a.yaml": `extends: _base.yaml
cases: rows.csv
secrets: {KEY: first-secret}
turns: [user: "Go to ${case.town}"]
expect: [check: true]
`,
	"s/_base.yaml": "world: {kind: starlark, file: w.star}\ntitle: Use it\nsystem: https://me:first-password@shop.test\n",
	"s/rows.csv":   "town\nUlm\n",
	"s/w.star":     "def look(state):\n    'Looks.'\n    return 1\ntools = [tool(look)]\n",
}

// hashAfter returns the hash of the first scenario once old has become edited in the file.
func hashAfter(t *testing.T, file, old, edited string) string {
	t.Helper()
	folder := fstest.MapFS{}
	for name, text := range hashed {
		if name == file {
			if !strings.Contains(text, old) {
				t.Fatalf("%s lacks %q", file, old)
			}
			text = strings.Replace(text, old, edited, 1)
		}
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	loader := builtin.Loader(func(string) string { return "" })
	loader.Suites = folder
	scenarios, err := loader.LoadAll(t.Context(), []string{"s"})
	if err != nil {
		t.Fatal(err)
	}
	return scenario.Bundle(scenarios)[0].Hash
}

func TestAScenariosHashGoesByItsMeaning(t *testing.T) {
	// Stored runs are compared by this value, so it must not change with a release.
	const clean = "9573057d9845c3e86d2fc43977f9c06c6638acc27439bfc67a671d837fbc69dc"
	for _, edit := range []struct {
		file, old, edited string
		changes           bool
	}{
		{},
		{"s/a.yaml", "", "\ufeff# A comment.\r\n---\r\n$schema: x.json\r\n", false},
		{"s/a.yaml", `[user: "Go to ${case.town}"]`, "\n  - user: Go to ${case.town}", false},
		{"s/a.yaml", "first-secret", "another-longer-secret", false},
		{"s/_base.yaml", "", "# A comment.\n", false},
		{"s/_base.yaml", "first-password", "a-second-password", false},
		{"s/rows.csv", "town\nUlm\n", "\ufefftown\r\n\"Ulm\"\r\nBonn\r\n", false},
		{"s/w.star", "\n", "\r\n", false},
		{"s/a.yaml", "Go to", "Leave", true},
		{"s/a.yaml", "check: true", "check: false", true},
		{"s/_base.yaml", "Use", "Avoid", true},
		{"s/rows.csv", "Ulm", "Bonn", true},
		{"s/w.star", "return 1", "return 2", true},
	} {
		if got := hashAfter(t, edit.file, edit.old, edit.edited); (got != clean) != edit.changes {
			t.Errorf("%+v gives %s", edit, got)
		}
	}
}
