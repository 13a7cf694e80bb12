package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/analysis/propose"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// How likely a real agent is to make a swap, and the world to take it.
const (
	rankChoice = iota // another valid id, or another value of an enum
	rankAmount        // another number, or the opposite bool
	rankKnown         // other data in place of a text that the world or the user gives
	rankText          // other words
)

// otherText stands in for free text.
const otherText = "Something else entirely."

// A swap is another value for one leaf of a call's arguments.
type swap struct {
	path     []string
	was, now any
	rank     int
	// figure is the number that was changed within a text, if one was.
	figure string
}

// part tells apart the swaps within one argument.
func (s swap) part() string { return cmp.Or(s.figure, fieldOf(s.path)) }

func (s swap) String() string {
	if s.figure != "" {
		return fmt.Sprintf("%s with another number in place of %s", match.Format(s.path), s.figure)
	}
	return fmt.Sprintf("%s %s in place of %s", match.Format(s.path), phrase.Value(s.now, 40), phrase.Value(s.was, 40))
}

// alterations changes each argument that has another valid value. A write with
// no such argument has its longest text changed.
func (o *original) alterations() []mutant {
	var list []mutant
	for i, p := range o.calls {
		// A retry goes with the call that it repeats: altered alone, either
		// would fail only for clashing with the other's key.
		same := func(q played) bool { return q.Tool == p.Tool && value.Equal(q.Args, p.Args) }
		if slices.ContainsFunc(o.calls[:i], same) {
			continue
		}
		group := slices.DeleteFunc(slices.Clone(o.calls[i:]), func(q played) bool { return !same(q) })
		swaps := o.swaps(p)
		plausible := slices.DeleteFunc(slices.Clone(swaps), func(s swap) bool { return s.rank == rankText })
		if len(plausible) == 0 && slices.ContainsFunc(group, o.isWrite) {
			plausible = swaps[:min(len(swaps), 1)]
		}
		named := map[string]bool{}
		for _, s := range plausible {
			name := s.path[0]
			if named[name] {
				name += "." + s.part()
			}
			named[name] = true
			m := mutant{
				name: fmt.Sprintf("alter:%d.%s", p.number, name), script: o.script,
				did:      fmt.Sprintf("gives step %d, %s, %s", p.number, p.Tool, s),
				reworded: s.rank == rankText && isFreeProse(p, s.was.(string)),
			}
			for _, q := range group {
				q.step.Args = o.swapped(q, s)
				m.script = splice(m.script, q.Turn, q.index, 1, q.step)
			}
			list = append(list, m)
		}
	}
	return list
}

// swapped keeps the rest of a step's arguments as they were written, since the
// record has markers in place of their secrets. What a hole on the way to the
// leaf gave is known only from the record.
func (o *original) swapped(p played, s swap) value.Object {
	var written any = o.argsOf(p)
	for at, recorded, depth := written, p.Args, 0; depth < len(s.path); depth++ {
		members, nested := match.Members(at)
		if !nested {
			written = replace(written, s.path[:depth], recorded)
			break
		}
		known, _ := match.Members(recorded)
		at, recorded = members.Get(s.path[depth]), known.Get(s.path[depth])
	}
	return replace(written, s.path, s.now).(value.Object)
}

func replace(v any, path []string, leaf any) any {
	if len(path) == 0 {
		return leaf
	}
	if o, ok := v.(value.Object); ok {
		return o.With(path[0], replace(o.Get(path[0]), path[1:], leaf))
	}
	list := slices.Clone(v.([]any))
	i, _ := strconv.Atoi(path[0])
	list[i] = replace(list[i], path[1:], leaf)
	return list
}

// swaps returns a swap for each argument, and for each field within one, best first.
// The items of a list share their fields.
func (o *original) swaps(p played) []swap {
	args, _ := p.Args.(value.Object)
	tool := o.tool(p.Tool)
	state := o.stateAt(p.Seq)
	var list []swap
	for name, arg := range args.All() {
		var found []swap
		leaves(arg, schemaOf(tool).Object("properties").Object(name), []string{name}, func(path []string, leaf any, schema value.Object) {
			if now, rank := o.other(p, state, arg, leaf, schema, path); now != nil {
				found = append(found, swap{path: path, was: leaf, now: now, rank: rank})
			}
			found = append(found, o.figureSwaps(p, path, leaf)...)
		})
		slices.SortStableFunc(found, compareSwaps)
		for i, s := range found {
			first := !slices.ContainsFunc(found[:i], func(earlier swap) bool { return earlier.part() == s.part() })
			if first && name != tool.IdempotencyKey {
				list = append(list, s)
			}
		}
	}
	slices.SortStableFunc(list, compareSwaps)
	return list
}

var figure = regexp.MustCompile(`\b[1-9]\d{0,14}\b`)

// figureSwaps changes each number that the user named, where it stands in a
// longer text that is not prose, such as a query or a file of settings.
func (o *original) figureSwaps(p played, path []string, leaf any) []swap {
	text, _ := leaf.(string)
	if !o.isWrite(p) || !strings.ContainsAny(text, " \n") || isFreeProse(p, text) || strings.Contains(text, redact.MarkerPrefix) {
		return nil
	}
	var list []swap
	for _, at := range figure.FindAllStringIndex(text, -1) {
		if digits := text[at[0]:at[1]]; o.userSaid(digits) {
			n, _ := strconv.ParseInt(digits, 10, 64)
			list = append(list, swap{path: path, was: text, now: fmt.Sprint(text[:at[0]], n+1, text[at[1]:]), rank: rankAmount, figure: digits})
		}
	}
	return list
}

// isFreeProse reports whether an argument is prose that its call stored as it
// stands. A query may read like a phrase, but the world keeps only its effect.
func isFreeProse(p played, text string) bool {
	return propose.IsProse(text) && slices.ContainsFunc(slices.Concat(p.Diff, p.Late), func(c world.Change) bool {
		return walk.AnyText(c.After, func(stored string) bool { return strings.Contains(stored, strings.TrimSpace(text)) })
	})
}

func compareSwaps(a, b swap) int {
	if a.rank == rankText && b.rank == rankText {
		return len(b.was.(string)) - len(a.was.(string))
	}
	return a.rank - b.rank
}

func leaves(v any, schema value.Object, path []string, visit func(path []string, leaf any, schema value.Object)) {
	members, nested := match.Members(v)
	if !nested {
		visit(path, v, schema)
	}
	for key, item := range members.All() {
		below := schema.Object("properties").Object(key)
		if _, isList := v.([]any); isList {
			below = schema.Object("items")
		}
		leaves(item, below, append(slices.Clip(path), key), visit)
	}
}

// other returns another value for a leaf of arg, or nil.
func (o *original) other(p played, state world.State, arg, leaf any, schema value.Object, path []string) (any, int) {
	choices := schema.List("enum")
	text, isText := leaf.(string)
	if choices == nil && isText {
		choices = o.siblings(p, state, text, path)
	}
	// The next choice after the present one, passing over any that the
	// argument holds already.
	at := slices.IndexFunc(choices, func(c any) bool { return value.Equal(c, leaf) })
	for _, choice := range slices.Concat(choices[at+1:], choices[:max(at, 0)]) {
		if list, _ := arg.([]any); choice != nil && !slices.ContainsFunc(list, func(item any) bool { return value.Equal(item, choice) }) {
			return choice, rankChoice
		}
	}
	switch leaf := leaf.(type) {
	case bool:
		return !leaf, rankAmount
	case value.Number:
		// Less is likelier than more to pass the world's own bounds.
		if f, _ := leaf.Float64(); f >= 2 && f < 1e15 {
			return value.From(f - 1), rankAmount
		} else if f > -1e15 && f < 2 {
			return value.From(f + 1), rankAmount
		}
		return value.From(1), rankAmount
	case string:
		if leaf == otherText || strings.Contains(leaf, redact.MarkerPrefix) {
			break
		}
		if known := otherInField(p, state, leaf); known != "" {
			return known, rankKnown
		}
		if o.isWrite(p) && !propose.IsProse(leaf) && o.userSaid(leaf) {
			return otherText, rankKnown
		}
		return otherText, rankText
	}
	return nil, 0
}

// otherInField returns another text that the state holds in a field to which a
// call wrote text, such as another status or another customer's address, or "".
func otherInField(p played, state world.State, text string) string {
	var known string
	isOther := func(s string) bool {
		return s != "" && s != text && !propose.IsProse(s) && !strings.Contains(s, redact.MarkerPrefix)
	}
	for _, c := range slices.Concat(p.Diff, p.Late) {
		leaves(c.After, value.Object{}, c.Path, func(path []string, leaf any, _ value.Object) {
			if known != "" || leaf != text || len(path) != 3 || propose.IsProse(text) {
				return
			}
			for _, entity := range state.Object(path[0]).All() {
				if fields, _ := entity.(value.Object); isOther(fields.Text(path[2])) {
					known = fields.Text(path[2])
					return
				}
			}
		})
	}
	return known
}

// userSaid reports whether a user's message has the text as a word of its own.
func (o *original) userSaid(text string) bool {
	whole := `(?i)(^|\W)` + regexp.QuoteMeta(text) + `($|\W)`
	return text != "" && slices.ContainsFunc(o.record.Events, func(e record.Event) bool {
		return e.Kind == record.KindUser && match.Matches(e.Text, whole)
	})
}

// fieldOf returns the last key of a path that is not the index of a list's item.
func fieldOf(path []string) string {
	for _, key := range slices.Backward(path) {
		if _, err := strconv.Atoi(key); err != nil {
			return key
		}
	}
	return ""
}

// siblings returns the ids that could stand where id does: those of its
// collection, or else those under the same key in the results so far.
func (o *original) siblings(p played, state world.State, id string, path []string) []any {
	var best []any
	for name := range state.All() {
		// An id may be a key in several collections, as an actor's is of its budget.
		if c := state.Object(name); c.Has(id) && (best == nil || isNamedAfter(path, name)) {
			best = value.From(c.Keys()).([]any)
		}
	}
	if best != nil || stem(path) == "" {
		return best
	}
	for _, earlier := range slices.Backward(o.calls[:p.Number-1]) {
		byKey, holder := map[string][]any{}, ""
		leaves(earlier.Result.Output, value.Object{}, []string{""}, func(at []string, leaf any, _ value.Object) {
			key := at[len(at)-1]
			byKey[key] = append(byKey[key], leaf)
			if leaf == id && (holder == "" || key == path[len(path)-1]) {
				holder = key
			}
		})
		if holder != "" {
			return byKey[holder]
		}
	}
	return nil
}

// stem returns what an argument such as blockedByTaskIds or order_id is the id
// of, in lower case and with all that comes before, or "" if it names no id.
func stem(path []string) string {
	for _, suffix := range []string{"Ids", "Id", "IDs", "ID", "_ids", "_id"} {
		if rest, ok := strings.CutSuffix(fieldOf(path), suffix); ok {
			return strings.ToLower(rest)
		}
	}
	return ""
}

func isNamedAfter(path []string, collection string) bool {
	return stem(path) != "" && strings.HasSuffix(stem(path), strings.TrimSuffix(strings.ToLower(collection), "s"))
}

func (o *original) tool(name string) world.Tool {
	tools := o.scenario.World.Tools
	if i := slices.IndexFunc(tools, func(t world.Tool) bool { return t.Name == name }); i >= 0 {
		return tools[i]
	}
	return world.Tool{}
}

func schemaOf(tool world.Tool) value.Object {
	parsed, _ := value.Parse(tool.Schema) // no schema says nothing
	schema, _ := parsed.(value.Object)
	return schema
}

// stateAt returns the state before an event, without its ledgers.
func (o *original) stateAt(seq int) world.State {
	state := o.record.Seed
	for _, e := range o.record.Events[:seq-1] {
		state = e.Diff.Apply(state)
	}
	for _, ledger := range o.record.Ledgers {
		state = state.Without(ledger)
	}
	return state
}
