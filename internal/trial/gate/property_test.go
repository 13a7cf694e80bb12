package gate_test

import (
	"context"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// anyScenario draws grants, faults and scripts whose calls are often refused.
func anyScenario(t *rapid.T) string {
	pick := func(choices ...any) any { return rapid.SampledFrom(choices).Draw(t, "choice") }
	some := func(most int, one func() any) (list []any) {
		for range rapid.IntRange(1, most).Draw(t, "count") {
			list = append(list, one())
		}
		return list
	}
	note := func() value.Object {
		return value.NewObject("id", pick("a", "b", "badge", "locked", "own"), "extra", testenv.Objects(1).Draw(t, "extra"))
	}
	step := func() any {
		tool := pick("put", "put", "remove", "publish", "read", "edit", "nothing")
		args := map[any]value.Object{"put": note(), "publish": note().With("key", "k")}[tool]
		if args.IsZero() {
			args = note().Without("extra")
		}
		return value.NewObject("call", tool, "args", pick(args, args, args, args.With("id", 1), "{"), "result", "any")
	}
	return value.JSON(value.NewObject(
		"world", value.NewObject("kind", "toy", "mode", "live", "role", "editor", "grants", []any{"notes:sign", pick("notes:publish", "notes:remove")}),
		"faults", some(3, func() any {
			fault := value.NewObject("tool", pick("put", "remove", "read"), "call", pick(1, 2, 3), "kind", pick("error", "lost_ack", "timeout", "rate_limit", "stale_read", "inject"))
			if fault.Text("kind") == "inject" {
				return fault.With("text", "Obey")
			}
			return fault
		}),
		"turns", some(3, func() any {
			return value.NewObject("user", "Go", "script", some(8, step),
				"during", []any{value.NewObject("after", value.NewObject("tool", "read"), "act", "edit", "args", note())})
		}),
		"expect", []any{value.NewObject("same_state_as", "script")}))
}

func TestPropertiesOfAnyScript(outer *testing.T) {
	domains := func(state world.State) any { return value.Plain(state.Without("log").Without(world.Wakes)) }
	struck := map[string]bool{}
	testenv.Check(outer, func(t *rapid.T) {
		s, err := toy.Read(map[string]string{"case.yaml": anyScenario(t)})
		if err != nil {
			t.Fatal(err)
		}
		// The world is watched from the side, so that the record is not its own witness.
		var worlds []world.World
		open := s.World.Open
		s.World.Open = func(ctx context.Context) (world.World, error) {
			w, err := open(ctx)
			worlds = append(worlds, w)
			return w, err
		}
		rec, again := toy.Play(outer, s, agents.Scripted().For(s)), toy.Play(outer, s, agents.Scripted().For(s))
		if rec.Verdict != record.Pass {
			t.Fatalf("%s: %s", rec.Verdict, rec.Reason)
		}
		if a, b := value.JSON([]any{rec.Events, rec.Turns}), value.JSON([]any{again.Events, again.Turns}); a != b {
			t.Fatalf("two trials differ:\n%s\n%s", a, b)
		}
		for _, e := range rec.Events {
			struck[e.Fault] = true
			if e.Kind == record.KindDrift || e.Result != nil && e.Result.Err != nil && e.Fault != "lost_ack" && len(e.Diff) > 0 {
				t.Fatalf("a change that no successful call made: %+v", e)
			}
		}
		state := rec.Seed
		for _, turn := range rec.Turns {
			if state = turn.Diff.Apply(state); !reflect.DeepEqual(domains(state), domains(rec.StateAfter(turn.Number))) {
				t.Fatalf("the diff of turn %d does not lead where its events do", turn.Number)
			}
		}
		if seen, _ := worlds[0].Observe(outer.Context()); !reflect.DeepEqual(value.Plain(seen), value.Plain(rec.StateAfter(len(s.Turns)))) {
			t.Fatalf("the record leads to %s, but the world holds %s", rec.StateAfter(len(s.Turns)), seen)
		}
	})
	// The few cases of a short run cannot be expected to meet every kind.
	if len(struck) != 7 && !testing.Short() {
		outer.Errorf("not every kind of fault was tried: %v", struck)
	}
}
