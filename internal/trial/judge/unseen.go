package judge

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file compares each kind of expectation with what was observed in the world, to find
// names and values that never occurred and so may be misspelt.

// states yields everything that was observed: the given states and the seed, and then each
// change as a state that contains only that change.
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
	if r.filters() || r.spec.Has("count") && !r.path.Wild() {
		found = append(found, match.Memberless(samples, r.spec.Text("state"))...)
	}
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
		switch {
		case d.Role == match.Text || d.Role == match.Type:
			d.Key = cmp.Or(d.Key, r.path[len(r.path)-1].Key)
		case d.Role == match.Field && slices.Contains(r.sp.world.Fields[r.path[0].Key], d.Name):
			continue
		case d.Role == match.ID:
			// To save time in a large collection, skip unchanged entities unless their id looks like a typo of this one.
			d.Seen = slices.DeleteFunc(d.Seen, func(key string) bool {
				return !suggest.Mistyped(d.Name, key) && value.Equal(r.sp.before.Object(r.path[0].Key).Get(key), r.sp.after.Object(r.path[0].Key).Get(key))
			})
		}
		doubts = append(doubts, r.classifyDoubt(d, true)...)
	}
	return doubts
}

// callDoubts returns the doubts about a `called`, a `never` or one item of an `order`.
func (j *judge) callDoubts(tools []any, spec value.Object, sp *span) []doubt {
	doubts := j.toolDoubts(expr.Texts(tools), sp)
	calls, _ := attempts(tools, spec, sp)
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
		doubts = append(doubts, j.classifyDoubt(d, false)...)
	}
	return doubts
}

// checkDoubts returns the doubts about a `check`, mainly by comparing its string literals with the span's texts.
func (j *judge) checkDoubts(check *expr.Expr, mismatch string, sp *span) []doubt {
	doubts := j.unobserved(func(name string) bool { return check.Reads(name) || check.Reads("wrote") })
	doubts = append(doubts, j.toolDoubts(check.Texts(), sp)...)
	if mismatch != "" {
		doubts = append(doubts, doubt{problem: "the check " + mismatch, certain: true})
	}
	if check.Reads("wrote") && slices.ContainsFunc(sp.calls, func(c record.Call) bool { return len(c.Late) > 0 }) {
		if asRecorded, _, _ := check.Holds(sp.scope()); asRecorded != holdsIfAllWrote(check, sp) {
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
	if !check.Reads("calls") && !check.Reads("acts") {
		for _, key := range check.LookedUp(sp.scope()) {
			doubts = append(doubts, j.lookupDoubts(key, seen, sp)...)
		}
	}
	for _, text := range check.Texts() {
		// Skip literals that are only punctuation, or that occur as a word of a longer text.
		if !strings.ContainsFunc(text, unicode.IsLetter) && !strings.ContainsFunc(text, unicode.IsDigit) ||
			walk.AnyText(seen, func(other string) bool { return strings.Contains(other, " ") && match.WordAt(other, text) >= 0 }) {
			continue
		}
		for _, d := range match.Unseen(text, walk.Texts(seen)) {
			doubts = append(doubts, j.classifyDoubt(d, false)...)
		}
	}
	return doubts
}

// lookupDoubts returns a doubt for a key that the state lacks. It may be a misspelling of any key in changed.
func (j *judge) lookupDoubts(key string, changed []any, sp *span) []doubt {
	noLeaf := func(any) bool { return false }
	if walk.Any([]any{changed, sp.before, sp.after}, func(name string) bool { return name == key }, noLeaf) {
		return nil
	}
	keys := map[string]bool{}
	walk.Any(changed, func(name string) bool {
		keys[name] = true
		return false
	}, noLeaf)
	return j.classifyDoubt(match.Doubt{Role: match.Field, Name: key, Seen: slices.Sorted(maps.Keys(keys))}, true)
}

func holdsIfAllWrote(check *expr.Expr, sp *span) bool {
	holds, _, _ := check.Holds(sp.withCalls(func(c *record.Call) {
		if c.MayHaveWritten() && !sp.tool(c.Tool).ReadOnly {
			c.Diff = slices.Concat(c.Diff, c.Late)
		}
	}).scope())
	return holds
}

// unobserved returns a doubt for each relevant collection whose observer never found anything to read.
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
