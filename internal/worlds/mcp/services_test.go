package mcp

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// outputs returns what each call of a trial gave, as text.
func outputs(rec *record.Trial) (texts []string) {
	for _, c := range record.Calls(rec.Events) {
		texts = append(texts, c.Result.Text())
	}
	return texts
}

func TestAServiceIsKnownEverywhereByItsPlaceholder(t *testing.T) {
	testenv.SkipIfShort(t, "it starts many servers")
	text := withBank + `    relay: {command: [PUPPET, bank, "${port}"], dir: sub, env: {NEXT: "${services.bank.url}/files/note"}}
  files: {address: "${services.bank.url}"}
  setup: [command: [PUPPET, fetch, POST, "${services.bank.url}/entries/", seeded]]
turns:
  - user: See ${services.bank.url}/link
    script:
      - ` + sh(fetching("GET", "${services.bank.url}/link", "")) + `
      - ` + sh(fetching("GET", "${services.relay.url}/next", "")) + `
      - ` + sh(fetching("GET", "${services.relay.url}/files/note", "")) + `
      - ` + sh("cut -c 1-17 address") + `
      - ` + sh(fetching("POST", "${services.bank.url}/entries/", "${services.relay.url}")) + `
expect:
  - {state: entries.e1.text, equals: seeded}
  - {state: entries.e2.text, equals: "${services.relay.url}"}`
	rec := play(t, text, "note", "beside", "sub/note", "below")
	ends(t, rec, record.Pass)
	same(t, outputs(rec)[:4], `["200 ${services.bank.url}/a ${services.bank.url}/b","200 200 beside","200 below","http://127.0.0.1:\n"]`)
	if events := string(must(json.Marshal(rec.Events))); !strings.Contains(events, "See ${services.bank.url}/link") || strings.Contains(events, "not_fresh") {
		t.Errorf("the events are %s", events)
	}
}

func TestAServiceStartsAfterTheSetUpAndEndsWithTheTrial(t *testing.T) {
	kept := filepath.Join(t.TempDir(), "port")
	ends(t, play(t, onPuppet+`  fresh: true
  setup: [command: [touch, vault]]
  services:
    bank: {command: [sh, -c, 'echo $3 > `+kept+`; exec "$0" "$@"', PUPPET, bank, "${port}"], env: {NEEDS: "${scratch}/vault"}}`), record.Pass)
	if connection, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(must(os.ReadFile(kept))))); err == nil {
		connection.Close()
		t.Error("the service still listens")
	}
}

func TestAServiceThatSomebodyElseRuns(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL) }))
	text := onPuppet + "  services: {far: {url: " + server.URL + "/v1/}}" + script(sh(fetching("GET", "${services.far.url}/a%2Fb?x=1;y", "")))
	same(t, outputs(play(t, text)), `["200 /v1/a%2Fb?x=1;y"]`)
	server.Close()
	ends(t, play(t, text), record.Error, "the service far could not be reached")
}

func TestAServiceThatFailsIsNoFaultOfTheAgent(t *testing.T) {
	testenv.SkipIfShort(t, "it starts many servers")
	t.Parallel()
	for settings, want := range map[string]string{
		`{command: [PUPPET, bank, "${port}"], env: {NEEDS: nothing}}`:      "the vault is missing",
		`{command: [PUPPET, bank, "${port}"], ready: /helth, timeout: 2s}`: "was not ready within its timeout of 2s",
		`{command: [sh, -c, "sleep 600", "${port}"], timeout: 50ms}`:       "nothing listened at its address",
		`{command: [PUPPET, bank, "${port}"], dir: nowhere}`:               "nowhere is not on this machine",
	} {
		ends(t, play(t, withBank+"    other: "+settings), record.Error, "the service other", want)
	}
	rec := play(t, withBank+`    other: {command: [PUPPET, bank, "${port}"]}`+
		script(sh(fetching("GET", "${services.other.url}/die", "")))+"expect: [{state: entries, count: 1}]")
	ends(t, rec, record.Error, "the service other has stopped", "exit status 9")
}

func TestWhatAStepLeavesRunningStaysUntilTheTrialEnds(t *testing.T) {
	kept := filepath.Join(t.TempDir(), "port")
	rec := play(t, onPuppet+`  fresh: true
  setup: [command: [sh, -c, 'echo $3 > `+kept+`; "$0" "$@" &', PUPPET, bank, "${port}"]]
  services: {bank: {url: "http://127.0.0.1:${port}", ready: /health}}`+script(sh(fetching("GET", "${services.bank.url}/entries", ""))))
	same(t, outputs(rec), `["200 []\n"]`)
	if connection, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(must(os.ReadFile(kept))))); err == nil {
		connection.Close()
		t.Error("the step's process still listens")
	}
}

func TestMistakesInServicesAreRefused(t *testing.T) {
	for more, want := range map[string]string{
		`    b: {command: [serve]}`:                           "the service b is not told where to listen",
		`    b: {ready: /health}`:                             "the service b needs one of command, url",
		`    b: {command: [serve, "${port}"], ready: health}`: "ready must be a path",
		`    b: {command: [serve, "${port}"], redy: /health}`: `"ready"`,
		`    b: {url: "http://example.invalid", dir: .}`:      "dir does not go with url",
		`    b: {url: "http://a:b@example.invalid"}`:          "no password",
		`    b-c: {command: [serve, "${port}"]}`:              "only letters, digits and _",
		`  env: {A: "${services.bnak.url}"}`:                  `"bank"`,
		`  env: {A: "${model.url}"}`:                          `unknown name "model"`,
		`  allow_hosts: ["https://example.invalid/"]`:         "with no scheme and no path",
	} {
		if _, err := read(t, withBank+more); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", more, err, want)
		}
	}
}

func TestAStoredScenarioFindsItsServicesFromAnotherFolder(t *testing.T) {
	testenv.SkipIfShort(t, "it starts many servers")
	t.Chdir(t.TempDir())
	text := withBank + script(sh(fetching("GET", "${services.bank.url}/files/note", ""))) + "expect: [check: true]"
	writeFiles("shop", "note", "beside", "case.yaml", strings.ReplaceAll(text, "PUPPET", value.JSON(must(os.Executable()))+", puppet"))
	loader := &scenario.Loader{Kinds: map[string]world.Kind{"mcp": withoutQuietTime}, Getenv: os.Getenv}
	bundles := scenario.Bundle([]*scenario.Scenario{must(loader.Load(t.Context(), scenario.Source{Path: "shop/case.yaml"}))})
	t.Chdir(t.TempDir())
	s := must(loader.Restore(t.Context(), bundles...))[0]
	same(t, outputs(toy.Play(t, s, agents.Scripted().For(s))), `["200 beside"]`)
}
