package frameworks_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

// key is the one that Proctor has for the model.
const key = "sk-test-0f8e7d6c5b4a39281706"

// A project is a user's folder, with the agents and the packages that they need.
type project struct {
	t   *testing.T
	dir string
}

func newProject(t *testing.T) project {
	t.Helper()
	installed, p := testenv.Frameworks(t), project{t, t.TempDir()}
	for _, folder := range []string{".venv", "node_modules"} {
		p.must(os.Symlink(filepath.Join(installed, folder), filepath.Join(p.dir, folder)))
	}
	p.must(os.CopyFS(p.dir, os.DirFS("agents")))
	for _, file := range []string{"langgraph/agent.py", "python/payments.py"} {
		p.write(filepath.Base(file), p.example(file))
	}
	return p
}

func (p project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p project) example(file string) string {
	text, err := os.ReadFile(filepath.Join("..", "..", "examples", file))
	p.must(err)
	return string(text)
}

func (p project) write(name, text string) {
	p.must(os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
}

// proctor runs the command, and reads what it prints as JSON.
func (p project) proctor(into any, args ...string) {
	p.t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(testenv.Context(p.t), testenv.Command(p.t, "proctor"), append(args, "--json")...)
	command.Dir, command.Stderr = p.dir, &stderr
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "PROCTOR_STORE=" + filepath.Join(p.dir, "proctor.db"), testenv.WatchRaces(p.t),
		"MODEL_KEY=" + key,
	}
	// A failed trial gives a status that is not 0.
	if output, err := command.Output(); json.Unmarshal(output, into) != nil {
		p.t.Fatalf("proctor %v: %v\n%s%s", args, err, output, stderr.String())
	}
}

// run plays one trial of a scenario.
func (p project) run(scenario string, flags ...string) *record.Trial {
	p.t.Helper()
	p.write("case.yaml", scenario)
	var run struct{ Trials []record.Summary }
	p.proctor(&run, append([]string{"run", "case.yaml"}, flags...)...)
	if len(run.Trials) != 1 {
		p.t.Fatalf("got the trials %v, want one", run.Trials)
	}
	rec := new(record.Trial)
	p.proctor(rec, "show", run.Trials[0].ID)
	return rec
}
