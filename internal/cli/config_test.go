package cli_test

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/cli"
	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// configured runs a command in a fresh folder that holds a proctor.yaml and one scenario.
func configured(t *testing.T, config string, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"proctor.yaml": config,
		"greet.yaml":   "world: {kind: control-plane}\nsystem: Be brief.\nturns: [user: Hello.]\nexpect: [reply: {contains: Hello}]",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out, errs strings.Builder
	env := map[string]string{"HOUSE_KEY": "canary-key-0123", "TENANT": "canary-tenant-0123"}
	app := &cli.App{Stdout: &out, Stderr: &errs, Getenv: func(name string) string { return env[name] }}
	return app.Run(t.Context(), append([]string{"run", "."}, args...)...), out.String(), errs.String()
}

func TestANamedAgentSendsItsSettingsAndIsPriced(t *testing.T) {
	server := providertest.New(t, providertest.Config{Protocol: providertest.Chat, Key: "canary-key-0123", Model: "small"}, func(r *providertest.Request) providertest.Reply {
		got := value.NewObject("system", r.System, "tenant", r.Header.Get("X-Tenant"), "temperature", r.Body.Get("temperature"),
			"effort", r.Body.Get("reasoning_effort"), "max", r.Body.Get("max_tokens"), "seed", r.Body.Get("seed"))
		if want := `{"system":"You are ours.\n\nBe brief.","tenant":"canary-tenant-0123","temperature":0.2,"effort":"low","max":64,"seed":7}`; got.String() != want {
			t.Errorf("the server got %s, want %s", got, want)
		}
		return providertest.Say("Hello, canary-tenant-0123.")
	})
	config := `
agents:
  house:
    model: chat/small
    base_url: ` + server.URL + `
    api_key_env: HOUSE_KEY
    system: You are ours.
    temperature: 0.2
    reasoning_effort: low
    max_tokens: 64
    headers: {X-Tenant: {env: TENANT}}
    body: {seed: 7}
    retry:
  unused: {model: chat/other, headers: {X-Other: {env: NOT_SET}}}
prices:
  chat/small: {input: 1000, cached: 100, output: 5000}
`
	// 70 tokens at 1000, 30 at 100 and 20 at 5000, by the million.
	const each = 0.173
	status, stdout, stderr := configured(t, config, "--agent", "house", "--trials", "5", "--jobs", "1", "--max-cost", "0.3", "--json")
	var r record.Run
	if err := json.Unmarshal([]byte(stdout), &r); err != nil {
		t.Fatal(err, stderr)
	}
	if status != 3 || r.Passed != 2 || r.Planned != 5 || r.Cost == nil || math.Abs(*r.Cost-2*each) > 1e-9 || r.Usage.Output != 40 || r.Trials[0].Seconds <= 0 {
		t.Errorf("exit %d:\n%s%s", status, stdout, stderr)
	}
	if stored, err := os.ReadFile(".proctor/proctor.db"); err != nil || strings.Contains(string(stored), "canary") || !strings.Contains(string(stored), "[secret:TENANT]") {
		t.Errorf("the header's value is in the store, or its marker is not: %v", err)
	}

	unpriced, _, _ := strings.Cut(config, "prices")
	_, stdout, _ = configured(t, unpriced, "--agent", "house")
	if !strings.Contains(stdout, "house: 1 request, 100 tokens in (30 cached), 20 out, cost unknown; median trial") {
		t.Error(stdout)
	}
}

func TestMistakesInTheSettingsAreNamedBeforeAnyTrial(t *testing.T) {
	const local = "agents:\n  a:\n    model: chat/m\n    base_url: http://127.0.0.1:1/v1\n"
	for _, c := range []struct{ config, args, want string }{
		{"agent: {}", "", `proctor.yaml:1: agent is not a known key (did you mean "agents"?)`},
		{local + "    temprature: 1", "", `proctor.yaml:5: agents.a.temprature is not a known key (did you mean "temperature"?)`},
		{local + "    temperature: hot", "", "proctor.yaml:5: agents.a.temperature must be of type number"},
		{local + "    dir: here", "", "proctor.yaml:5: a is a model, which takes no dir"},
		{local + "    retry: {idle: soon}", "", "proctor.yaml:5: idle must be a duration"},
		{"agents: {a: {command: [x], system: Hi.}}", "", "a is a program, which takes no system"},
		{"agents: {a: {model: small}}", "", "a needs `model: PROVIDER/MODEL`"},
		{"agents: {scripted: {model: chat/m}}", "", `"scripted" cannot name an agent`},
		{"prices: {a: {input: 1}}", "", "prices.a.output is required"},
		{local + "    api_key_env: NOT_SET", "--agent a", "proctor.yaml:2: agent a: chat needs a key, and NOT_SET is not set"},
		{local, "--agent a --max-cost 1", "--max-cost needs its price"},
		{local, "--agent a --base-url http://127.0.0.1:2/v1", "a named agent has its own"},
		{"", "--agent scripted/samekey", `did you mean "scripted/same-key"?`},
		{"", "--max-cost 0", "--max-cost must be more than 0"},
		{"", "--config other.yaml", "other.yaml"},
	} {
		status, _, stderr := configured(t, c.config, strings.Fields(c.args)...)
		if _, err := os.Stat(".proctor"); status != 2 || !strings.Contains(stderr, c.want) || err == nil {
			t.Errorf("%q %s: exit %d and %q, want %q and no store", c.config, c.args, status, stderr, c.want)
		}
	}
}
