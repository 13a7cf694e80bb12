package tau

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/worlds/starlark"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/world"
)

func loader() *scenario.Loader {
	return &scenario.Loader{Kinds: map[string]world.Kind{"starlark": starlark.Define}, Getenv: os.Getenv}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func temporary(t testing.TB, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "recordings.json")
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return name
}

// stage returns a scenario in the domain's world, for an agent of the test's own.
func stage(t testing.TB, d *Data) *scenario.Scenario {
	s := must(d.Playback(t.Context(), temporary(t, `[{"task_id": 0, "traj": [], "info": {"task": {"actions": []}}}]`), loader())).Scenarios[0]
	s.Turns[0].Simulated = nil
	return s
}

func TestTools(t *testing.T) {
	for name := range domains {
		s, tried := stage(t, must(Open(name, "testdata"))), map[string]bool{}
		open, opened := s.World.Open, world.World(nil)
		s.World.Open = func(ctx context.Context) (_ world.World, err error) {
			opened, err = open(ctx)
			return opened, err
		}
		for paragraph := range strings.SplitSeq(string(must(readText("testdata/"+name+".txt"))), "\n\n") {
			toy.Play(t, s, toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) error {
				for line := range strings.Lines(paragraph) {
					call, want, ok := strings.Cut(strings.TrimSpace(line), " => ")
					if !ok || line[0] == '#' {
						continue
					}
					tool, args, _ := strings.Cut(call, " ")
					got, err := answer(ctx, opened, gate, tool, args)
					fits := got.Err != nil && got.Err.Message == want
					if !strings.HasPrefix(want, "Error") {
						fits = got.Err == nil && match.Subset(testenv.JSON(t, want), got.Output)
					}
					if tried[tool] = true; !fits || err != nil {
						t.Errorf("%s\n got %s (%v)\nwant %s", call, got.Text(), err, want)
					}
				}
				return nil
			}))
		}
		for _, tool := range s.World.Tools {
			if !tried[tool.Name] && tool.Name != transfer {
				t.Errorf("%s.txt does not try %s", name, tool.Name)
			}
		}
		if got, want := len(s.World.Tools), map[string]int{"retail": 16, "airline": 14}[name]; got != want {
			t.Errorf("%s has %d tools, want %d", name, got, want)
		}
	}
}

func answer(ctx context.Context, w world.World, gate agent.Gate, tool, args string) (agent.Result, error) {
	if tool != "state" {
		return toy.Call(ctx, gate, tool, args)
	}
	state, err := w.Observe(ctx)
	return agent.Result{Output: state}, err
}
