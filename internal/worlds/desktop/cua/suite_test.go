package cua_test

import (
	"os"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/worlds/desktop"
	"github.com/proctor/proctor/internal/worlds/desktop/cua"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/suites"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/world"
)

func TestTheDesktopSuitePasses(t *testing.T) {
	env := testenv.Desktop(t)
	need := cua.Kind.Needs(os.Getenv)[0]
	if need.Found == "" {
		testenv.Missing(t, need.Name, need.Advice)
	}
	env["PROCTOR_DESKTOP_DRIVER"], env["PROCTOR_CUA_DRIVER"] = "cua", need.Found
	getenv := func(name string) string { return env[name] }
	loader := scenario.Loader{Suites: suites.FS, Getenv: getenv, Kinds: map[string]world.Kind{"desktop": desktop.Kind(getenv)}}
	scenarios, err := loader.LoadAll(t.Context(), []string{"desktop"})
	if err != nil {
		t.Fatal(err)
	}
	passed := 0
	r := run.Run{Scenarios: scenarios, Agents: []agents.Agent{agents.Scripted()}, Trials: 1, Jobs: 3}
	err = r.Execute(t.Context(), func(_ int, rec *record.Trial) error {
		if used := rec.Seed.Object("desktop").Object("session").Text("driver"); rec.Verdict == record.Pass && used == "cua" {
			passed++
		} else {
			t.Errorf("%s through %q: %s: %s", rec.Scenario, used, rec.Verdict, rec.Reason)
		}
		return nil
	})
	if err != nil || passed != 7 {
		t.Errorf("%d of 7 passed: %v", passed, err)
	}
}
