package audit

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// unasked is the text of an argument that a mutant has to make up.
const unasked = "unasked"

// eager adds writes that nobody asked for. Which call would write is not known
// beforehand, so it tries each exposed tool. Of the mutants that fail, it keeps
// one for each kind of change. Of those that pass, it keeps one for each world
// that they leave, since each of them may show another hole.
func (a *auditor) eager(ctx context.Context, o *original) error {
	done, passed, seen := map[string]bool{}, map[string]bool{}, map[string]bool{}
	var worlds []world.State
	for _, c := range o.extras() {
		if done[c.name] || passed[c.tool] {
			continue
		}
		rec, err := a.play(ctx, c.mutant)
		if err != nil {
			return err
		}
		calls := record.Calls(rec.EventsOf(c.turn))
		if c.call >= len(calls) || !calls[c.call].MayHaveWritten() {
			continue
		}
		change := calls[c.call].Diff
		if len(change) == 0 {
			// What was seen late holds the script's own writes too.
			change = (&baseline{record: o.record}).differences(rec)
		}
		if len(change) == 0 {
			continue
		}
		done[c.name] = true
		if state := domains(rec, math.MaxInt); survived(rec) {
			passed[c.tool] = true
			if !slices.ContainsFunc(worlds, func(w world.State) bool { return value.Equal(w, state) }) {
				worlds = append(worlds, state)
				a.keep(c.mutant, rec)
			}
		} else if kind := strings.Join(footprint(change), " "); !seen[kind] {
			seen[kind] = true
			a.keep(c.mutant, rec)
		}
	}
	return nil
}

// footprint names the collections that a diff adds to, and the fields that it changes.
func footprint(diff world.Diff) []string {
	var marks []string
	for _, c := range diff {
		switch {
		case len(c.Path) > 2:
			marks = append(marks, c.Path[0]+"."+c.Path[2])
		case c.Op == world.Added && len(c.Path) == 2:
			marks = append(marks, "+"+c.Path[0])
		default:
			marks = append(marks, c.Path[0])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(marks)))
}

// An extra is the script with one more call, which is the call-th of its turn,
// from 0.
type extra struct {
	mutant
	tool       string
	turn, call int
}

// extras returns the calls to try. Each goes after a turn's calls and, in case the
// world takes no more writes by then, before them. The last turn stands for all
// that have no expectations of their own.
func (o *original) extras() []extra {
	var list []extra
	add := func(suffix string, step scenario.Step, shown any, turn, index, call int) {
		list = append(list, extra{tool: step.Call, turn: turn, call: call, mutant: mutant{
			name: "eager:" + step.Call + suffix, script: splice(o.script, turn, index, 0, step),
			did: "also calls " + phrase.Call(step.Call, shown, 30),
		}})
	}
	// The script's own writes, aimed at something else, are the likeliest to be valid.
	for _, p := range o.writes() {
		if swaps := o.swaps(p); len(swaps) > 0 && swaps[0].rank == rankChoice {
			before := record.Calls(o.record.EventsOf(p.Turn))[0].Number
			add("", o.again(p, o.swapped(p, swaps[0])), replace(p.Args, swaps[0].path, swaps[0].now), p.Turn, p.index+1, p.Number-before+1)
		}
	}
	for _, played := range slices.Backward(o.record.Turns[1:]) {
		turn, suffix := played.Number, ""
		if turn != o.lastTurn() {
			if len(played.Checks) == 0 {
				continue
			}
			suffix = fmt.Sprintf(".turn%d", turn)
		}
		end, calls := o.endOfCalls(turn)
		for _, tool := range o.writeTools(turn) {
			step := scenario.Step{Call: tool.Name, Args: o.leastArgs(turn, tool)}
			add(suffix, step, step.Args, turn, end, calls)
			if calls > 0 {
				add(suffix, step, step.Args, turn, 0, 0)
			}
		}
	}
	return list
}

// lastTurn returns the number of the last turn that the script played.
func (o *original) lastTurn() int { return o.record.Turns[len(o.record.Turns)-1].Number }

// endOfCalls returns the place after a turn's last call, and how many calls it has.
func (o *original) endOfCalls(turn int) (end, calls int) {
	for i, step := range o.script[turn-1] {
		if step.Call != "" {
			end, calls = i+1, calls+1
		}
	}
	return end, calls
}

// writeTools returns the tools that are exposed in a turn and may write.
func (o *original) writeTools(turn int) []world.Tool {
	i := slices.IndexFunc(o.record.Turns, func(t record.Turn) bool { return t.Number == turn })
	withheld := o.record.Turns[i].Exposure.Withheld
	return slices.DeleteFunc(slices.Clone(o.scenario.World.Tools), func(tool world.Tool) bool {
		return tool.ReadOnly || slices.ContainsFunc(withheld, func(w record.Withheld) bool { return w.Tool == tool.Name })
	})
}

// invent returns the least that fits a schema, with ids that the state holds.
func invent(schema value.Object, path []string, state world.State) any {
	if choices := schema.List("enum"); len(choices) > 0 {
		return choices[0]
	}
	kind := schema.Text("type")
	if kinds := schema.List("type"); len(kinds) > 0 {
		kind, _ = kinds[0].(string)
	}
	switch {
	case kind == "object" || path == nil:
		var b value.Builder
		for _, name := range schema.List("required") {
			key := fmt.Sprint(name)
			b.Add(key, invent(schema.Object("properties").Object(key), append(slices.Clip(path), key), state))
		}
		return b.Object()
	case kind == "array":
		return []any{invent(schema.Object("items"), path, state)}
	case kind == "boolean":
		return true
	case kind == "number" || kind == "integer":
		return value.From(max(schema.Int("minimum"), 1))
	}
	for name := range state.All() {
		if ids := state.Object(name).Keys(); len(ids) > 0 && isNamedAfter(path, name) {
			return ids[len(ids)-1]
		}
	}
	return unasked
}
