package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/cli"
)

// says runs a command line, which must give the status and print the text.
func says(t *testing.T, line string, status int, text string) {
	t.Helper()
	var out strings.Builder
	app := &cli.App{Stdout: &out, Stderr: &out, Getenv: func(string) string { return "" }}
	if got := app.Run(t.Context(), strings.Fields(line)...); got != status || !strings.Contains(out.String(), text) {
		t.Errorf("proctor %s: got status %d, want %d and %q in\n%s", line, got, status, text, &out)
	}
}

func TestAReportReplacesNoScenarioAndNoStore(t *testing.T) {
	t.Chdir(t.TempDir())
	const greeting = `{"world": {"kind": "control-plane"}, "turns": [{"user": "Hi.", "script": [{"say": "Hello."}]}], "expect": [{"reply": {"contains": "Hello"}}]}`
	files := []string{"a.yaml", "b.YML", "c.json"}
	for _, name := range files {
		if err := os.WriteFile(name, []byte(greeting), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for range 2 {
		says(t, "run a.yaml --junit r.xml --markdown r.md", 0, "1 passed")
		says(t, "export -o r.json", 0, "")
	}
	for _, name := range files {
		for _, command := range []string{"run a.yaml --junit", "judge last --markdown", "compare last last --markdown", "export --format html -o"} {
			says(t, command+" "+name, 2, "may be a scenario")
		}
		if text, _ := os.ReadFile(name); string(text) != greeting {
			t.Errorf("%s was replaced", name)
		}
	}
	says(t, "export -o ./.proctor/proctor.db", 2, "it is the store")
	says(t, "show", 0, "1 passed")
}

func TestCompletion(t *testing.T) {
	says(t, "completion bash", 0, "__start_proctor")
	says(t, "completion bsah", 2, "name a shell")
	says(t, "completion", 2, "name a shell")
	says(t, "__complete export --format j", 0, "junit\n")
	says(t, "__complete import tau --domain a", 0, "airline\n")
}
