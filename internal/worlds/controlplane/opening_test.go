package controlplane

import (
	"slices"
	"testing"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestASharedOpeningGivesWhatPerformingItWould(t *testing.T) {
	def, err := Define(t.Context(), value.Object{})
	if err != nil {
		t.Fatal(err)
	}
	wake, checkout := def.Opening[0], def.Opening[1]
	for name, cues := range map[string][]world.Cue{
		"as it is":        def.Opening,
		"twice":           slices.Concat(def.Opening, def.Opening),
		"in other order":  {checkout, wake},
		"other arguments": {{Act: wake.Act, Args: wake.Args.With("reason", "timer")}, checkout},
		"another act":     {wake, {Act: openRunAct.name}},
	} {
		opened, _ := def.Open(t.Context())
		shared := opened.(*plane)
		alone := plane{store: shared.store, config: shared.config}
		if len(shared.known) != len(def.Opening) {
			t.Fatalf("%d acts are known", len(shared.known))
		}
		for _, cue := range cues {
			got, gotErr := shared.Act(t.Context(), cue.Act, cue.Args)
			want, wantErr := alone.Act(t.Context(), cue.Act, cue.Args)
			if !value.Equal(got, want) || (gotErr == nil) != (wantErr == nil) || !value.Equal(shared.state, alone.state) {
				t.Errorf("%s: %s gave %v, %v, and not %v, %v", name, cue.Act, got, gotErr, want, wantErr)
			}
		}
	}
}
