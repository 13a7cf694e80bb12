package scenario

import (
	"math"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
)

type node = document.Node

// A decoder turns a file's tree into a Scenario. It notes each mistake and goes
// on with a zero value, so that one reading finds them all.
type decoder struct {
	loader   *Loader
	scenario *Scenario
	problems document.Problems
	// Both of these are warnings, which do not stop the file from loading. refusals are the
	// warnings about scripted calls that their tools will refuse.
	doubts, refusals document.Problems
	// row is the one of the file's `cases` that is being decoded, if it has any.
	row *row
	// services are the names under the world's `services`.
	services []string
	// constants are what a placeholder can read as soon as the file is loaded.
	constants *expr.Scope
	// later are the names that a placeholder in the part being decoded can read during a
	// trial. If there are none, the placeholder must be filled when the file is loaded.
	later []string
	// filled is the memory that the values of placeholders take, in this case and all earlier ones.
	filled int
	// inTurn is true while the turns are read.
	inTurn bool
}

// withNames decodes a part of the file in which placeholders can read the names.
func (d *decoder) withNames(names []string, decode func()) {
	outer := d.later
	d.later = names
	decode()
	d.later = outer
}

// mapping reports whether n is a mapping, and refuses keys other than those given.
func (d *decoder) mapping(n *node, what string, keys ...string) bool {
	for _, f := range d.entries(n, what) {
		if !slices.Contains(keys, f.Key) {
			d.problems.Add(f.Pos, "unknown key %q in %s; %s", f.Key, what, suggest.Hint(f.Key, keys))
		}
	}
	return n != nil && n.Shape == document.Map
}

// entries returns the fields of a mapping whose keys the author chooses.
func (d *decoder) entries(n *node, what string) []document.Field {
	if n.IsNull() {
		return nil
	}
	if n.Shape != document.Map {
		d.problems.Add(n.Pos, "%s must be a mapping of keys to values, not %s", what, describe(n))
	}
	return n.Fields
}

// list returns the items of a list that are not empty.
func (d *decoder) list(n *node, what string) []*node {
	if n.IsNull() {
		return nil
	}
	if n.Shape != document.List {
		d.problems.Add(n.Pos, `%s must be a list, not %s; begin each item with "- "`, what, describe(n))
		return nil
	}
	return asList(n)
}

// oneOrMore is like list, but also accepts a single item without brackets.
func (d *decoder) oneOrMore(n *node) []*node { return asList(d.expandList(n)) }

func asList(n *node) []*node {
	switch {
	case n.IsNull():
		return nil
	case n.Shape != document.List:
		return []*node{n}
	}
	return slices.DeleteFunc(slices.Clone(n.Items), (*node).IsNull)
}

// expandList replaces a placeholder whose value is a list by that list.
func (d *decoder) expandList(n *node) *node {
	if n == nil || n.Shape != document.Scalar {
		return n
	}
	items, ok := d.data(n).([]any)
	if !ok {
		return n
	}
	list := &node{Pos: n.Pos, Shape: document.List}
	for _, item := range items {
		text := strings.ReplaceAll(expr.Text(item), "${", `\${`)
		list.Items = append(list.Items, &node{Pos: n.Pos, Value: text, Text: text})
	}
	return list
}

func describe(n *node) string {
	switch {
	case n.Shape == document.Map:
		return "a mapping"
	case n.Shape == document.List:
		return "a list"
	case n.IsNull():
		return "an empty value"
	}
	return "a single value"
}

// data returns n as a value, with the placeholders in its text read.
func (d *decoder) data(n *node) any { return n.DataWith(d.scalar) }

func (d *decoder) scalar(n *node) any {
	text, ok := n.Value.(string)
	if !ok || d.constants == nil || !strings.Contains(text, "${") {
		return n.Value
	}
	if d.filled > maxWeight {
		return &expr.Template{Source: text}
	}
	v, err := expr.Interpolate(text, d.constants, d.later)
	if err != nil {
		d.problems.Add(n.Pos, "%v", err)
		// Returning a template avoids a second error about the type of the value.
		return &expr.Template{Source: text}
	}
	d.filled += weight(v)
	if d.filled > maxWeight {
		d.problems.Add(n.Pos, "the file's placeholders give more than %d MiB by this line", maxWeight>>20)
	}
	return v
}

// object is like data, but reports a mistake unless n is a mapping.
func (d *decoder) object(n *node, what string) value.Object {
	v := d.data(n)
	o, ok := v.(value.Object)
	if !ok && v != nil {
		d.problems.Add(n.Pos, "%s must be a mapping of keys to values, not %s", what, describe(n))
	}
	return o
}

// message returns text that may have placeholders. A number or a bool is the text that
// was typed.
func (d *decoder) message(n *node, what string) any {
	switch {
	case n.IsNull():
		return nil
	case n.Shape != document.Scalar:
		d.problems.Add(n.Pos, "%s must be text, not %s; put it in quotes", what, describe(n))
		return ""
	}
	if _, isText := n.Value.(string); !isText {
		return n.Text
	}
	v := d.data(n)
	if expr.Open(v) {
		return v
	}
	return expr.Text(v)
}

// text is like message, but its placeholders must be known when the file is loaded.
func (d *decoder) text(n *node, what string) (text string) {
	d.withNames(nil, func() { text, _ = d.message(n, what).(string) })
	return text
}

// required returns the text under a key of n, and reports a mistake if it is missing or empty.
func (d *decoder) required(n *node, key, what string) string {
	before := len(d.problems)
	text := d.text(n.Get(key), key)
	if text == "" && len(d.problems) == before {
		d.problems.Add(n.Locate(key), "%s needs `%s`", what, key)
	}
	return text
}

func (d *decoder) texts(n *node, what string) []string {
	return d.checkedTexts(n, what, func(document.Pos, string) {})
}

// checkedTexts reads one text or a list of them, and calls check for each.
func (d *decoder) checkedTexts(n *node, what string, check func(at document.Pos, text string)) (texts []string) {
	for _, item := range d.oneOrMore(n) {
		text := d.text(item, what)
		check(item.Pos, text)
		texts = append(texts, text)
	}
	return texts
}

// checkChoice reports whether name is one of the choices, and records a mistake if it is not, unless it is empty.
func (d *decoder) checkChoice(at document.Pos, name, what string, choices []string) bool {
	ok := slices.Contains(choices, name)
	if !ok && name != "" {
		d.problems.Add(at, "unknown %s %q; %s", what, name, suggest.Hint(name, choices))
	}
	return ok
}

// constant is like data, but its placeholders must be known when the file is loaded.
func (d *decoder) constant(n *node) (v any) {
	d.withNames(nil, func() { v = d.data(n) })
	return v
}

func (d *decoder) count(n *node, what string, least, otherwise int) int {
	if i, ok := value.Int(d.constant(n)); ok && i >= int64(least) && i <= math.MaxInt32 {
		return int(i)
	} else if !n.IsNull() {
		d.problems.Add(n.Pos, "%s must be a whole number, %d or more, with no quotes", what, least)
	}
	return otherwise
}

func (d *decoder) flag(n *node, what string, otherwise bool) bool {
	if n.IsNull() {
		return otherwise
	}
	flag, ok := d.constant(n).(bool)
	if !ok {
		d.problems.Add(n.Pos, "%s must be true or false", what)
	}
	return flag
}

func (d *decoder) expression(n *node, what string) *expr.Expr {
	before := len(d.problems)
	source := d.text(n, what)
	if n.Value == true || n.Value == false {
		source = map[any]string{true: "True", false: "False"}[n.Value]
	}
	if len(d.problems) > before {
		return nil
	}
	var row value.Object
	if d.row != nil {
		row = value.NewObject("case", d.row.Fields)
	}
	e, err := expr.CompileWith(source, append([]string{"usage"}, recordNames...), row)
	if err != nil {
		d.problems.Add(n.Pos, "%s: %v", what, err)
		return nil
	}
	d.checkUsage(n, e)
	return e
}
