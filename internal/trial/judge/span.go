package judge

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strconv"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A span is the part of a record that an expectation is judged on: one turn, or
// all that followed turn 0.
type span struct {
	// turn is the turn's number, or the constant whole for the whole trial.
	turn          int
	events        []record.Event
	calls         []record.Call
	replies, acts []record.Event
	before, after world.State
	world         *world.Definition
	reference     *world.Diff
	grades        []record.Grade
	// spent is what the agent spent. It is nil for a part of a trial.
	spent *record.Spending
	// redacted gives the same span of the redacted record.
	redacted func() *span

	names                        *expr.Scope
	callList, replyList, actList expr.List
}

const whole = -1

// spans returns the span of each turn, and then that of the whole trial.
func spans(w *world.Definition, rec *record.Trial) []*span {
	var list []*span
	all := &span{turn: whole, world: w, after: withCollections(w, rec.Seed), reference: rec.Reference, grades: gradesOf(rec, 0), spent: Spending(rec)}
	rest := rec.Events
	for _, turn := range rec.Turns {
		n := 0
		for n < len(rest) && rest[n].Turn <= turn.Number {
			n++
		}
		sp := &span{turn: turn.Number, world: w, before: all.after, after: all.after, reference: turn.Reference, grades: gradesOf(rec, turn.Number)}
		sp.add(rest[:n])
		all.join(sp)
		list, rest = append(list, sp), rest[n:]
	}
	return append(list, all)
}

// withCollections adds the collections that a state lacks, as empty ones.
func withCollections(w *world.Definition, state world.State) world.State {
	for _, name := range w.Collections {
		if !state.Has(name) {
			state = state.With(name, value.Object{})
		}
	}
	return state
}

// add appends events to the span. The three events of a call must be added together.
func (sp *span) add(events []record.Event) {
	for i := range events {
		sp.after = events[i].Apply(sp.after)
		switch events[i].Kind {
		case record.KindReply:
			sp.replies = append(sp.replies, events[i])
		case record.KindAct:
			sp.acts = append(sp.acts, events[i])
		}
	}
	sp.events, sp.calls = append(sp.events, events...), extended(sp.calls, record.Calls(events))
	sp.after, sp.names = withCollections(sp.world, sp.after), nil
}

// join lengthens the whole trial's span by a part of a turn. It begins after turn 0,
// but has the acts of that turn, and any call that an agent made too early.
func (sp *span) join(part *span) {
	sp.calls, sp.acts = extended(sp.calls, part.calls), extended(sp.acts, part.acts)
	sp.after, sp.names = part.after, nil
	if part.turn == 0 {
		sp.before = part.after
	} else {
		sp.events, sp.replies = extended(sp.events, part.events), extended(sp.replies, part.replies)
	}
}

// start returns the span as it was before anything had happened in it.
func (sp *span) start() *span {
	opening := slices.DeleteFunc(slices.Clone(sp.acts), func(e record.Event) bool { return e.Turn > 0 })
	return &span{turn: sp.turn, world: sp.world, before: sp.before, after: sp.before, acts: opening}
}

// withCalls returns the span as it would be if each of its calls were altered.
func (sp *span) withCalls(alter func(*record.Call)) *span {
	other := *sp
	if other.calls = slices.Clone(sp.calls); sp.redacted != nil {
		other.redacted = func() *span { return sp.redacted().withCalls(alter) }
	}
	other.names, other.callList, other.replyList, other.actList = nil, expr.List{}, expr.List{}, expr.List{}
	for i := range other.calls {
		alter(&other.calls[i])
	}
	return &other
}

// steps gives the span as it was after each call, reply, act or other change.
func (sp *span) steps() iter.Seq2[*record.Event, *span] {
	return func(yield func(*record.Event, *span) bool) {
		part, done := sp.start(), 0
		for i := range sp.events {
			if e := &sp.events[i]; e.Kind != record.KindCall && e.Kind != record.KindAuthorization {
				part.add(sp.events[done : i+1])
				if done = i + 1; !yield(e, part) {
					return
				}
			}
		}
	}
}

// Follow returns a function that gives what an expression can read of a trial
// that is still going on. It reads each event once.
func Follow(w *world.Definition, rec *record.Trial) func() *expr.Scope {
	seed, done := withCollections(w, rec.Seed), 0
	all := &span{turn: whole, world: w, before: seed, after: seed}
	return func() *expr.Scope {
		opening := max(done, len(rec.EventsOf(0)))
		for _, events := range [][]record.Event{rec.Events[done:opening], rec.Events[opening:]} {
			if len(events) > 0 {
				part := &span{turn: events[0].Turn, world: w, after: all.after}
				part.add(events)
				all.join(part)
			}
		}
		done = len(rec.Events)
		return all.scope()
	}
}

func (sp *span) diff() world.Diff {
	diff, _ := world.Compare(sp.before, sp.after).Split(sp.world.Ledgers)
	return diff
}

// touching returns the Seq of each event that changes a path for which near is true.
func (sp *span) touching(near func(path []string) bool) []int {
	var seqs []int
	for i := range sp.events {
		if slices.ContainsFunc(sp.events[i].Diff, func(c world.Change) bool { return near(c.Path) }) {
			seqs = append(seqs, sp.events[i].Seq)
		}
	}
	return seqs
}

// fill fills the placeholders of an expectation, and then checks what the loader could not.
func (sp *span) fill(spec value.Object) (value.Object, error) {
	if !expr.Open(spec) {
		return spec, nil
	}
	filled, err := expr.Fill(spec, sp.scope)
	if err != nil {
		return spec, err
	}
	spec = filled.(value.Object)
	match.Validate(spec, func(_ []string, message string) { err = errors.New(message) })
	for key, operator := range map[string]string{"contains": "contains", "saw": "contains", "matches": "matches"} {
		if misuse := match.Misuse(operator, spec.Get(key)); err == nil && spec.Has(key) && misuse != "" {
			err = errors.New("the value to look for " + misuse)
		}
	}
	return spec, err
}

func (sp *span) scope() *expr.Scope {
	if sp.names == nil {
		sp.names = expr.NewScope(value.NewObject("state", sp.after, "before", sp.before)).Later("diff", sp.ids).
			Later("usage", func() any { return sp.usage() }).
			Later("replies", lazyList(&sp.replyList, sp.replies, func(e record.Event) any { return e.Text })).
			Later("calls", lazyList(&sp.callList, sp.calls, func(c record.Call) any {
				return outcome("tool", c.Tool, c.Args, c.Result, c.Turn, c.Wrote())
			})).
			Later("acts", lazyList(&sp.actList, sp.acts, func(e record.Event) any { return outcome("act", e.Tool, e.Args, *e.Result, e.Turn, len(e.Diff) > 0) }))
	}
	return sp.names
}

// lazyList returns a function that appends to list the items that it still lacks, converted, and returns it.
func lazyList[T any](list *expr.List, items []T, convert func(T) any) func() any {
	return func() any {
		for _, item := range items[list.Len():] {
			list.Append(match.Normalized(convert(item)))
		}
		return list
	}
}

func outcome(key, name string, args any, result record.Result, turn int, wrote bool) value.Object {
	// Malformed arguments read as none, so that a check on one does not raise.
	o, _ := args.(value.Object)
	return value.NewObject(key, name, "args", o, "code", result.Code(), "result", result.Value(), "turn", turn, "wrote", wrote)
}

func (sp *span) tool(name string) world.Tool {
	return *cmp.Or(scenario.FindTool(sp.world.Tools, name), &world.Tool{})
}

// ids returns the ids of the added, changed and removed entities of every collection. In a
// list, the id of an item is its index.
func (sp *span) ids() any {
	var b value.Builder
	for _, name := range slices.Concat(sp.before.Keys(), sp.after.Keys()) {
		if slices.Contains(sp.world.Ledgers, name) {
			continue
		}
		added, changed, removed := []any{}, []any{}, []any{}
		before, _ := match.Members(sp.before.Get(name))
		after, _ := match.Members(sp.after.Get(name))
		_, isList := sp.after.Get(name).([]any)
		for key := range value.DifferingKeys(before, after) {
			var id any = key
			if _, err := strconv.Atoi(key); isList && err == nil {
				id = value.Number(key)
			}
			switch {
			case !before.Has(key):
				added = append(added, id)
			case !after.Has(key):
				removed = append(removed, id)
			default:
				changed = append(changed, id)
			}
		}
		b.Add(name, value.NewObject("added", added, "changed", changed, "removed", removed))
	}
	return b.Object()
}

// extended appends more to list. An empty list shares the memory of more, since events are large.
func extended[T any](list, more []T) []T {
	if len(list) == 0 {
		return slices.Clip(more)
	}
	return append(list, more...)
}
