package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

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

func TestARunOfNothingIsNotStored(t *testing.T) {
	t.Chdir(t.TempDir())
	const rest = "\nworld: {kind: control-plane}\nturns: [user: Hi.]\nexpect: [never: finish_task]"
	for name, text := range map[string]string{"greet.yaml": "tags: [manners]", "inner.yaml": "tags: [harness]"} {
		if err := os.WriteFile(name, []byte(text+rest), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for line, want := range map[string]string{
		"run . --only gret":        `no scenario fits --only "gret"; did you mean "greet"?`,
		"run . --only tag:maners":  `did you mean "tag:manners"?`,
		"run . --only manners":     `did you mean "tag:manners"?`,
		"run . --only tag:zzz":     "choose from tag:harness, tag:manners",
		"run . --only greet.yaml":  `did you mean "greet"?`,
		"run . --only=":            `no scenario fits --only ""; choose from greet, inner`,
		"run . --only gret --json": `"trials": []`,
		"run inner.yaml --agent chat/m --base-url http://127.0.0.1:1/v1": "only scripted agents run",
	} {
		says(t, line, 3, want)
		if _, err := os.Stat(".proctor"); err == nil {
			t.Fatalf("proctor %s made a store", line)
		}
	}
	says(t, "run . --only gret --only greet", 2, `no scenario fits --only "gret"`)
	says(t, "run . --only greet", 0, "1 passed")
	says(t, "run . --only gret", 3, "Nothing ran, and no run was stored.")
	says(t, "show last", 0, "1 passed")
}

func TestHelpOnWhatIsNoCommandIsBadUsage(t *testing.T) {
	says(t, "help", 0, "Write scenarios:")
	says(t, "help import tau", 0, "--recordings")
	says(t, "help completion", 0, "powershell")
	says(t, "help audti", 2, `proctor has no command "audti"; did you mean "audit"?`)
	says(t, "help import tua", 2, `proctor import has no command "tua"; did you mean "tau"?`)
	says(t, "help run fast", 2, `proctor run has no command "fast"`)
}

func TestACommentChangesNoScenarioButMovesItsLines(t *testing.T) {
	t.Chdir(t.TempDir())
	save := func(head string) {
		t.Helper()
		if err := os.WriteFile("a.yaml", []byte(head+"world: {kind: control-plane}\nturns: [user: Hi.]\nexpect: [called: finish_task]"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save("")
	var first strings.Builder
	app := &cli.App{Stdout: &first, Stderr: &first, Getenv: func(string) string { return "" }}
	app.Run(t.Context(), "run", "a.yaml")
	_, id, _ := strings.Cut(strings.TrimSuffix(first.String(), ")\n"), "(run ")
	save("\ufeff# A comment.\r\n")
	says(t, "run a.yaml", 1, "a.yaml:4: called")
	says(t, "compare "+id+" last --json", 0, `"scenario_changed": false`)
	says(t, "judge "+id, 1, "")
	says(t, "show "+id, 0, "a.yaml:4: called")
}

func TestABuiltInSuiteDoesNotStandInForTheScenariosOfAProject(t *testing.T) {
	project := t.TempDir()
	if err := os.CopyFS(project, fstest.MapFS{"proctor.yaml": {}, "scenarios/a.yaml": {}, "src/main.py": {}}); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(project, "src"))
	says(t, "run --only st-done-comment-01", 2, "there is no ./scenarios, but the project has")
}
