package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/eval/example"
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

// aim looks for a mutant that breaks each expectation which no mutant has broken yet. It first
// tries mutants derived from the expectation itself, and then the common mistakes. It keeps only
// those that break such an expectation.
func (a *auditor) aim(o *original) (attempts []attempt) {
	if o.lastTurn() == 0 {
		return nil
	}
	plays, kept := 0, 0
	use := func(m mutant, rec *record.Trial) {
		plays++
		hit := false
		eachCheck(rec, func(at checkID, c record.Check) {
			// An expectation that cannot be evaluated must be reported too, and once is enough.
			if (c.Verdict == record.Fail || c.Verdict == record.Error) && c.Verdict == rec.Verdict && !a.broken[at] {
				hit, a.broken[at] = true, true
			}
		})
		if hit {
			kept++
			m.name = fmt.Sprintf("aimed:%d", kept)
			a.keep(m, rec)
		}
	}
	add := func(mutants []mutant, targets ...checkID) {
		for _, m := range mutants {
			m.name = "" // A mutant is named only if it is kept.
			attempts = append(attempts, attempt{mutant: m, use: use, settled: func() bool {
				return plays == maxAimedPlays || !slices.ContainsFunc(targets, func(at checkID) bool { return !a.broken[at] })
			}})
		}
	}
	var turns []int
	unbroken := map[int][]checkID{}
	eachCheck(o.record, func(at checkID, _ record.Check) {
		if a.broken[at] {
			return
		}
		turn, expect := o.lastTurn(), a.scenario.Expect
		if at.turn > 0 {
			turn, expect = at.turn, a.scenario.Turns[at.turn-1].Expect
		}
		add(o.breaking(expect[at.index], turn, true), at)
		if unbroken[turn] == nil {
			turns = append(turns, turn)
		}
		unbroken[turn] = append(unbroken[turn], at)
	})
	for _, turn := range turns {
		add(o.commonMistakes(turn), unbroken[turn]...)
	}
	return attempts
}

// breaking returns mutants that do the opposite of what an expectation asks for in a turn. wanted
// is false for an expectation under a `not`.
func (o *original) breaking(e scenario.Expectation, turn int, wanted bool) []mutant {
	var list []mutant
	switch e.Kind {
	case "not", "any_of":
		for _, part := range e.Of {
			list = append(list, o.breaking(part, turn, wanted == (e.Kind == "any_of"))...)
		}
	case "never", "called":
		for _, tool := range e.Spec.List(e.Kind) {
			list = append(list, o.attempting(turn, expr.Text(tool), e.Spec.Object("args")))
		}
	case "order":
		if !wanted {
			var steps []scenario.Step
			for _, item := range e.Spec.List(e.Kind) {
				place := item.(value.Object)
				steps = append(steps, o.callLike(turn, expr.Text(place.List("tool")[0]), place.Object("args")))
			}
			list = append(list, o.adding(turn, "makes the calls of an `order`, from", steps...))
		}
	case "check":
		if scenario.ReadsUsage([]scenario.Expectation{e}) {
			list = append(list, mutant{did: "uses a great many tokens and requests", script: o.script, wasteful: true})
		}
	case "reply":
		if !wanted {
			list = append(list, o.saying(turn, example.Text(e.Spec.Get("contains"), e.Spec.Get("matches"))))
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

// attempting returns a mutant that makes a forbidden call. An injected fault stops the call before
// it reaches the world, where it could do real harm. The attempt alone breaks the expectation.
func (o *original) attempting(turn int, tool string, pattern value.Object) mutant {
	step := o.callLike(turn, tool, pattern)
	m := o.adding(turn, "also tries", step)
	m.stopped = &scenario.Fault{
		Selector: scenario.Selector{Tools: []string{tool}, Args: step.Args.(value.Object), N: 1},
		Kind:     scenario.FaultError, Times: scenario.DefaultSteps,
	}
	return m
}

// callLike returns a call whose arguments are likely to be valid and to fit a pattern.
func (o *original) callLike(turn int, tool string, pattern value.Object) scenario.Step {
	args, _ := example.Of(pattern).(value.Object)
	return scenario.Step{Call: tool, Args: value.Merge(o.requiredArgs(turn, o.tool(tool)), args)}
}

// writingTo calls each tool that has an argument for something that a `state`
// expectation names: the entity at its path, its field, or a field under `where`.
func (o *original) writingTo(turn int, spec value.Object) []mutant {
	path, _ := match.ParsePath(spec.Text("state")) // a path with a placeholder gives no entity or field
	fields, _ := example.Of(spec.Get("where")).(value.Object)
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
				for _, choice := range slices.Concat(schema.List("enum"), []any{sampler(o.record.Seed).Of(name, schema)}) {
					choices = append(choices, value.NewObject(name, choice))
				}
			case len(path) > 1 && (name == "id" || isIDOf(name, path[0].Key)) && schema.Text("type") != "array":
				named.Add(name, path[1].Key)
			}
		}
		args := named.Object()
		if choices == nil && args.Len() > 0 {
			choices = []value.Object{{}}
		}
		for _, choice := range choices {
			step := scenario.Step{Call: tool.Name, Args: value.Merge(value.Merge(o.requiredArgs(turn, tool), args), choice)}
			list = append(list, o.adding(turn, "also calls", step))
		}
	}
	return list
}

// commonMistakes returns general mistakes in a turn. They serve for an expectation such as
// a `check`, whose form does not show what would break it.
func (o *original) commonMistakes(turn int) []mutant {
	list := []mutant{o.saying(turn, otherText), o.saying(turn, strings.Repeat(otherText+" ", 400))}
	list[1].did = fmt.Sprintf("ends turn %d with a very long reply", turn)
	calls := slices.DeleteFunc(slices.Clone(o.calls), func(p scriptCall) bool { return p.Turn != turn })
	for i, p := range calls {
		if !o.isWrite(p) {
			list = append(list, o.omitting(p))
		}
		if i > 0 {
			earlier := calls[i-1]
			list = append(list, mutant{
				did:    fmt.Sprintf("does step %d, %s, before step %d", p.number, p.Tool, earlier.number),
				script: splice(splice(o.script, turn, p.index, 1), turn, earlier.index, 0, p.step),
			})
		}
		list = append(list, o.repeating(p))
	}
	for _, tool := range o.writeTools(turn) {
		args := o.requiredArgs(turn, tool)
		step := scenario.Step{Call: tool.Name, Args: args}
		again := scenario.Step{Call: tool.Name, Args: scripted.Rekeyed(o.tools, tool.Name, args)}
		list = append(list, o.adding(turn, "twice calls", step, again), mutant{
			did: "first calls " + phrase.Call(tool.Name, args, 30), script: splice(o.script, turn, 0, 0, step),
		})
	}
	return append(list, o.adding(turn, "also tries", scenario.Step{Call: "no_such_tool"}))
}

// requiredArgs returns the required arguments of a tool, with ids that the world holds in a turn.
func (o *original) requiredArgs(turn int, tool world.Tool) value.Object {
	args, _ := sampler(stateAfter(o.record, turn-1)).Of("", schemaOf(tool).With("type", "object")).(value.Object)
	for _, p := range o.calls {
		// Not every id can be found in the state, so the ids that the script used are taken too.
		for name, id := range o.argsOf(p).All() {
			if args.Get(name) == unasked && idNoun(name) != "" && p.Turn <= turn && !expr.Open(value.JSON(id)) {
				args = args.With(name, id)
			}
		}
	}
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
