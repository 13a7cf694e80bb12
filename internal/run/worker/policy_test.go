package worker

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/machine"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// testWorker has a world in memory, one that needs a desktop, and one that reads files
// although none of its keys says so. It lists the kinds that it has defined.
func testWorker(policy Policy, defined *[]string) *Worker {
	needs := map[string]machine.Needs{"plain": {}, "screen": {Desktop: true}, "reader": {Files: true}}
	return &Worker{
		Policy: policy,
		Needs:  func(kind string, _ value.Object) machine.Needs { return needs[kind] },
		Loader: func() *scenario.Loader {
			kinds := map[string]world.Kind{}
			for name := range needs {
				kinds[name] = func(context.Context, value.Object) (*world.Definition, error) {
					*defined = append(*defined, name)
					return &world.Definition{}, nil
				}
			}
			return &scenario.Loader{Kinds: kinds}
		},
	}
}

func TestAWorldIsRefusedBeforeItIsDefined(t *testing.T) {
	for commands, want := range map[bool][]string{false: {"plain"}, true: {"plain", "reader"}} {
		var defined []string
		w := testWorker(Policy{Worlds: []string{"plain", "reader"}, Commands: commands}, &defined)
		for name, define := range w.guardedLoader(&guardedEnv{}).Kinds {
			if _, err := define(t.Context(), value.Object{}); (err == nil) != slices.Contains(want, name) {
				t.Errorf("%s, with commands %v: got %v", name, commands, err)
			}
		}
		if slices.Sort(defined); !slices.Equal(defined, want) {
			t.Errorf("with commands %v, it defined %v", commands, defined)
		}
	}
}

func TestWorldsAreChosenByWhatTheyNeed(t *testing.T) {
	for _, c := range []struct {
		asked   []string
		desktop bool
		want    string
	}{
		{nil, true, "plain reader screen"},
		{nil, false, "plain reader"},
		{[]string{"plain"}, false, "plain"},
		{[]string{"plain", "screen"}, false, "--worlds screen: this machine cannot run it; `proctor doctor` says what it lacks"},
	} {
		w := testWorker(Policy{Worlds: c.asked}, nil)
		err := w.ChooseWorlds(func() (bool, error) { return c.desktop, nil })
		got := strings.Join(w.Worlds, " ")
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("asked for %v, with a desktop %v: got %q", c.asked, c.desktop, got)
		}
	}
}
