package replay

import (
	"context"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A disk has no files at first, and has those of after once its tool has been called.
type disk struct{ files, after value.Object }

func (d *disk) Call(context.Context, string, value.Object) (any, error) {
	d.files = d.after
	return "ok", nil
}

func (d *disk) Observe(context.Context) (world.State, error) {
	return value.NewObject("files", d.files), nil
}

func (*disk) Act(context.Context, string, value.Object) (any, error) { return nil, nil }

func (*disk) Close() error { return nil }

func diskScenario(t *testing.T, after, expect string) *scenario.Scenario {
	t.Helper()
	define := func(_ context.Context, settings value.Object) (*world.Definition, error) {
		return &world.Definition{Tools: []world.Tool{{Name: "build"}}, Collections: []string{"files"}, Open: func(context.Context) (world.World, error) {
			return &disk{after: settings.Object("after")}, nil
		}}, nil
	}
	s, err := (&scenario.Loader{Kinds: map[string]world.Kind{"disk": define}}).Load(t.Context(), scenario.Source{Path: "a.yaml", Text: `
world: {kind: disk, observe: {files: {folder: .}}, after: ` + after + `}
turns: [{user: Go., script: [call: build]}]
expect: [` + expect + `]`})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestWhatFormat1DidNotObserveIsNoDifference(t *testing.T) {
	const only, withFolder = "changed_only: [files.run]", "{run: {text: hi}, out: {folder: true}}"
	for name, c := range map[string]struct {
		format        int
		after, expect string
		want          Outcome
	}{
		"an empty folder":          {0, withFolder, only, Same},
		"a mode":                   {0, "{run: {text: hi, mode: '755'}}", only, Same},
		"a folder and other text":  {0, "{run: {text: ho}, out: {folder: true}}", only, Differs},
		"a folder and a new rule":  {0, withFolder, "never: build", Differs},
		"a folder in a new record": {record.Format, withFolder, "called: build", Differs},
	} {
		s := diskScenario(t, "{run: {text: hi}}", only)
		rec := playWith(t, s, agents.Scripted().For(s), trial.Cast{})
		rec.Format = c.format
		if r, err := Trial(t.Context(), diskScenario(t, c.after, c.expect), rec); err != nil || r.Outcome != c.want {
			t.Errorf("%s: got %+v, %v", name, r, err)
		}
	}
}
