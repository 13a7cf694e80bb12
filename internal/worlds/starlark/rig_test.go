package starlark_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/worlds/starlark"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

type files = map[string]string

const (
	rest     = "\nturns: [user: Go.]\nexpect: [check: 'True']\n"
	ordinary = "world: {kind: starlark, file: w.star, seed: {things: {a: {n: 1}, b: {n: 2}}}}" + rest
)

func loader() *scenario.Loader {
	return &scenario.Loader{Kinds: map[string]world.Kind{"starlark": starlark.Define}, Getenv: os.Getenv}
}

// read loads the folder that the files make. Unless they have an s.yaml, it is ordinary.
func read(t *testing.T, given files) ([]*scenario.Scenario, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if given["s.yaml"] == "" {
		given["s.yaml"] = ordinary
	}
	for name, text := range given {
		_ = os.MkdirAll(filepath.Dir(name), 0o755)
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return loader().LoadAll(t.Context(), []string{"."})
}

func load(t *testing.T, given files) *scenario.Scenario {
	t.Helper()
	all, err := read(t, given)
	if err != nil {
		t.Fatal(err)
	}
	return all[0]
}

// doing is a world whose one tool, do, has the given body from line 2.
func doing(body string) files {
	return files{"w.star": "def do(state, x = None):\n  " + strings.ReplaceAll(body, "\n", "\n  ") + "\ntools = [tool(do, args = {'x': {}})]\n"}
}

type opened struct {
	world.World
	t *testing.T
}

func open(t *testing.T, s *scenario.Scenario) opened {
	t.Helper()
	w, err := s.World.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return opened{w, t}
}

// call returns the result as JSON, or the error's text.
func (w opened) call(tool, args string) string {
	result, err := w.Call(w.t.Context(), tool, testenv.JSON(w.t, args).(value.Object))
	if err != nil {
		return err.Error()
	}
	return value.JSON(result)
}

func (w opened) state() world.State {
	state, _ := w.Observe(w.t.Context())
	return state
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.400s\nwant %s", got, want)
	}
}

func holds(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%.400q lacks %q", got, part)
		}
	}
}
