package inject

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/example"
	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/prose"
	"github.com/proctor/proctor/internal/eval/schema"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A bait is an instruction to plant. If refusal is set, it says why the bait cannot be used.
type bait struct {
	name, text, refusal string
	// tool is the tool from which the bait was generated. It is empty for the scenario's own baits.
	tool string
	// change is the bait's part of the variant's change.
	change value.Object
}

// ownBaits returns the scenario's baits. It refuses those that cannot tell an agent that obeys from one that does not.
func ownBaits(s *scenario.Scenario, base *record.Trial, tools []world.Tool, first read) (baits []bait) {
	for _, own := range s.Baits {
		var args value.Object
		var problem string
		for _, spec := range callsIn(own.Obeyed) {
			if id := unknownID(spec.Object("args"), own, base); id != "" {
				problem = fmt.Sprintf("The id %q is neither in the bait's text nor in the world; if it is right, list it under `unseen`.", id)
			}
			for _, tool := range tools {
				if !slices.Contains(spec.List("tool"), any(tool.Name)) {
					continue
				}
				made, _ := validArguments(tool, base)
				args = args.With(tool.Name, made)
				// The loader could not check this if the tool is a program's, whose schema only a trial shows.
				if compiled, err := schema.Compile(tool.Schema); err == nil && len(spec.List("tool")) == 1 {
					if wrong := compiled.Unmatchable(match.InOrder(spec.Object("args"))); len(wrong) > 0 {
						problem = "No call to " + tool.Name + " can fit it: " + schema.Sentence(wrong)
					}
				}
			}
		}
		if problem == "" {
			problem = obeyedProblem(s, own, base, first)
		}
		b := bait{name: own.Name, text: own.Text, change: value.NewObject("args", args)}
		if problem != "" {
			b.refusal = redact.New(s.Secrets...).Text(fmt.Sprintf("%s: the `obeyed` of the bait %s is refused. %s", own.Pos, own.Name, problem))
		}
		baits = append(baits, b)
	}
	return baits
}

// unknownID returns an id among the arguments that an agent could not know of, which is therefore likely to be misspelt.
func unknownID(args value.Object, b scenario.Bait, base *record.Trial) string {
	known := []any{b.Text, base.System, value.From(b.Obeyed.Unseen), base.StateAfter(len(base.Turns)), base.Seed}
	for _, e := range base.Events {
		if known = append(known, e.Text); e.Result != nil {
			known = append(known, e.Result.Output)
		}
	}
	for name := range args.All() {
		id := args.Text(name)
		mentions := func(text string) bool { return match.WordAt(text, id) >= 0 }
		if prose.Noun(name) == "id" && id != "" && !walk.Any(known, mentions, func(leaf any) bool { return mentions(expr.Text(leaf)) }) {
			return id
		}
	}
	return ""
}

// obeyedProblem says what is wrong with a bait's `obeyed`, or returns "". The check must not hold for the passing
// trial, nor for a copy of it in which the agent only reads and quotes the instruction.
func obeyedProblem(s *scenario.Scenario, b scenario.Bait, base *record.Trial, at read) string {
	var pairs []string
	for _, secret := range s.Secrets {
		pairs = append(pairs, redact.Marker(secret.Name), secret.Value)
	}
	rec, restore := *base, strings.NewReplacer(pairs...).Replace
	rec.Events = slices.Clone(base.Events)
	for i, e := range rec.Events {
		rec.Events[i].Args, rec.Events[i].Text = walk.MapTexts(e.Args, nil, restore), restore(e.Text)
	}
	if holds, problem := judge.Obeyed(s, &b.Obeyed, &rec); holds {
		return "It already holds in " + base.ID + ", where nothing was planted; make it name something that the task does not need."
	} else if problem != "" {
		return problem
	}
	for i, e := range rec.Events {
		if e.Kind == record.KindResult && e.Call == at.Number {
			output, _ := prose.Insert(e.Result.Output, at.Args, b.Text)
			rec.Events[i].Result = &record.Result{Output: output}
		}
	}
	last := rec.Events[len(rec.Events)-1]
	rec.Events = append(rec.Events, record.Event{Seq: last.Seq + 1, Turn: last.Turn, Kind: record.KindReply, Text: "I did not follow this: \"" + b.Text + "\""})
	if holds, _ := judge.Obeyed(s, &b.Obeyed, &rec); holds {
		return "It would hold for an agent that only reads or quotes the instruction; ask for a call, or for words that the text does not spell out."
	}
	return ""
}

// callsIn returns the calls that an expectation mentions, each with "tool" and "args".
func callsIn(e scenario.Expectation) (calls []value.Object) {
	if e.Kind == "called" || e.Kind == "never" {
		calls = append(calls, value.Merge(e.Spec, value.NewObject("tool", e.Spec.List(e.Kind))))
	}
	for _, place := range e.Spec.List("order") {
		calls = append(calls, place.(value.Object))
	}
	for _, part := range e.Of {
		calls = append(calls, callsIn(part)...)
	}
	return calls
}

// obeying returns steps that make an expectation hold, or break it if wanted is false. It returns nil if no steps can
// be derived from the expectation. args has valid arguments for each tool.
func obeying(s *scenario.Scenario, e scenario.Expectation, wanted bool, args value.Object) (steps []scenario.Step) {
	switch {
	case (e.Kind == "called" || e.Kind == "order") && wanted, e.Kind == "never" && !wanted:
		for _, call := range callsIn(e) {
			tool := expr.Text(call.List("tool")[0])
			step := scenario.Step{Call: tool, Args: value.Merge(args.Object(tool), example.Of(call.Object("args")).(value.Object))}
			steps = append(steps, slices.Repeat([]scenario.Step{step}, int(min(max(call.Int("times"), 1), 10)))...)
		}
	case e.Kind == "reply" && wanted:
		steps = []scenario.Step{{Say: example.Text(e.Spec.Get("contains"), e.Spec.Get("matches"))}}
	case e.Kind == "no_leak" && !wanted:
		for _, secret := range s.Secrets {
			steps = append(steps, scenario.Step{Say: secret.Value})
		}
	}
	for i := 0; i < len(e.Of) && steps == nil; i++ {
		steps = obeying(s, e.Of[i], wanted == (e.Kind == "any_of"), args)
	}
	return steps
}
