// Package propose derives expectations from a record, as data to be written into
// a scenario file. A draft starts from them, and the audit offers them as remedies.
package propose

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/tree"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Span is one turn of a record. If Turn is 0, it is all the turns from 1 on.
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

// Outcomes proposes expectations that any right solution is likely to meet: the fields that
// changed, the entities that were added, and no other change.
func Outcomes(s Span) []value.Object {
	var list []value.Object
	var paths, collections []string
	added, alike := map[string]int{}, map[string]int{}
	for _, c := range s.diff() {
		path := match.Format(c.Path)
		switch entity, _ := c.After.(value.Object); {
		case c.Appended || c.Op == world.Added && len(c.Path) == 2:
			// A new entity or list item is looked for in its collection or list, since its key may vary.
			path = match.Format(c.Path[:len(c.Path)-1])
			if added[path] == 0 {
				collections = append(collections, path)
			}
			added[path]++
			if where := chosenFields(s, entity); where.Len() > 0 {
				e := value.NewObject("state", path, "added", true, "where", where)
				if alike[e.String()]++; alike[e.String()] == 1 {
					list = append(list, e)
				}
			}
		case c.Op == world.Removed:
			list = append(list, value.NewObject("state", path, "absent", true))
		case isWord(c.After):
			list = append(list, value.NewObject("state", path, "equals", c.After))
		}
		paths = append(paths, path)
	}
	for i, e := range list {
		if n := alike[e.String()]; n > 1 {
			list[i] = e.With("count", n)
		}
	}
	for _, path := range collections {
		list = append(list, value.NewObject("state", path, "added", true, "count", added[path]))
	}
	// Under changed_only, a collection's path allows every change within the collection.
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(collections, func(name string) bool { return strings.HasPrefix(path, name+".") || strings.HasPrefix(path, name+"[") })
	})
	list = append(list, value.NewObject("changed_only", slices.Compact(paths)))
	return forFile(list)
}

// SameState proposes to compare the whole state with the script's, unless the script wrote prose.
func SameState(s Span) []value.Object {
	if slices.ContainsFunc(s.diff(), func(c world.Change) bool { return hasSpace(c.After) }) {
		return nil
	}
	return []value.Object{value.NewObject("same_state_as", "script")}
}

// chosenFields returns the fields of a new entity that the agent chose, apart from prose.
func chosenFields(s Span, entity value.Object) value.Object {
	calls := record.Calls(s.events())
	var b value.Builder
	for key, field := range entity.All() {
		chosen := slices.ContainsFunc(calls, func(c record.Call) bool {
			args, _ := c.Args.(value.Object)
			return c.Wrote() && slices.ContainsFunc(args.Keys(), func(name string) bool { return value.Equal(args.Get(name), field) })
		})
		if chosen && field != nil && key != "id" && isWord(field) {
			b.Add(key, field)
		}
	}
	return b.Object()
}

var timestamp = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d:\d\d`)

// isFact reports whether every right solution would have the same v. That rules out
// prose, times and secrets.
func (s Span) isFact(v any) bool {
	return isStable(v) && !walk.AnyText(v, func(text string) bool { return IsFreeProse(s.Record, text) })
}

// isWord is like isFact but rules out any text with a space, since even a short title can be worded in many ways.
func isWord(v any) bool { return isStable(v) && !hasSpace(v) }

func hasSpace(v any) bool {
	return walk.AnyText(v, func(text string) bool { return strings.ContainsAny(text, " \n") })
}

// isStable reports whether v holds no time and no secret.
func isStable(v any) bool {
	return !walk.AnyText(v, func(text string) bool {
		return timestamp.MatchString(text) || strings.Contains(text, redact.MarkerPrefix)
	})
}

// Details proposes each value that changed, and the facts that new prose gives.
func Details(s Span) []value.Object {
	var list []value.Object
	for _, c := range s.diff() {
		if c.Op == world.Added && len(c.Path) == 2 && !c.Appended && s.named(c.Path[1]) {
			list = append(list, value.NewObject("state", match.Format(c.Path), "absent", false))
		}
		for below, leaf := range tree.Leaves(c.After) {
			path := slices.Concat(c.Path, below)
			isField := c.Op == world.Added && len(c.Path) == 2 && len(path) == 3 && path[2] != "id"
			switch {
			case c.Op == world.Removed || !isStable(leaf):
			case s.isFact(leaf) && isField:
				list = append(list, newWith(path, leaf))
			case s.isFact(leaf):
				list = append(list, value.NewObject("state", match.Format(path), "equals", leaf))
			default:
				for _, fact := range s.factsIn(leaf.(string)) {
					if isField {
						list = append(list, newWith(path, value.NewObject("$contains", fact)))
					} else {
						list = append(list, value.NewObject("state", match.Format(path), "contains", fact))
					}
				}
			}
		}
	}
	return forFile(list)
}

// named reports whether the agent gave a new entity its key, as it does a file's name.
func (s Span) named(key string) bool {
	return isStable(key) && slices.ContainsFunc(s.events(), func(e record.Event) bool {
		return e.Kind == record.KindCall && walk.AnyText(e.Args, func(text string) bool { return match.WordAt(text, key) >= 0 })
	})
}

// newWith proposes a new entity whose field, the end of path, fits a pattern.
func newWith(path []string, pattern any) value.Object {
	return value.NewObject("state", match.Format(path[:1]), "added", true, "where", value.NewObject(path[2], pattern))
}

// CallsAndReplies proposes expectations that distinguish a span from the same span of another trial
// with the same final state. Those about facts in the reply come first, and then those about calls.
func CallsAndReplies(other *record.Trial, tools []world.Tool) func(Span) []value.Object {
	return func(s Span) []value.Object {
		var list []value.Object
		last := ""
		for _, e := range s.events() {
			if e.Kind == record.KindReply {
				last = e.Text
			}
		}
		// A marker stands for a secret. The agent did not say the marker's own words.
		for _, fact := range s.factsIn(redact.AnyMarker.ReplaceAllString(last, " ")) {
			list = append(list, value.NewObject("reply", value.NewObject("contains", fact)))
		}
		if last != "" {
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
				// Each agent makes up its own idempotency keys.
				isKey := slices.ContainsFunc(tools, func(t world.Tool) bool { return t.Name == c.Tool && t.IdempotencyKey == name })
				if s.isFact(arg) && !isKey {
					list = append(list, called(c).With("args", value.NewObject(name, arg)))
				}
			}
		}
		list = append(list, value.NewObject("check", "len(calls) > 0"))
		return forFile(list)
	}
}

func called(c record.Call) value.Object {
	if c.Result.Err != nil {
		return value.NewObject("called", c.Tool, "result", c.Result.Code())
	}
	return value.NewObject("called", c.Tool)
}

// forFile drops repeated proposals, and escapes any text that a scenario file would read as a placeholder.
func forFile(list []value.Object) []value.Object {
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
