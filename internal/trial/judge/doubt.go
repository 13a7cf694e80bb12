package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A prohibition with a misspelt name holds whatever the agent does. A correct prohibition on a field
// that only a bad agent would set also matches nothing in a good trial. This file tells the two apart.

// A doubt is a part of an expectation that matches nothing observed in the world, and so may be misspelt.
type doubt struct {
	name, problem string
	// private says that the alternatives are values, which may be passwords and must not be quoted.
	private bool
	// certain says that it is a mistake whatever the agent did. Otherwise it counts as one only
	// if replacing the name with one of the alternatives would change the verdict.
	certain      bool
	alternatives []string
	// tool says that the name is a tool's.
	tool bool
}

func (f finding) doubted() []doubt {
	if f.doubts == nil {
		return nil
	}
	return f.doubts()
}

// unlessScenarioFault returns f, made undecided if a mistake in the scenario may explain its result.
func (j *judge) unlessScenarioFault(e *scenario.Expectation, sp *span, f finding) finding {
	if f.raised && !f.undecided {
		// The agent is to blame, unless the same happens to the script.
		script := j.scriptSpan(sp)
		f.undecided = script != nil && j.record.Script.Stop == nil && j.evaluate(e, script).raised
	}
	if !f.holds {
		return j.unlessUnobservable(sp, f)
	}
	for _, d := range f.doubted() {
		if slices.Contains(e.Unseen, d.name) {
			continue
		}
		i := slices.IndexFunc(d.alternatives, func(to string) bool { return j.failsIfRespelt(e, sp, d, to) })
		switch {
		case i < 0 && !d.certain:
			continue
		case i >= 0 && d.private:
			d.problem += ", and the agent would fail if it were spelt a little otherwise"
		case i >= 0:
			d.problem += ", and the agent would fail if it were " + j.show(d.alternatives[i])
		}
		// Ask for the script's run, which may contain the name that this trial lacks.
		j.scriptSpan(sp)
		if d.tool {
			d.problem += "; if these are two tools, name both under `tools`"
		} else if d.name != "" {
			d.problem += "; if it is right, list it under `unseen`"
		}
		return undecided(f.want, errors.New(d.problem))
	}
	return f
}

// unlessUnobservable makes a model's failure undecided if it concerns an observer that also
// finds nothing to read after the script, as when the test runner is not installed. A
// scripted agent is not excused, since there is nothing to compare it with.
func (j *judge) unlessUnobservable(sp *span, f finding) finding {
	if f.undecided || j.record.Usage.Requests == 0 {
		return f
	}
	for _, d := range j.unobserved(func(string) bool { return true }) {
		concerns := func(other doubt) bool { return other.problem == d.problem }
		if slices.ContainsFunc(f.doubted(), concerns) && j.scriptSpan(sp) != nil && j.record.Script.Stop == nil {
			return undecided(f.want, fmt.Errorf("what the observer %s runs or reads is missing after the script too, so it may be misspelt or not installed", d.name))
		}
	}
	return f
}

// failsIfRespelt reports whether the expectation, with one name spelt otherwise, would fail
// this agent and pass the script. If there is no script, an agent that does nothing stands in for it.
func (j *judge) failsIfRespelt(e *scenario.Expectation, sp *span, d doubt, to string) bool {
	j.from, j.to = d.name, to
	defer func() { j.from, j.to = "", "" }()
	if f := j.evaluate(e, sp); f.holds || f.raised {
		return false
	}
	script := j.scriptSpan(sp)
	// Unless the alternative looks like a typo (other than in a number), it must occur in the script's
	// final state. That is not required for a tool, or for a name that the world's code is known to use.
	near := (d.private || suggest.Mistyped(d.name, to)) && !suggest.Series(d.name, to)
	if !near && !d.tool && !slices.Contains(sp.world.Words, to) && (script == nil || !slices.Contains(slices.Collect(walk.Texts(script.after)), to)) {
		return false
	}
	return j.evaluate(e, cmp.Or(script, sp.start())).holds
}

// respelt applies the spelling that is being tried to the tools and the patterns of an expectation.
func (j *judge) respelt(spec value.Object) value.Object {
	for _, key := range []string{"called", "never", "tool", "args", "output", "result", "where", "equals", "contains"} {
		if j.from != "" && spec.Has(key) {
			spec = value.Merge(spec.Without(key), value.NewObject(key, match.Respelt(spec.Get(key), j.from, j.to)))
		}
	}
	return spec
}

// classifyDoubt lists the names that a doubtful part may have meant. An obvious misspelling of a name in
// the state is a certain mistake. Otherwise a name in the state may have meant even a dissimilar one.
func (j *judge) classifyDoubt(d match.Doubt, inState bool) []doubt {
	if d.Role == match.Type {
		return []doubt{{problem: j.field(d.Key, d.Value) + " " + d.Problem, certain: true}}
	}
	result := doubt{name: d.Name, private: d.Role == match.Text, problem: fmt.Sprintf("the world has never shown the %s %s", d.Role, j.field(d.Key, d.Name))}
	known := j.mentioned(d)
	for _, name := range d.Seen {
		if inState && (d.Role == match.ID && suggest.Same(d.Name, name) || d.Role == match.Field && !known && suggest.Obvious(d.Name, name)) {
			result.certain, result.problem = true, result.problem+", but it has "+j.show(name)
			result.alternatives = nil
			break
		}
		// P1 is not a typo for P2, nor R-2 for a new R-1. Only the id of a seeded entity is suspected in this way.
		if suggest.Series(d.Name, name) && !j.isSeeded(name) {
			continue
		}
		if near := d.Role == match.Text || suggest.Mistyped(d.Name, name); !known && (near || inState) || near && inState && d.Role == match.Field {
			result.alternatives = append(result.alternatives, name)
		}
	}
	return []doubt{result}
}

func (j *judge) isSeeded(id string) bool {
	return slices.ContainsFunc(j.record.Seed.Keys(), func(name string) bool { return j.record.Seed.Object(name).Has(id) })
}

// mentioned reports whether something other than an expectation speaks of a name:
// the world's definition, the state, or what the agent was told.
func (j *judge) mentioned(d match.Doubt) bool {
	w, name := j.scenario.World, d.Name
	if slices.Contains(w.Words, name) || slices.Contains(w.Codes, name) || slices.ContainsFunc(w.Tools, func(t world.Tool) bool {
		return match.WordAt(string(t.Schema), value.JSON(name)) >= 0
	}) {
		return true
	} else if d.Role == match.Field {
		return false
	}
	for collection := range match.Under(j.states(), match.Segment{Wild: true}) {
		if entities, _ := collection.(value.Object); entities.Has(name) || walk.AnyText(collection, func(text string) bool { return text == name }) {
			return true
		}
	}
	return !slices.ContainsFunc(d.Seen, func(seen string) bool { return suggest.Same(name, seen) }) && (match.WordAt(j.record.System, name) >= 0 ||
		slices.ContainsFunc(j.record.Events, func(e record.Event) bool { return e.Kind == record.KindUser && match.WordAt(e.Text, name) >= 0 }))
}
