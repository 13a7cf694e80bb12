package judge

import (
	"errors"
	"slices"

	"github.com/proctor/proctor/internal/expr"
	"github.com/proctor/proctor/internal/match"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A span is the part of a record that an expectation is judged on: one turn, or
// all that followed turn 0.
type span struct {
	events        []record.Event
	calls         []record.Call
	before, after world.State
	ledgers       []string
	reference     *world.Diff
	grades        []record.Grade
	// acts begins earlier than events in the whole trial's span: at turn 0.
	acts []record.Event
	// redacted gives the same span of the redacted record.
	redacted func() *span

	names *expr.Scope
}

// spans returns the span of each turn, and then that of the whole trial.
func spans(rec *record.Trial) []*span {
	whole := &span{before: rec.Seed, ledgers: rec.Ledgers, reference: rec.Reference, grades: gradesOf(rec, 0), acts: rec.Events}
	var list []*span
	state, rest := rec.Seed, rec.Events
	for _, turn := range rec.Turns {
		sp := &span{before: state, ledgers: rec.Ledgers, reference: turn.Reference, grades: gradesOf(rec, turn.Number)}
		n := 0
		for ; n < len(rest) && rest[n].Turn <= turn.Number; n++ {
			state = rest[n].Apply(state)
		}
		sp.events, sp.acts, sp.after, rest = rest[:n], rest[:n], state, rest[n:]
		sp.calls = record.Calls(sp.events)
		whole.calls = append(whole.calls, sp.calls...)
		list = append(list, sp)
		if turn.Number == 0 {
			whole.before, whole.events = state, rest
		}
	}
	whole.after = state
	return append(list, whole)
}

// Scope returns what an expression can read of a trial that may still be going on.
func Scope(rec *record.Trial) *expr.Scope {
	all := spans(rec)
	return all[len(all)-1].scope()
}

func (sp *span) diff() world.Diff {
	diff, _ := world.Compare(sp.before, sp.after).Split(sp.ledgers)
	return diff
}

func (sp *span) replies() []record.Event {
	return slices.DeleteFunc(slices.Clone(sp.events), func(e record.Event) bool { return e.Kind != record.KindReply })
}

// touching returns the events whose changes meet a path for which near is true.
func (sp *span) touching(near func(path []string) bool) []int {
	var seqs []int
	for i := range sp.events {
		if slices.ContainsFunc(sp.events[i].Diff, func(c world.Change) bool { return near(c.Path) }) {
			seqs = append(seqs, sp.events[i].Seq)
		}
	}
	return seqs
}

// fill fills the holes of an expectation, and then checks what the loader could not.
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
	if sp.names != nil {
		return sp.names
	}
	replies, calls, acts := []any{}, []any{}, []any{}
	for _, e := range sp.replies() {
		replies = append(replies, e.Text)
	}
	for _, c := range sp.calls {
		calls = append(calls, outcome("tool", c.Tool, c.Args, c.Result, c.Turn, c.Wrote()))
	}
	for _, e := range sp.acts {
		if e.Kind == record.KindAct {
			acts = append(acts, outcome("act", e.Tool, e.Args, *e.Result, e.Turn, len(e.Diff) > 0))
		}
	}
	sp.names = expr.NewScope(value.NewObject(
		"state", sp.after, "before", sp.before, "diff", sp.ids(), "replies", replies, "calls", calls, "acts", acts))
	return sp.names
}

func outcome(key, name string, args any, result record.Result, turn int, wrote bool) value.Object {
	// Malformed arguments read as none, so that a check on one does not raise.
	o, _ := args.(value.Object)
	return value.NewObject(key, name, "args", o, "code", result.Code(), "result", result.Value(), "turn", turn, "wrote", wrote)
}

// ids lists, for every collection, the entities added, changed and removed. Those
// of a list go by their places.
func (sp *span) ids() value.Object {
	var b value.Builder
	for _, name := range slices.Concat(sp.before.Keys(), sp.after.Keys()) {
		if slices.Contains(sp.ledgers, name) {
			continue
		}
		added, changed, removed := []any{}, []any{}, []any{}
		before, _ := match.Members(sp.before.Get(name))
		after, _ := match.Members(sp.after.Get(name))
		_, isList := sp.after.Get(name).([]any)
		for key := range value.DifferingKeys(before, after) {
			var id any = key
			if isList && isWhole(key) {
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
