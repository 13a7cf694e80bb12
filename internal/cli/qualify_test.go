package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/cli"
	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/internal/report/evidence"
)

func TestEvidenceGoesFromARunToTheMatrix(t *testing.T) {
	server := providertest.New(t, providertest.Config{Protocol: providertest.Chat, Key: "canary-key-0123"}, providertest.Steps(providertest.Say("Hello, canary.")))
	t.Chdir(t.TempDir())
	write := func(name, text string) {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const turns = "world: {kind: control-plane}\nturns: [{user: Hi., script: [say: Hello and bye.]}]\n"
	write("greet.yaml", turns+"expect: [reply: {contains: Hello}]")
	write("part.yaml", turns+"expect: [reply: {contains: bye}]")
	write("graded.yaml", turns+"expect: [rubric: It is polite.]")
	write("proctor.yaml", "agents:\n  bridge: {model: chat/big, live: true, api_key_env: KEY, base_url: "+server.URL+"}")
	proctor := func(want int, args string, shows ...string) string {
		t.Helper()
		var out strings.Builder
		app := &cli.App{Stdout: &out, Stderr: &out, Getenv: func(name string) string { return map[string]string{"KEY": "canary-key-0123"}[name] }}
		status, flat := app.Run(t.Context(), strings.Fields(args)...), strings.Join(strings.Fields(out.String()), " ")
		for _, text := range append(shows, "") {
			if status != want || !strings.Contains(flat, text) {
				t.Fatalf("proctor %s: got status %d, want %d and %q in\n%s", args, status, want, text, &out)
			}
		}
		return out.String()
	}

	proctor(2, "run greet.yaml --agent bridge --evidence "+filepath.Join("no", "e.json"), "there is no folder no")
	proctor(2, "run greet.yaml --agent bridge --evidence greet.yaml", "is not a report")
	if n := len(server.Requests()); n > 0 {
		t.Fatalf("%d requests were paid for, with nowhere to report them", n)
	}
	proctor(0, "run greet.yaml part.yaml --evidence script.json")
	proctor(0, "run greet.yaml --agent bridge --trials 2 --evidence live.json")
	proctor(1, "run greet.yaml part.yaml --agent chat/m --api-key-env KEY --evidence mock.json --base-url "+server.URL)
	proctor(3, "run greet.yaml graded.yaml --evidence skips.json")
	if err := os.RemoveAll(".proctor"); err != nil {
		t.Fatal(err)
	}

	proctor(1, "qualify script.json live.json mock.json",
		"scripted bridge chat/m chat/big, "+server.Origin+", declared live "+server.Origin,
		"greet pass 1/1 scripted pass 2/2 real-runtime pass 1/1 hermetic-protocol",
		"part pass 1/1 scripted - fail 0/1 hermetic-protocol",
		"Not qualified: 5 of 6 trials passed.")
	proctor(0, "qualify live.json --require real-runtime", "Qualified as real-runtime: 2 of 2 trials passed.")
	proctor(0, "qualify live.json script.json", "Qualified as scripted")
	proctor(1, "qualify live.json script.json --require real-runtime", "2 cells below real-runtime")
	proctor(3, "qualify skips.json", "1 skipped")
	proctor(0, "qualify skips.json --allow-skips", "graded skipped 0/1")
	proctor(2, "qualify live.json live.json", "give each run once")
	proctor(2, "qualify greet.yaml", "greet.yaml is not a report")
	proctor(2, "qualify live.json --require real", "real-runtime")
	proctor(2, "qualify", "name a report")

	var result struct {
		Qualified bool
		Cells     []evidence.Cell
	}
	if err := json.Unmarshal([]byte(proctor(0, "qualify live.json --json")), &result); err != nil || !result.Qualified || result.Cells[0].Passed != 2 {
		t.Errorf("got %+v, %v", result, err)
	}

	text, err := os.ReadFile("mock.json")
	if err != nil || strings.Contains(string(text), "canary") || strings.Contains(string(text), "/v1") {
		t.Fatalf("%v\n%s", err, text)
	}
	write("forged.json", strings.Replace(string(text), `"verdict": "fail"`, `"verdict": "pass"`, 1))
	proctor(1, "qualify forged.json", "part invalid 0/1", `(part) is invalid: its verdict is given as "pass", but its facts make it fail.`)
	cut, err := evidence.Read("mock.json")
	if err == nil {
		cut.Trials = cut.Trials[:1]
		err = cut.Write("cut.json")
	}
	if err != nil {
		t.Fatal(err)
	}
	proctor(3, "qualify cut.json --allow-skips", "1 planned but not reported")
}
