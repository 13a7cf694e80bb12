package proctor_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/proctor/proctor"
	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/world"
)

func ExampleRun() {
	idle := proctor.AgentFunc(func(_ context.Context, gate agent.Gate, _ agent.Message) error {
		gate.Say("Done.")
		return nil
	})
	result, err := proctor.Run(context.Background(), proctor.Options{
		Scenarios: []string{"control-plane"}, Only: []string{"st-done-comment-01"},
		Agents: map[string]agent.Agent{"idle": idle}, Specs: []string{"scripted"},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, trial := range result.Trials {
		fmt.Println(trial.Agent, trial.Verdict)
	}
	// Output:
	// idle fail
	// scripted pass
}

type tally struct {
	Counts map[string]int8 `json:"counts"`
	Extra  map[string]any  `json:"extra"`
}

type addition struct {
	Name string `json:"name"`
	By   int8   `json:"by,omitempty"`
}

var counter = proctor.World(tally{}, proctor.Tool("add", "Adds.", func(_ context.Context, s *tally, args addition) (int8, error) {
	switch s.Counts[args.Name] += args.By; args.Name {
	case "refused":
		return 0, world.Refuse("refused", "No.")
	case "broken":
		return 0, errors.New("the abacus fell")
	}
	return s.Counts[args.Name], nil
}))

func counting(t *testing.T, text string) proctor.Options {
	path := filepath.Join(t.TempDir(), "count.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return proctor.Options{Scenarios: []string{path}, Worlds: map[string]world.Kind{"counter": counter}}
}

func TestATypedWorld(t *testing.T) {
	o := counting(t, `
world: {kind: counter, seed: {extra: {long: 12345678901234567891}}}
turns:
  - user: Count with canary-0123456789.
    script:
      - {call: add, args: {name: a, by: 2.0}}
      - {call: add, args: {name: refused, by: 1}}
      - {call: add, args: {name: a, by: 300}}
      - {call: add, args: {by: 1}}
    expect: [{state: counts, equals: {a: 2}}, changed_only: [counts.a], {state: extra.long, equals: 12345678901234567891}]
  - {user: More., script: [{call: add, args: {name: broken}}]}`)
	o.Trials, o.Store = 3, filepath.Join(t.TempDir(), "proctor.db")
	o.Secrets = []world.Secret{{Name: "KEY", Value: "canary-0123456789"}}
	o.Each = func(rec *record.Trial) {
		if got := toy.Codes(rec); got != "ok refused input_invalid input_invalid world_broke" || rec.Turns[1].Verdict != record.Pass || !strings.Contains(rec.Reason, "the abacus fell") {
			t.Errorf("got %s; %s; %s", got, rec.Turns[1].Reason, rec.Reason)
		}
	}
	result, err := proctor.Run(t.Context(), o)
	if err != nil || result.Errors != 3 {
		t.Fatalf("got %+v, %v", result, err)
	}
	db, err := store.Open(t.Context(), o.Store)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if rec, err := db.Trial(t.Context(), result.Trials[2].ID); err != nil || rec.Events[0].Text != "Count with [secret:KEY]." {
		t.Errorf("the store has %+v, %v", rec, err)
	}
}

func TestMistakesAreFoundBeforeAnyTrial(t *testing.T) {
	const rest = "\nturns: [user: Go.]\nexpect: [never: add]"
	for text, want := range map[string]string{
		"world:\n  kind: counter\n  seed:\n    cuonts: {}" + rest:        `count.yaml:4: json: unknown field "cuonts"`,
		"world: {kind: counter, seed: {counts: {a: many}}}" + rest:       "count.yaml:1: json: cannot unmarshal string",
		"world: {kind: counter, sead: {}}" + rest:                        `did you mean "seed"?`,
		"world: {kind: counter}" + rest + "\nlimits: {calls: {addd: 1}}": `did you mean "add"?`,
	} {
		if _, err := proctor.Run(t.Context(), counting(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	o := counting(t, "world: {kind: counter}"+rest)
	o.Only = []string{"other"}
	if _, err := proctor.Run(t.Context(), o); err == nil {
		t.Error("a run of nothing gave no error")
	}
}

// TestFromAnotherModule builds the example as a user would, where no internal
// package can be reached, and gives it a scenario that its agent fails.
func TestFromAnotherModule(t *testing.T) {
	testenv.SkipIfShort(t, "it compiles another module")
	dir := t.TempDir()
	root, err := os.Getwd()
	if err == nil {
		err = os.CopyFS(dir, os.DirFS("examples/library"))
	}
	mod, err1 := os.ReadFile("go.mod")
	version := regexp.MustCompile(`(?m)^go .*\n`).FindString(string(mod))
	// In a workspace, and with this test's own flags, the packages that are already compiled can be used.
	err = errors.Join(err, err1)
	for name, text := range map[string]string{
		"go.mod":              "module example.test/shop\n" + version,
		"go.work":             fmt.Sprintf("%suse .\nuse %q\n", version, root),
		"scenarios/weak.yaml": "world: {kind: shop}\nturns: [{user: Leave B-1., script: [say: Left.]}]\nexpect: [never: get_order]",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	build, _ := debug.ReadBuildInfo()
	race := slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	command := exec.CommandContext(testenv.Context(t), "go", "test", fmt.Sprint("-race=", race), "-vet=off", "-v", "-run", "Test", ".")
	command.Dir, command.Env = dir, append(os.Environ(), "GOWORK="+filepath.Join(dir, "go.work"))
	output, err := command.CombinedOutput()
	for _, want := range []string{
		"--- PASS: TestClerk/refund/rest", "--- FAIL: TestClerk/weak", "The agent tried to call get_order",
		"--- PASS: TestScenariosCanFail/refund/whole", "--- FAIL: TestScenariosCanFail/weak", "(idle)",
	} {
		if err == nil || !strings.Contains(string(output), want) {
			t.Fatalf("want %q, and a failure; got %v:\n%s", want, err, output)
		}
	}
}
