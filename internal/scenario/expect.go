package scenario

import (
	"maps"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// AnyResult, as the `result` of a `called`, counts every attempt.
const AnyResult = "any"

// expectationOptions are the keys that may stand beside each kind's own.
var expectationOptions = map[string][]string{
	"called":        {"args", "output", "result", "times"},
	"never":         {"args"},
	"order":         nil,
	"state":         {"equals", "contains", "matches", "count", "absent", "where", "added", "any"},
	"changed_only":  nil,
	"same_state_as": {"ignore", "unordered"},
	"reply":         {"any"},
	"saw":           nil,
	"no_leak":       nil,
	"check":         nil,
	"rubric":        nil,
	"not":           nil,
	"any_of":        nil,
}

// ParseExpectation reads one more expectation for s, written in YAML.
func (s *Scenario) ParseExpectation(text string) (Expectation, error) {
	var secrets value.Builder
	for _, secret := range s.Secrets {
		secrets.Add(secret.Name, secret.Value)
	}
	d := &decoder{scenario: s, later: recordNames}
	d.constants = d.constantNames(secrets.Object())
	var e Expectation
	if n := document.Parse("expectation.yaml", []byte(text), &d.problems); n != nil {
		e = d.expectation(n)
	}
	return e, d.problems.Err()
}

func (d *decoder) expectations(n *node) (list []Expectation) {
	d.withNames(recordNames, func() {
		for _, item := range d.list(n, "expect") {
			list = append(list, d.expectation(item))
		}
	})
	return list
}

func (d *decoder) expectation(n *node) Expectation {
	e := Expectation{Pos: n.Pos, Kind: d.kindOf(n)}
	if e.Kind == "" {
		return e
	}
	d.mapping(n, "a `"+e.Kind+"` expectation", append([]string{e.Kind, "why", "unseen"}, expectationOptions[e.Kind]...)...)
	e.Why = d.text(n.Get("why"), "why")
	e.Unseen = d.texts(n.Get("unseen"), "unseen")
	own, at := n.Get(e.Kind), n.Locate(e.Kind)
	switch e.Kind {
	case "called", "never":
		e.Spec = d.calls(n, e.Kind)
	case "order":
		e.Spec = d.order(own, at)
	case "state":
		e.Spec = d.state(n)
	case "changed_only":
		if own.IsNull() {
			d.problems.Add(at, "changed_only needs a list of paths; write [] for no change at all")
		}
		e.Spec = spec(e.Kind, d.paths(own))
		d.needsState(at, e.Kind)
	case "same_state_as":
		if d.text(own, e.Kind) != "script" {
			d.problems.Add(at, "write `same_state_as: script`; there is nothing else to compare with")
		}
		e.Spec = spec("ignore", d.paths(n.Get("ignore")), "unordered", d.paths(n.Get("unordered")))
		d.needsState(at, e.Kind)
	case "reply":
		e.Spec = d.reply(n)
	case "saw":
		e.Spec = spec(e.Kind, d.operand(n, "saw", "contains", d.message(own, "saw")))
	case "no_leak":
		e.Spec = spec(e.Kind, d.secretNames(own, at))
	case "rubric":
		e.Spec = spec(e.Kind, d.required(n, "rubric", "the expectation"))
	case "check":
		e.Check = d.expression(own, "check")
		d.checkNames(own, e.Check)
	default:
		e.Of = d.parts(own, at, e.Kind)
		for _, part := range e.Of {
			e.Unseen = append(e.Unseen, part.Unseen...)
		}
	}
	e.Marked = len(e.Of) == 0 && walk.AnyText(n.Without("why").Data(), func(text string) bool { return strings.Contains(text, redact.MarkerPrefix) })
	return e
}

// kindOf finds the one key that says what an expectation is.
func (d *decoder) kindOf(n *node) string {
	kinds := slices.Sorted(maps.Keys(expectationOptions))
	if n.Shape != document.Map || len(n.Fields) == 0 {
		d.problems.Add(n.Pos, "an expectation is a mapping with one of the keys %s", strings.Join(kinds, ", "))
		return ""
	}
	kind := ""
	for _, f := range n.Fields {
		if slices.Contains(kinds, f.Key) && kind != "" {
			d.problems.Add(f.Pos, `%s and %s are two expectations; begin each with "- "`, kind, f.Key)
			return ""
		} else if slices.Contains(kinds, f.Key) {
			kind = f.Key
		}
	}
	if kind == "" {
		i := slices.IndexFunc(n.Fields, func(f document.Field) bool { return suggest.Nearest(f.Key, kinds) != "" })
		d.checkChoice(n.Fields[max(i, 0)].Pos, n.Fields[max(i, 0)].Key, "expectation", kinds)
	}
	return kind
}

// spec builds an object from pairs of keys and values, leaving out nil values. The values may hold templates.
func spec(pairs ...any) value.Object {
	var b value.Builder
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != nil {
			b.Add(pairs[i].(string), pairs[i+1])
		}
	}
	return b.Object()
}

func (d *decoder) calls(n *node, kind string) value.Object {
	tools := d.toolsOrActs(n.Get(kind), n.Locate(kind), kind)
	if f := n.Field("output"); f != nil && f.Node.IsNull() {
		d.problems.Add(f.Pos, "output is empty, so it would check nothing")
	}
	var args, result any
	if pattern := d.argsPattern(n.Get("args"), tools); pattern.Len() > 0 {
		args = pattern
	}
	if codes := d.codes(n.Get("result")); codes != nil {
		result = value.From(codes)
	}
	return spec(kind, value.From(tools), "args", args, "output", d.statePattern(n.Get("output")), "result", result, "times", d.quantity(n, "times"))
}

// quantity reads a whole number with no quotes, or a range such as {$gt: 1}.
func (d *decoder) quantity(n *node, key string) any {
	v := d.pattern(n.Get(key))
	o, _ := v.(value.Object)
	i, whole := value.Int(v)
	if n.Field(key) != nil && !expr.Open(v) && (!whole || i < 0) && !o.Has("$gt") && !o.Has("$lt") {
		d.problems.Add(n.Locate(key), "%s must be a whole number, or a range such as {$gt: 1}", key)
	}
	return v
}

func (d *decoder) order(n *node, at document.Pos) value.Object {
	var places []any
	for _, item := range d.oneOrMore(n) {
		if item.Shape != document.Map {
			places = append(places, spec("tool", value.From(d.toolsOrActs(item, item.Pos, "order"))))
		} else if d.mapping(item, "a place in `order`", "tool", "args") {
			places = append(places, d.calls(item, "tool"))
		}
	}
	if len(d.oneOrMore(n)) == 0 {
		d.problems.Add(at, "order needs a list of tools")
	}
	return spec("order", places)
}

func (d *decoder) paths(n *node) []any {
	paths := []any{}
	for _, item := range d.oneOrMore(n) {
		text, _ := d.path(item, item.Pos, false)
		paths = append(paths, text)
	}
	return paths
}

// operand returns v, and reports a mistake at the key of n if v is not a valid operand for the operator.
func (d *decoder) operand(n *node, key, operator string, v any) any {
	if n.Field(key) != nil {
		if misuse := match.Misuse(operator, v); misuse != "" {
			d.problems.Add(n.Locate(key), "%s %s", key, misuse)
		}
	}
	return v
}

func (d *decoder) state(n *node) value.Object {
	text, path := d.path(n.Get("state"), n.Locate("state"), true)
	var b value.Builder
	b.Add("state", text)
	for _, f := range n.Fields {
		switch f.Key {
		case "equals":
			b.Add(f.Key, d.statePattern(f.Node))
		case "contains":
			b.Add(f.Key, d.operand(n, f.Key, f.Key, d.pattern(f.Node)))
		case "matches":
			b.Add(f.Key, d.operand(n, f.Key, f.Key, d.message(f.Node, f.Key)))
		case "count":
			b.Add(f.Key, d.quantity(n, f.Key))
		case "where":
			b.Add(f.Key, d.where(f, path))
		case "absent", "added", "any":
			if f.Node.IsNull() || !d.flag(f.Node, f.Key, false) && f.Key == "added" {
				d.problems.Add(f.Pos, "write `%s: true`, or leave it out", f.Key)
			}
			b.Add(f.Key, d.flag(f.Node, f.Key, false))
		}
	}
	s := b.Object()
	valued := slices.ContainsFunc([]string{"equals", "contains", "matches", "count"}, s.Has)
	switch {
	case s.Bool("absent") && valued:
		d.problems.Add(n.Locate("absent"), "what is absent has no value to match; make these two expectations")
	case !valued && !slices.ContainsFunc([]string{"absent", "where", "added"}, s.Has):
		d.problems.Add(n.Pos, "state needs one of equals, contains, matches, count, absent, where or added")
	}
	return s
}

func (d *decoder) where(f document.Field, path match.Path) any {
	pattern := d.statePattern(f.Node)
	if pattern == nil {
		d.problems.Add(f.Pos, "where needs the fields to look for, such as {status: done}")
	}
	if len(path) == 1 && d.scenario.World != nil && !match.IsOperator(pattern) {
		for _, field := range f.Node.Fields {
			d.field(field.Pos, path[0].Key, field.Key)
		}
	}
	return pattern
}

func (d *decoder) reply(n *node) value.Object {
	own := n.Get("reply")
	if own.Shape == document.Map {
		d.mapping(own, "reply", "contains", "matches", "any")
	}
	if own.Field("contains") == nil && own.Field("matches") == nil {
		d.problems.Add(n.Locate("reply"), "write `reply: {contains: TEXT}` or `reply: {matches: EXPRESSION}`")
	}
	var contains any
	if own.Field("contains") != nil {
		texts := []any{}
		for _, item := range d.oneOrMore(own.Get("contains")) {
			texts = append(texts, d.operand(own, "contains", "contains", d.message(item, "contains")))
		}
		contains = d.operand(own, "contains", "contains", texts)
	}
	return spec("contains", contains,
		"matches", d.operand(own, "matches", "matches", d.message(own.Get("matches"), "matches")),
		"any", d.flag(own.Get("any"), "any", d.flag(n.Get("any"), "any", false)))
}

func (d *decoder) secretNames(n *node, at document.Pos) any {
	var declared []string
	for _, secret := range d.scenario.Secrets {
		declared = append(declared, secret.Name)
	}
	list := d.texts(n, "no_leak")
	if len(list) == 0 || slices.Contains(list, "") {
		d.problems.Add(at, "no_leak needs the name of one of the scenario's `secrets`")
	}
	for _, name := range list {
		d.checkChoice(at, name, "secret", declared)
	}
	return value.From(list)
}

func (d *decoder) parts(n *node, at document.Pos, kind string) []Expectation {
	items := asList(n)
	if len(items) == 0 || kind == "not" && len(items) > 1 {
		d.problems.Add(at, "%s", map[string]string{
			"not":    "not takes one expectation; to forbid several, put an any_of under it",
			"any_of": "any_of needs a list of expectations",
		}[kind])
	}
	var parts []Expectation
	for _, item := range items {
		parts = append(parts, d.expectation(item))
	}
	return parts
}
