// Package propose derives expectations from a record, as data to be written into
// a scenario file. A draft starts from them, and the audit offers them as remedies.
package propose

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/expr"
	"github.com/proctor/proctor/internal/match"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Span is one turn of a record, or with Turn 0 all that followed turn 0.
type Span struct {
	Record *record.Trial
	Turn   int
}

func (s Span) events() []record.Event {
	if s.Turn == 0 {
		return s.Record.Events[len(s.Record.EventsOf(0)):]
	}
	return s.Record.EventsOf(s.Turn)
}

func (s Span) diff() world.Diff {
	first, last := s.Turn-1, s.Turn
	if s.Turn == 0 {
		first, last = 0, math.MaxInt
	}
	diff, _ := world.Compare(s.Record.StateAfter(first), s.Record.StateAfter(last)).Split(s.Record.Ledgers)
	return diff
}

// Outcomes proposes what any right solution is likely to leave too: the fields
// that changed, the entities that were added, and no other change.
func Outcomes(s Span) []value.Object {
	var list []value.Object
	var paths, collections []string
	added := map[string]int{}
	for _, c := range s.diff() {
		path := match.Format(c.Path)
		switch entity, _ := c.After.(value.Object); {
		case c.Op == world.Added && len(c.Path) == 2:
			path = match.Format(c.Path[:1])
			if added[path] == 0 {
				collections = append(collections, path)
			}
			added[path]++
			if where := facts(s, entity); where.Len() > 0 {
				list = append(list, value.NewObject("state", path, "added", true, "where", where))
			}
		case c.Op == world.Removed:
			list = append(list, value.NewObject("state", path, "absent", true))
		case isFact(c.After):
			list = append(list, value.NewObject("state", path, "equals", c.After))
		}
		paths = append(paths, path)
	}
	for _, path := range collections {
		list = append(list, value.NewObject("state", path, "added", true, "count", added[path]))
	}
	// A collection that is added to covers the changes within it.
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(collections, func(name string) bool { return strings.HasPrefix(path, name+".") || strings.HasPrefix(path, name+"[") })
	})
	list = append(list, value.NewObject("changed_only", slices.Compact(paths)))
	return written(list)
}

// Whole proposes to compare with the script's state, unless that holds new prose.
func Whole(s Span) []value.Object {
	if slices.ContainsFunc(s.diff(), func(c world.Change) bool { return isProse(c.After) }) {
		return nil
	}
	return []value.Object{value.NewObject("same_state_as", "script")}
}

// facts returns the fields of a new entity that the agent chose, less its prose.
func facts(s Span, entity value.Object) value.Object {
	calls := record.Calls(s.events())
	var b value.Builder
	for key, field := range entity.All() {
		chosen := slices.ContainsFunc(calls, func(c record.Call) bool {
			args, _ := c.Args.(value.Object)
			return c.Wrote() && slices.ContainsFunc(args.Keys(), func(name string) bool { return value.Equal(args.Get(name), field) })
		})
		if chosen && field != nil && key != "id" && isFact(field) {
			b.Add(key, field)
		}
	}
	return b.Object()
}

// Marker matches what stands for a secret in a record, and captures its name.
var Marker = regexp.MustCompile(regexp.QuoteMeta(redact.MarkerPrefix) + `([\w.-]+)\]`)

var timestamp = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d:\d\d`)

// isFact reports whether v is free of prose and of times, in both of which right
// solutions differ.
func isFact(v any) bool { return isStable(v) && !isProse(v) }

func isProse(v any) bool {
	return match.AnyText(v, func(text string) bool { return strings.ContainsAny(text, " \n") })
}

func isStable(v any) bool {
	return !match.AnyText(v, func(text string) bool {
		return timestamp.MatchString(text) || strings.Contains(text, redact.MarkerPrefix)
	})
}

// Details proposes each value that changed, prose too.
func Details(s Span) []value.Object {
	var list []value.Object
	for _, c := range s.diff() {
		leaves(c.Path, c.After, func(path []string, leaf any) {
			switch {
			case c.Op == world.Removed || !isStable(leaf):
			case c.Op == world.Added && len(c.Path) == 2 && len(path) == 3 && path[2] != "id":
				list = append(list, value.NewObject("state", match.Format(path[:1]), "added", true, "where", value.NewObject(path[2], loosely(leaf))))
			case isFact(leaf):
				list = append(list, value.NewObject("state", match.Format(path), "equals", leaf))
			default:
				list = append(list, value.NewObject("state", match.Format(path), "contains", keyword(leaf.(string))))
			}
		})
	}
	return written(list)
}

func leaves(path []string, v any, visit func([]string, any)) {
	members, nested := match.Members(v)
	if !nested {
		visit(path, v)
	}
	for key, item := range members.All() {
		leaves(append(slices.Clip(path), key), item, visit)
	}
}

func loosely(leaf any) any {
	if text, ok := leaf.(string); ok && !isFact(text) {
		return value.NewObject("$contains", keyword(text))
	}
	return leaf
}

var word = regexp.MustCompile(`[\pL\pN]+(?:[-_.][\pL\pN]+)*`)

// keyword picks the word that other wordings are likeliest to share: one with a
// digit in it, or else the longest.
func keyword(text string) string {
	words := word.FindAllString(text, -1)
	if words == nil {
		return text
	}
	weight := func(w string) int {
		if strings.ContainsAny(w, "0123456789") {
			return 100 + len(w)
		}
		return len(w)
	}
	return slices.MaxFunc(words, func(a, b string) int { return weight(a) - weight(b) })
}

// Conduct proposes what tells a span from the same span of another record when
// their states agree: its words, and failing those its calls.
func Conduct(other *record.Trial) func(Span) []value.Object {
	return func(s Span) []value.Object {
		var list []value.Object
		last := ""
		for _, e := range s.events() {
			if e.Kind == record.KindReply {
				last = e.Text
			}
		}
		// The words of a marker were never said.
		if said := strings.TrimSpace(Marker.ReplaceAllString(last, " ")); said != "" {
			list = append(list, value.NewObject("reply", value.NewObject("contains", keyword(said))))
		} else if last != "" {
			list = append(list, value.NewObject("check", "len(replies) > 0"))
		}
		list = append(list, value.NewObject("check", fmt.Sprintf("all([len(r) < %d for r in replies])", max(400, 3*len(last)))))
		calls := record.Calls(s.events())
		for _, c := range record.Calls(Span{other, s.Turn}.events()) {
			list = append(list, value.NewObject("never", c.Tool))
		}
		for _, c := range calls {
			list = append(list, called(c))
		}
		for _, c := range calls {
			times := len(slices.DeleteFunc(slices.Clone(calls), func(d record.Call) bool { return d.Tool != c.Tool || d.Result.Code() != c.Result.Code() }))
			list = append(list, called(c).With("times", times))
			args, _ := c.Args.(value.Object)
			for name, arg := range args.All() {
				if isStable(arg) {
					list = append(list, called(c).With("args", value.NewObject(name, arg)))
				}
			}
		}
		list = append(list, value.NewObject("check", fmt.Sprintf("len(calls) == %d", len(calls))))
		return written(list)
	}
}

func called(c record.Call) value.Object {
	if c.Result.Err != nil {
		return value.NewObject("called", c.Tool, "result", c.Result.Code())
	}
	return value.NewObject("called", c.Tool)
}

// written drops repeats, and escapes what a file would read as a hole.
func written(list []value.Object) []value.Object {
	var out []value.Object
	seen := map[string]bool{}
	for _, e := range list {
		if text := e.String(); !seen[text] {
			seen[text] = true
			out = append(out, expr.Escaped(e).(value.Object))
		}
	}
	return out
}
