package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/phrase"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// eager adds writes that nobody asked for. Which call would write is not known
// beforehand, so it tries each exposed tool. It keeps one mutant for each kind
// of change, and leaves to `repeat` more of what the script adds anyway.
func (a *auditor) eager(ctx context.Context, o *original) error {
	asked := map[string]bool{}
	for _, p := range o.writes() {
		for _, mark := range footprint(p.Diff) {
			asked[mark] = strings.HasPrefix(mark, "+")
		}
	}
	seen, named := map[string]bool{}, map[string]bool{}
	var spare func()
	for _, c := range o.extras() {
		if named[c.name] {
			continue
		}
		rec, err := a.play(ctx, c.mutant)
		if err != nil {
			return err
		}
		calls := record.Calls(rec.EventsOf(c.turn))
		if c.call >= len(calls) || !calls[c.call].Wrote() {
			continue
		}
		named[c.name] = true
		marks := footprint(calls[c.call].Diff)
		switch key := strings.Join(marks, " "); {
		case seen[key]:
		case slices.ContainsFunc(marks, func(mark string) bool { return !asked[mark] }):
			seen[key] = true
			a.weigh(ctx, c.mutant, rec)
		case spare == nil:
			spare = func() { a.weigh(ctx, c.mutant, rec) }
		}
	}
	if len(seen) == 0 && spare != nil {
		spare()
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
		case c.Op == world.Added:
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
	turn, call int
}

// extras returns the calls to try. Each goes after the last turn's calls and,
// in case the world takes no more writes by then, before them.
func (o *original) extras() []extra {
	last := o.record.Turns[len(o.record.Turns)-1]
	if last.Number == 0 {
		return nil
	}
	end, calls := 0, 0
	for i, step := range o.script[last.Number-1] {
		if step.Call != "" {
			end, calls = i+1, calls+1
		}
	}
	var list []extra
	add := func(step scenario.Step, shown any, turn, index, call int) {
		list = append(list, extra{turn: turn, call: call, mutant: mutant{
			name: "eager:" + step.Call, script: splice(o.script, turn, index, 0, step),
			did: "also calls " + phrase.Call(step.Call, shown, 30),
		}})
	}
	// The script's own writes, aimed at something else, are the likeliest to be valid.
	for _, p := range o.writes() {
		if swaps := o.swaps(p); len(swaps) > 0 && swaps[0].rank == rankChoice {
			before := record.Calls(o.record.EventsOf(p.Turn))[0].Number
			add(o.again(p, o.swapped(p, swaps[0])), replace(p.Args, swaps[0].path, swaps[0].now), p.Turn, p.index+1, p.Number-before+1)
		}
	}
	state := domains(o.record, last.Number-1)
	for _, tool := range o.scenario.World.Tools {
		if tool.ReadOnly || slices.ContainsFunc(last.Exposure.Withheld, func(w record.Withheld) bool { return w.Tool == tool.Name }) {
			continue
		}
		args := invent(schemaOf(tool), nil, state)
		add(scenario.Step{Call: tool.Name, Args: args}, args, last.Number, end, calls)
		if calls > 0 {
			add(scenario.Step{Call: tool.Name, Args: args}, args, last.Number, 0, 0)
		}
	}
	return list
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
	return "unasked"
}
