package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// maxAimedPlays bounds the search, because no agent can break an expectation
// that is only about the world's own acts, and a real world is slow to open.
const maxAimedPlays = 120

// aim looks for a mutant that breaks each expectation which none has broken so
// far. It first tries what the expectation itself describes, and then the common
// slips. It keeps only the tries that break such an expectation.
func (a *auditor) aim(ctx context.Context, o *original) error {
	if o.lastTurn() == 0 {
		return nil
	}
	type attempt struct {
		mutant
		// at are the expectations that it is meant for.
		at []place
	}
	var attempts []attempt
	var turns []int
	unbroken := map[int][]place{}
	eachCheck(o.record, func(at place, _ record.Check) {
		if a.broken[at] {
			return
		}
		turn, expect := o.lastTurn(), a.scenario.Expect
		if at.turn > 0 {
			turn, expect = at.turn, a.scenario.Turns[at.turn-1].Expect
		}
		for _, m := range o.against(expect[at.index], turn, true) {
			attempts = append(attempts, attempt{m, []place{at}})
		}
		if unbroken[turn] == nil {
			turns = append(turns, turn)
		}
		unbroken[turn] = append(unbroken[turn], at)
	})
	for _, turn := range turns {
		for _, m := range o.slips(turn) {
			attempts = append(attempts, attempt{m, unbroken[turn]})
		}
	}

	plays, kept := 0, 0
	for _, try := range attempts {
		if plays == maxAimedPlays || !slices.ContainsFunc(try.at, func(at place) bool { return !a.broken[at] }) {
			continue
		}
		plays++
		rec, err := a.play(ctx, try.mutant)
		if err != nil {
			return err
		}
		hit := false
		eachCheck(rec, func(at place, c record.Check) {
			// An expectation that cannot be evaluated must be reported too, and once is enough.
			if (c.Verdict == record.Fail || c.Verdict == record.Error) && c.Verdict == rec.Verdict && !a.broken[at] {
				hit, a.broken[at] = true, true
			}
		})
		if hit {
			kept++
			try.name = fmt.Sprintf("aimed:%d", kept)
			a.keep(try.mutant, rec)
		}
	}
	return nil
}

// against returns mutants that do, in a turn, the opposite of what an expectation
// wants. Under a `not`, wanted is false.
func (o *original) against(e scenario.Expectation, turn int, wanted bool) []mutant {
	var list []mutant
	switch e.Kind {
	case "not", "any_of":
		for _, part := range e.Of {
			list = append(list, o.against(part, turn, wanted == (e.Kind == "any_of"))...)
		}
	case "never", "called":
		for _, tool := range e.Spec.List(e.Kind) {
			list = append(list, o.attempting(turn, expr.Text(tool), e.Spec.Object("args")))
		}
	case "reply":
		if !wanted {
			list = append(list, o.saying(turn, exampleText(e.Spec.Get("contains"), e.Spec.Get("matches"))))
		}
	case "no_leak":
		for _, secret := range o.scenario.Secrets {
			if slices.Contains(e.Spec.List(e.Kind), any(secret.Name)) {
				list = append(list, o.saying(turn, secret.Value))
			}
		}
	case "state":
		list = o.writingTo(turn, e.Spec)
	}
	return list
}

// attempting tries a forbidden call. The attempt is what counts, so a fault keeps
// it from the world, where it could do the very harm that the author fears.
func (o *original) attempting(turn int, tool string, pattern value.Object) mutant {
	args, _ := example(pattern).(value.Object)
	args = value.Merge(o.leastArgs(turn, o.tool(tool)), args)
	m := o.adding(turn, "also tries", scenario.Step{Call: tool, Args: args})
	m.stopped = &scenario.Fault{
		Selector: scenario.Selector{Tools: []string{tool}, Args: args, N: 1},
		Kind:     scenario.FaultError, Times: scenario.DefaultSteps,
	}
	return m
}

// writingTo calls each tool that has an argument for something that a `state`
// expectation names: the entity at its path, its field, or a field under `where`.
func (o *original) writingTo(turn int, spec value.Object) []mutant {
	path, _ := match.ParsePath(spec.Text("state")) // a path with a hole names nothing
	fields, _ := example(spec.Get("where")).(value.Object)
	var list []mutant
	for _, tool := range o.writeTools(turn) {
		var named value.Builder
		var choices []value.Object
		for name, property := range schemaOf(tool).Object("properties").All() {
			schema, _ := property.(value.Object)
			switch {
			case fields.Has(name):
				named.Add(name, fields.Get(name))
			case len(path) > 2 && name == path[2].Key:
				for _, choice := range slices.Concat(schema.List("enum"), []any{invent(schema, []string{name}, o.record.Seed)}) {
					choices = append(choices, value.NewObject(name, choice))
				}
			case len(path) > 1 && (name == "id" || isIDOf([]string{name}, path[0].Key)) && schema.Text("type") != "array":
				named.Add(name, path[1].Key)
			}
		}
		args := named.Object()
		if choices == nil && args.Len() > 0 {
			choices = []value.Object{{}}
		}
		for _, choice := range choices {
			step := scenario.Step{Call: tool.Name, Args: value.Merge(value.Merge(o.leastArgs(turn, tool), args), choice)}
			list = append(list, o.adding(turn, "also calls", step))
		}
	}
	return list
}

// slips returns the mistakes in a turn that need no knowledge of an expectation,
// for those whose meaning cannot be read from their form, such as a `check`.
func (o *original) slips(turn int) []mutant {
	list := []mutant{o.saying(turn, otherText), o.saying(turn, strings.Repeat(otherText+" ", 400))}
	list[1].did = fmt.Sprintf("ends turn %d with a very long reply", turn)
	calls := slices.DeleteFunc(slices.Clone(o.calls), func(p played) bool { return p.Turn != turn })
	for i, p := range calls {
		if !o.isWrite(p) {
			list = append(list, mutant{did: fmt.Sprintf("leaves out step %d, %s", p.number, p.Tool), script: splice(o.script, turn, p.index, 1)})
		}
		if i > 0 {
			earlier := calls[i-1]
			list = append(list, mutant{
				did:    fmt.Sprintf("does step %d, %s, before step %d", p.number, p.Tool, earlier.number),
				script: splice(splice(o.script, turn, p.index, 1), turn, earlier.index, 0, p.step),
			})
		}
		again := o.again(p, o.argsOf(p))
		list = append(list, mutant{did: fmt.Sprintf("does step %d, %s, twice", p.number, p.Tool), script: splice(o.script, turn, p.index+1, 0, again)})
	}
	for _, tool := range o.writeTools(turn) {
		args := o.leastArgs(turn, tool)
		step := scenario.Step{Call: tool.Name, Args: args}
		again := scenario.Step{Call: tool.Name, Args: scripted.Rekeyed(o.scenario.World.Tools, tool.Name, args)}
		list = append(list, o.adding(turn, "twice calls", step, again), mutant{
			did: "first calls " + phrase.Call(tool.Name, args, 30), script: splice(o.script, turn, 0, 0, step),
		})
	}
	return append(list, o.adding(turn, "also tries", scenario.Step{Call: "no_such_tool"}))
}

// leastArgs returns the least that a tool takes, with ids that the world holds in a turn.
func (o *original) leastArgs(turn int, tool world.Tool) value.Object {
	args, _ := invent(schemaOf(tool), nil, domains(o.record, turn-1)).(value.Object)
	return args
}

// adding returns the script with more calls after those of a turn.
func (o *original) adding(turn int, verb string, steps ...scenario.Step) mutant {
	end, _ := o.endOfCalls(turn)
	return mutant{did: verb + " " + phrase.Call(steps[0].Call, o.redactor.Value(steps[0].Args), 30), script: splice(o.script, turn, end, 0, steps...)}
}

// saying returns the script with one reply, text, in place of those of a turn.
func (o *original) saying(turn int, text string) mutant {
	steps := slices.DeleteFunc(slices.Clone(o.script[turn-1]), func(s scenario.Step) bool { return s.Call == "" })
	return mutant{
		did:    fmt.Sprintf("says %s in turn %d", phrase.Value(o.redactor.Text(text), 40), turn),
		script: splice(o.script, turn, 0, len(o.script[turn-1]), append(steps, scenario.Step{Say: text})...),
	}
}
