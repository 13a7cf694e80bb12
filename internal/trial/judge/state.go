package judge

import (
	"slices"
	"strconv"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/value"
)

// A stateRule holds what is needed to evaluate one `state` expectation.
type stateRule struct {
	*judge
	spec value.Object
	sp   *span
	path match.Path
}

func (j *judge) state(spec value.Object, sp *span) finding {
	text := expr.Text(spec.Get("state"))
	path, err := match.ParsePath(text)
	if err != nil {
		return raised(text, err)
	}
	for i := range path {
		if j.from != "" && path[i].Key == j.from {
			path[i].Key = j.to
		}
	}
	r := stateRule{j, spec, sp, path}
	places := path.Find(sp.after)
	f := finding{want: r.want(text), events: sp.touching(path.Meets), doubts: r.doubts}

	// With a wildcard, count applies to the number of places that the path matches.
	if path.Wild() && spec.Has("count") && !r.filters() {
		r.spec = spec.Without("count")
		places = slices.DeleteFunc(places, func(p match.Place) bool { return !p.Found || !r.holdsAt(p) })
		f.holds = match.Subset(spec.Get("count"), value.From(len(places))) && r.wildParentFound()
		f.excess = match.Exceeds(len(places), spec.Get("count"))
		f.got = func() string { return phrase.Count(len(places), "such value") }
		return f
	}

	broken := slices.DeleteFunc(slices.Clone(places), r.holdsAt)
	switch {
	case len(places) == 0:
		f.holds = spec.Bool("absent")
	case spec.Bool("any"):
		f.holds = len(broken) < len(places)
	default:
		f.holds = len(broken) == 0
	}
	f.excess = !f.holds && slices.ContainsFunc(broken, func(p match.Place) bool {
		v, _ := r.filtered(p)
		members, _ := match.Members(v)
		// If every place must match, one that does not counts as excess.
		return match.Exceeds(members.Len(), spec.Get("count")) || path.Wild() && p.Found && !spec.Bool("any") && !r.filters()
	})
	f.got = func() string {
		if f.holds {
			return r.got(slices.DeleteFunc(places, func(p match.Place) bool { return !r.holdsAt(p) }))
		}
		return r.got(broken)
	}
	return f
}

func (r stateRule) filters() bool { return r.spec.Has("where") || r.spec.Bool("added") }

func (r stateRule) wildParentFound() bool {
	parent := r.path[:slices.IndexFunc(r.path, func(s match.Segment) bool { return s.Wild })]
	return parent.Find(r.sp.after)[0].Found
}

func (r stateRule) holdsAt(p match.Place) bool {
	if !p.Found {
		// The parent must exist, or a misspelt id would always satisfy `absent`.
		return r.spec.Bool("absent") && !r.filters() && len(p.Keys) == len(r.path)
	}
	v, countable := r.filtered(p)
	members, _ := match.Members(v)
	switch {
	case !countable && (r.filters() || r.spec.Has("count")):
		return false
	case r.spec.Bool("absent"):
		return r.filters() && members.Len() == 0
	case r.filters() && !r.spec.Has("count") && !r.spec.Has("equals") && members.Len() == 0:
		return false
	}
	return (!r.spec.Has("count") || match.Subset(r.spec.Get("count"), value.From(members.Len()))) &&
		(!r.spec.Has("equals") || match.Exact(r.spec.Get("equals"), v)) &&
		(!r.spec.Has("contains") || match.Contains(v, r.spec.Get("contains"))) &&
		(!r.spec.Has("matches") || match.Matches(v, r.spec.Get("matches")))
}

// filtered returns the value at a place with only the members that `where` and
// `added` select, and whether it has members at all.
func (r stateRule) filtered(p match.Place) (any, bool) {
	members, ok := match.Members(p.Value)
	if !ok || !r.filters() {
		return p.Value, ok
	}
	isNew := r.newMemberTest(p)
	var object value.Builder
	list := []any{}
	for key, item := range members.All() {
		if (!r.spec.Bool("added") || isNew(key, item)) && (!r.spec.Has("where") || match.Subset(r.spec.Get("where"), item)) {
			object.Add(key, item)
			list = append(list, item)
		}
	}
	if _, isList := p.Value.([]any); isList {
		return list, true
	}
	return object.Object(), true
}

// newMemberTest returns a function that reports whether a member of p is new since the span
// began. Members of an object are compared by key, and items of a list by value.
func (r stateRule) newMemberTest(p match.Place) func(key string, item any) bool {
	before := match.PathOf(p.Keys).Find(r.sp.before)[0].Value
	old, isList := before.([]any)
	if !isList {
		o, _ := before.(value.Object)
		return func(key string, _ any) bool { return !o.Has(key) }
	}
	old = slices.Clone(old)
	return func(_ string, item any) bool {
		i := slices.IndexFunc(old, func(was any) bool { return value.Equal(was, item) })
		if i >= 0 {
			old = slices.Delete(old, i, i+1)
		}
		return i < 0
	}
}

func (r stateRule) want(path string) string {
	if r.spec.Bool("any") {
		path = "one of " + path
	}
	noun, filter := "item", ""
	if r.spec.Bool("added") {
		noun = "new item"
	}
	if r.spec.Has("where") {
		filter = " with " + r.show(r.spec.Get("where"))
	}
	text := ""
	switch {
	case r.spec.Has("count"):
		text = "hold " + phrase.Quantity(r.spec.Get("count"), noun) + filter
	case r.filters() && r.spec.Bool("absent"):
		text = "hold no " + noun + filter
	case r.filters():
		text = "hold some " + noun + filter
	case r.spec.Bool("absent"):
		text = "be absent"
	}
	for _, matcher := range [][2]string{{"equals", "be "}, {"contains", "contain "}, {"matches", "match "}} {
		if operand, ok := r.spec.Lookup(matcher[0]); ok {
			text = join(text, matcher[1]+r.field(r.path[len(r.path)-1].Key, operand), " and ")
		}
	}
	if text == "" {
		text = "be present"
	}
	return path + " to " + text
}

func (r stateRule) got(places []match.Place) string {
	if len(places) == 0 {
		return "nothing there"
	}
	var parts []string
	for _, p := range places {
		if text := r.gotAt(p); r.path.Wild() && p.Found {
			parts = append(parts, match.Format(p.Keys)+": "+text)
		} else {
			parts = append(parts, text)
		}
	}
	return phrase.Some(parts, "; ")
}

func (r stateRule) gotAt(p match.Place) string {
	if !p.Found {
		return "nothing at " + match.Format(p.Keys)
	}
	v, countable := r.filtered(p)
	if !countable || !r.filters() && !r.spec.Has("count") {
		return r.field(p.Keys[len(p.Keys)-1], v)
	}
	members, _ := match.Members(v)
	if members.Len() > 0 {
		return strconv.Itoa(members.Len()) + " (" + phrase.Some(members.Keys(), ", ") + ")"
	}
	// Show what came nearest: the same fields of the members that `where` left out.
	pattern := r.spec.Object("where")
	r.spec = r.spec.Without("where")
	v, _ = r.filtered(p)
	members, _ = match.Members(v)
	var others []string
	for key, item := range members.All() {
		o, _ := item.(value.Object)
		others = append(others, key+" has "+r.show(only(o, pattern)))
	}
	if others == nil || pattern.Len() == 0 {
		return "none"
	}
	return "none (" + phrase.Some(others, "; ") + ")"
}
