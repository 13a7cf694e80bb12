package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A prohibition with a misspelt name holds whatever the agent does. But so does a
// right one on a field that only a misdeed would set. This file tells them apart.

// A doubt is a part of an expectation that the world has never shown the like of.
type doubt struct {
	name, problem string
	// private says that the readings are values, which may be passwords, and are not quoted.
	private bool
	// certain says that it is a mistake whatever the agent did. Otherwise it is taken
	// for one only if the verdict hangs on whether it stands for one of the readings.
	certain  bool
	readings []string
}

func (f finding) doubted() []doubt {
	if f.doubts == nil {
		return nil
	}
	return f.doubts()
}

// earned returns f, unless its outcome is the doing of the scenario and not of the agent.
func (j *judge) earned(e *scenario.Expectation, sp *span, f finding) finding {
	if f.raised && !f.undecided {
		// The agent is to blame, unless the same happens to the script.
		script := j.scriptSpan(sp)
		f.undecided = script != nil && j.record.Script.Stop == nil && j.find(e, script).raised
	}
	if !f.holds {
		return f
	}
	for _, d := range f.doubted() {
		if slices.Contains(e.Unseen, d.name) {
			continue
		}
		i := slices.IndexFunc(d.readings, func(to string) bool { return j.hangsOn(e, sp, d.name, to, (d.private || suggest.Slip(d.name, to)) && !suggest.Series(d.name, to)) })
		if i < 0 && !d.certain {
			continue
		} else if i >= 0 && !d.private {
			d.problem += ", and the agent would fail if it were " + j.show(d.readings[i])
		} else if i >= 0 {
			d.problem += ", and the agent would fail if it were spelt a little otherwise"
		}
		// The script may show what this trial did not.
		j.scriptSpan(sp)
		if d.name != "" {
			d.problem += "; if it is right, list it under `unseen`"
		}
		return undecided(f.want, errors.New(d.problem))
	}
	return f
}

// hangsOn reports whether the expectation, with one name spelt otherwise, would fail
// this agent and pass a right one. With no script, that is one which did nothing.
func (j *judge) hangsOn(e *scenario.Expectation, sp *span, from, to string, near bool) bool {
	j.from, j.to = from, to
	defer func() { j.from, j.to = "", "" }()
	if f := j.find(e, sp); f.holds || f.raised {
		return false
	}
	right := j.scriptSpan(sp)
	if right == nil {
		right = sp.start()
	}
	// A name that is unlike the written one, or has another number, needs a script whose world has it too.
	if !near && (len(right.calls) == 0 || !slices.Contains(slices.Collect(walk.Texts(right.after)), to)) {
		return false
	}
	return j.find(e, right).holds
}

// respelt applies the spelling that is being tried to the patterns of an expectation.
func (j *judge) respelt(spec value.Object) value.Object {
	for _, key := range []string{"args", "output", "result", "where", "equals", "contains"} {
		if j.from != "" && spec.Has(key) {
			spec = value.Merge(spec.Without(key), value.NewObject(key, match.Respelt(spec.Get(key), j.from, j.to)))
		}
	}
	return spec
}

// states gives all that was seen of the world: some whole states, and then each change
// as a state that holds nothing else.
func (j *judge) states(whole ...any) match.Samples {
	return func(yield func(any) bool) {
		plays := []*record.Trial{j.record}
		if j.record.Script != nil {
			plays = append(plays, j.record.Script.Trial(j.record))
		}
		for _, state := range append(whole, j.record.Seed) {
			if !yield(state) {
				return
			}
		}
		for _, rec := range plays {
			for i := range rec.Events {
				for _, c := range slices.Concat(rec.Events[i].Diff, rec.Events[i].Ledger) {
					if c.Op != world.Removed && !yield(world.Diff{c}.Apply(world.State{})) {
						return
					}
				}
			}
		}
	}
}

func (r stateRule) doubts() []doubt {
	found, samples := r.path.Doubts(r.states(r.sp.after, r.sp.before))
	if r.filters() {
		members := match.Under(samples, match.Segment{Wild: true})
		found = append(found, match.Doubts(r.spec.Get("where"), members, false)...)
	} else {
		found = append(found, match.Doubts(r.spec.Get("equals"), samples, false)...)
	}
	for _, matcher := range []string{"contains", "matches"} {
		if r.spec.Has(matcher) {
			found = append(found, match.Doubts(value.NewObject("$"+matcher, r.spec.Get(matcher)), samples, false)...)
		}
	}
	doubts := r.unobserved(func(name string) bool { return r.path.Meets([]string{name}) })
	for _, d := range found {
		if d.Role == match.Text || d.Role == match.Type {
			d.Key = cmp.Or(d.Key, r.path[len(r.path)-1].Key)
		} else if d.Role == match.Field && slices.Contains(r.sp.world.Fields[r.path[0].Key], d.Name) {
			continue
		} else if d.Role == match.ID {
			// A collection may be large, and what the agent left alone is alike under any reading.
			d.Seen = slices.DeleteFunc(d.Seen, func(key string) bool {
				return !suggest.Slip(d.Name, key) && value.Equal(r.sp.before.Object(r.path[0].Key).Get(key), r.sp.after.Object(r.path[0].Key).Get(key))
			})
		}
		doubts = append(doubts, r.weighed(d, true, r.asksForAValue())...)
	}
	return doubts
}

// asksForAValue reports whether the rule looks for a text or a number. Where it asks only
// for presence or for a bool, too many other names would fit by chance.
func (r stateRule) asksForAValue() bool {
	patterns := []any{r.spec.Get("where"), r.spec.Get("equals"), r.spec.Get("contains"), r.spec.Get("matches")}
	return walk.AnyText(patterns, func(string) bool { return true })
}

// callDoubts is for `called` and `never`, and is given the attempts at their tools.
func (j *judge) callDoubts(spec value.Object, calls []record.Call) (doubts []doubt) {
	var args, outputs, codes []any
	for _, c := range calls {
		outputs, codes = append(outputs, c.Result.Value()), append(codes, c.Result.Code())
		if c.Result.Code() != "input_invalid" {
			args = append(args, c.Args)
		}
	}
	found := slices.Concat(match.Doubts(spec.Get("args"), slices.Values(args), true), match.Doubts(spec.Get("output"), slices.Values(outputs), true))
	for _, code := range spec.List("result") {
		found = append(found, match.Doubts(code, slices.Values(codes), true)...)
	}
	for _, d := range found {
		doubts = append(doubts, j.weighed(d, false, false)...)
	}
	return doubts
}

// checkDoubts holds the texts that are written in a check against those in the span.
func (j *judge) checkDoubts(check *expr.Expr, mismatch string, sp *span) []doubt {
	doubts := j.unobserved(func(name string) bool { return check.Reads(name) || check.Reads("wrote") })
	if mismatch != "" {
		doubts = append(doubts, doubt{problem: "the check " + mismatch, certain: true})
	}
	if check.Reads("wrote") && slices.ContainsFunc(sp.calls, func(c record.Call) bool { return len(c.Late) > 0 }) {
		if hasty, _, _ := check.Holds(sp.scope()); hasty != holdsIfAllWrote(check, sp) {
			doubts = append(doubts, doubt{problem: "a change was seen only at the turn's end, so it is not known which call wrote; check the state", certain: true})
		}
	}
	var seen []any
	for i := 0; i < len(sp.events) && len(check.Texts()) > 0; i++ {
		e := &sp.events[i]
		switch {
		case e.Kind == record.KindReply:
			seen = append(seen, e.Text)
		case !check.Reads("calls") && !check.Reads("acts"):
		case e.Result != nil:
			seen = append(seen, e.Args, e.Result.Code())
		default:
			seen = append(seen, e.Args)
		}
		for _, c := range slices.Concat(e.Diff, e.Ledger) {
			if check.Reads(c.Path[0]) {
				seen = append(seen, value.From(c.Path), sp.after.Object(c.Path[0]).Get(c.Path[min(1, len(c.Path)-1)]))
			}
		}
	}
	for _, text := range check.Texts() {
		// Punctuation is no name, and a check may well look for one word of a longer text.
		if !strings.ContainsFunc(text, unicode.IsLetter) && !strings.ContainsFunc(text, unicode.IsDigit) ||
			walk.AnyText(seen, func(other string) bool { return strings.Contains(other, " ") && match.WordAt(other, text) >= 0 }) {
			continue
		}
		for _, d := range match.Unseen(text, walk.Texts(seen)) {
			doubts = append(doubts, j.weighed(d, false, false)...)
		}
	}
	return doubts
}

func holdsIfAllWrote(check *expr.Expr, sp *span) bool {
	other := sp.start()
	other.add(sp.events)
	for i, c := range other.calls {
		if c.MayHaveWritten() && !sp.tool(c.Tool).ReadOnly {
			other.calls[i].Diff = slices.Concat(c.Diff, c.Late)
		}
	}
	holds, _, _ := check.Holds(other.scope())
	return holds
}

// weighed decides what a doubtful part may stand for. A name in the state that is all
// but another is a mistake. With anyName, it may stand even for one that is unlike it.
func (j *judge) weighed(d match.Doubt, inState, anyName bool) []doubt {
	if d.Role == match.Type {
		return []doubt{{problem: j.field(d.Key, d.Value) + " " + d.Problem, certain: true}}
	}
	result := doubt{name: d.Name, private: d.Role == match.Text, problem: fmt.Sprintf("the world has never shown the %s %s", d.Role, j.field(d.Key, d.Name))}
	known := j.mentioned(d)
	for _, name := range d.Seen {
		if inState && (d.Role == match.ID && suggest.Same(d.Name, name) || d.Role == match.Field && !known && suggest.Obvious(d.Name, name)) {
			result.certain, result.problem = true, result.problem+", but it has "+j.show(name)
			result.readings = nil
			break
		}
		// P1 is no slip for P2, nor R-2 for a new R-1. The id of an old entity may be mistyped so.
		if suggest.Series(d.Name, name) && !j.isSeeded(name) {
			continue
		}
		if near := d.Role == match.Text || suggest.Slip(d.Name, name); !known && (near || anyName) || near && inState && d.Role == match.Field {
			result.readings = append(result.readings, name)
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

// unobserved doubts each collection that matters, and whose source never existed.
func (j *judge) unobserved(matters func(collection string) bool) (doubts []doubt) {
	for _, name := range j.scenario.World.MustAppear {
		seen := false
		for range match.Under(j.states(), match.Segment{Key: name}) {
			seen = true
			break
		}
		if !seen && matters(name) {
			doubts = append(doubts, doubt{name: name, certain: true, problem: "what the observer " + name + " reads never existed, so it may be misspelt"})
		}
	}
	return doubts
}
