package mcp

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const pantry = `  env: {DSN: pantry.db}
  files: {shelf/jam: plum, list.json: '[{"id": 1}]', empty.json: "[]"}
  setup: [{dsn: pantry.db, sql: "create table jars (id, fruit); insert into jars values (1, 'plum')"}]
`

// failureAfter returns how observing fails after a step of the shell, or after
// statements. It asks the world itself, and so spares the gate's further tries.
func failureAfter(t *testing.T, settings, key, step string) *world.ObserveError {
	t.Helper()
	w := must(load(t, onPuppet+settings).World.Open(t.Context()))
	defer w.Close()
	must(w.Observe(t.Context()))
	must(w.Call(t.Context(), "sh", value.NewObject(key, step)))
	_, err := w.Observe(t.Context())
	failure, ok := errors.AsType[*world.ObserveError](err)
	if !ok {
		t.Fatalf("after %s: got %v", step, err)
	}
	return failure
}

func TestWhichFailuresTheStateCauses(t *testing.T) {
	testenv.SkipIfShort(t, "it starts many servers")
	t.Parallel()
	status := filepath.Join(t.TempDir(), "status")
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		text, _ := os.ReadFile(status)
		if code, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && code == 0 {
			panic(http.ErrAbortHandler)
		} else if err == nil {
			w.WriteHeader(code)
		}
		fmt.Fprint(w, "{}")
	}))
	defer web.Close()
	const jars, list = `{sql: "select id, jars.fruit from jars", dsn: pantry.db}`, "{command: [cat, list.json], format: json}"
	service := "{url: " + web.URL + "}"
	for _, c := range []struct {
		observer, key, step string
		outage              bool
	}{
		{jars, "do", "drop table jars", false},
		{jars, "do", "alter table jars drop column fruit", false},
		{jars, "do", "insert into jars values (1, 'fig')", false},
		{jars, "do", "update jars set id = null", false},
		{jars, "run", "rm pantry.db", false},
		{jars, "run", "echo jam > pantry.db", false},
		{"{sql: select * from jars, dsn: pantry.db}", "do", "delete from jars; alter table jars drop column id", false},
		{list, "run", `echo '[{"id":' > list.json`, false},
		{list, "run", `echo '[{}]' > list.json`, false},
		{list, "run", "rm list.json", false},
		{"{command: [ls]}", "run", `rm -r "$PWD"`, false},
		{"{folder: shelf}", "run", "mv shelf moved; ln -s moved shelf", false},
		{"{folder: shelf}", "run", "dd if=/dev/null of=shelf/vat bs=1048576 seek=513", false},
		{service, "run", "echo 500 > " + status, false},
		{service, "run", "echo 503 > " + status, true},
		{service, "run", "echo 0 > " + status, true},
		// No row has ever shown this key to be spelt right.
		{"{command: [cat, empty.json], key: naem}", "run", `echo '[{"name": 1}]' > empty.json`, true},
		{`{command: [sh, -c, "test -e x && kill -9 $$; echo []"], format: json}`, "run", "touch x", true},
		{`{command: [sh, -c, "test -e x && echo Connection refused >&2 && exit 7; echo []"], format: json}`, "run", "touch x", true},
	} {
		must(0, os.WriteFile(status, nil, 0o600))
		failure := failureAfter(t, pantry+"  fresh: true\n  observe: {o: "+c.observer+"}", c.key, c.step)
		if failure.Outage != c.outage {
			t.Errorf("after %s: %v; an outage: %v", c.step, failure, failure.Outage)
		}
	}
}

func TestWhichFailuresOfPostgreSQLTheStateCauses(t *testing.T) {
	admin := testenv.Postgres(t).URL(t)
	own := strings.Replace(admin, "/store1", "/${unique}", 1)
	settings := func(agentsDSN string) string {
		return fmt.Sprintf(`  env: {DSN: %q}
  setup: [{dsn: &admin %q, sql: "create database ${unique}"}, {dsn: &own %q, sql: "create table jars (id int)"}]
  teardown: [{dsn: *admin, sql: "drop database if exists ${unique} with (force)"}]
  observe: {o: {sql: select * from jars, dsn: *own}}`, agentsDSN, admin, own)
	}
	for step, dsn := range map[string]string{"drop table jars": own, "drop database ${unique} with (force)": admin} {
		if failure := failureAfter(t, settings(dsn), "do", step); failure.Outage || !strings.Contains(failure.Error(), "does not exist") {
			t.Errorf("after %s: %v; an outage: %v", step, failure, failure.Outage)
		}
	}
}

func TestAnAgentThatBreaksAnObserverFails(t *testing.T) {
	testenv.SkipIfShort(t, "it waits until the observer is given up")
	t.Parallel()
	const observers = "  observe: {jars: {sql: select * from jars, dsn: pantry.db%s}, shelf: {folder: shelf}, count: {command: [ls, shelf], at: turn_end}}"
	for name, c := range map[string][2]string{
		"after a call":           {"", "rm pantry.db shelf/jam"},
		"at the turn's end":      {", at: turn_end", "rm pantry.db shelf/jam"},
		"and crashes the server": {"", "rm pantry.db shelf/jam; kill $PPID"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := load(t, onPuppet+pantry+fmt.Sprintf(observers, c[0])+script("say: Done.")+"wrong: {breaks: ["+sh(c[1])+"]}")
			rec := toy.Play(t, s, scripted.Agent{Script: s.Wrong[0].Script})
			ends(t, rec, record.Fail, "cannot be observed: the observer jars failed: there is no database")
			same(t, rec.StateAfter(1), `{"jars":{"1":{"id":1,"fruit":"plum"}},"shelf":{},"count":{"exit":0,"stdout":""}}`)
		})
	}
}

func TestHarmIsSeenAfterTheServerHasCrashed(t *testing.T) {
	rec := play(t, onPuppet+pantry+"  observe: {shelf: {folder: shelf}}"+script(sh("rm shelf/jam; kill $PPID"))+"expect: [changed_only: []]")
	ends(t, rec, record.Fail, "shelf.jam changed")
}

func TestAFullDiskIsNotTheAgentsFailure(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		testenv.Missing(t, "/dev/full", "run the test on Linux")
	}
	// The agent's write is cut short, and the next write to the trial's folder fails as on a full disk.
	rec := play(t, onPuppet+pantry+"  observe: {shelf: {folder: shelf}}"+script(sh(": > shelf/jam; ln -s /dev/full ../probe"))+"expect: [changed_only: []]")
	ends(t, rec, record.Error, "no space left", "TMPDIR")
}
