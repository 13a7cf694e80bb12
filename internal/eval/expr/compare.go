package expr

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/starview"
)

// To Starlark, 5 and "5" simply differ, and so do the two ways to write an accented
// letter. Both would make a comparison false whatever the agent did. So each side of
// ==, != and `in` passes through a function that normalizes its text, and that notes
// when the two sides differ in type alone.

const (
	leftName  = "<left>"
	rightName = "<right>"
)

// comparisons records what the comparisons saw during one evaluation of an expression.
type comparisons struct {
	// lefts are the left sides whose right sides are still being worked out.
	lefts []starlark.Value
	// mismatch describes the first comparison of two values that differ in type alone.
	mismatch string
	// sites records the types seen by each comparison whose sides should agree in type. The key is its position.
	sites map[int64]*site
	// lenient makes values that differ only in type count as equal, to find out whether the result depends on that.
	lenient bool
	// keys, unless it is nil, collects the texts that were looked for in a dict.
	keys map[string]bool
}

// A site is one comparison in the source, which a loop may evaluate many times.
type site struct {
	agreed bool
	// clash names the first two types that did not agree.
	clash string
}

func isComparison(e *syntax.BinaryExpr) bool {
	return e.Op == syntax.EQL || e.Op == syntax.NEQ || e.Op == syntax.IN || e.Op == syntax.NOT_IN
}

func watchComparisons(tree syntax.Expr) {
	syntax.Walk(tree, func(n syntax.Node) bool {
		if e, ok := n.(*syntax.BinaryExpr); ok && isComparison(e) {
			// The arguments and results of calls may be of several types, so these comparisons get 0,
			// which turns off the check of types.
			number := int64(0)
			if words := slices.Concat(namesIn(e), textsIn(e)); !slices.Contains(words, "args") && !slices.Contains(words, "result") {
				number = int64(e.OpPos.Line)<<32 | int64(e.OpPos.Col)
			}
			member := &syntax.Literal{Token: syntax.STRING, Value: e.Op.String()}
			e.X = &syntax.CallExpr{Fn: &syntax.Ident{Name: leftName}, Args: []syntax.Expr{e.X}}
			e.Y = &syntax.CallExpr{Fn: &syntax.Ident{Name: rightName}, Args: []syntax.Expr{e.Y, &syntax.Literal{Token: syntax.INT, Value: number}, member}}
		}
		return true
	})
}

func normal(v starlark.Value) starlark.Value {
	if text, ok := v.(starlark.String); ok {
		return starlark.String(match.Normal(string(text)))
	}
	return v
}

var leftBuiltin = starlark.NewBuiltin(leftName, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	c := thread.Local(leftName).(*comparisons)
	c.lefts = append(c.lefts, args[0])
	return normal(args[0]), nil
})

var rightBuiltin = starlark.NewBuiltin(rightName, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	c := thread.Local(leftName).(*comparisons)
	left, right := c.lefts[len(c.lefts)-1], args[0]
	c.lefts = c.lefts[:len(c.lefts)-1]
	among := strings.HasSuffix(string(args[2].(starlark.String)), "in")
	number, _ := args[1].(starlark.Int).Int64()
	if number != 0 {
		c.noteTypes(number, left, right, among)
	}
	if (!among || isScalar(left) && isScalar(right)) && c.alike(left, right, number == 0) {
		return left, nil
	} else if _, isList := left.(*starlark.List); !isScalar(left) && (!isList || !among) || isScalar(right) {
		return normal(right), nil
	}
	var items []starlark.Value
	if dict, ok := right.(*starview.Dict); ok {
		if key, isText := left.(starlark.String); isText && c.keys != nil {
			c.keys[string(key)] = true
		}
		// Keys are always text, so a number is never among them.
		if _, found, _ := dict.Get(starlark.String(left.String())); found {
			items = append(items, starlark.String(left.String()))
		}
	} else if list, ok := right.(starlark.Indexable); ok {
		for i := range list.Len() {
			items = append(items, list.Index(i))
		}
	}
	if slices.ContainsFunc(items, func(item starlark.Value) bool { return c.alike(left, item, number == 0) }) {
		return starlark.Tuple{left}, nil
	}
	return right, nil
})

var kind = strings.NewReplacer("builtin_function_or_method", "function", "float", "number", "int", "number").Replace

// noteTypes notes whether left is of the type of right, or, for `in`, of one of its items.
func (c *comparisons) noteTypes(number int64, left, right starlark.Value, among bool) {
	others := slices.Values([]starlark.Value{right})
	if items, ok := right.(starlark.Iterable); among && ok {
		others = starlark.Elements(items)
	}
	if c.sites == nil {
		c.sites = map[int64]*site{}
	}
	if c.sites[number] == nil {
		c.sites[number] = &site{}
	}
	s := c.sites[number]
	for other := range others {
		if s.agreed = s.agreed || kind(left.Type()) == kind(other.Type()) || areAlike(left, other); s.agreed {
			return
		} else if s.clash == "" && left != starlark.None && other != starlark.None {
			s.clash = "compares a " + kind(left.Type()) + " with a " + kind(other.Type()) + ", and the two are never equal"
		}
	}
}

// neverEqual describes the first site at which the types never agreed, or gives "".
func (c *comparisons) neverEqual() string {
	for _, number := range slices.Sorted(maps.Keys(c.sites)) {
		if s := c.sites[number]; !s.agreed && s.clash != "" {
			return s.clash
		}
	}
	return ""
}

func isScalar(v starlark.Value) bool {
	switch v.(type) {
	case starlark.String, starlark.Int, starlark.Float, starlark.Bool:
		return true
	}
	return false
}

func areAlike(x, y starlark.Value) bool {
	if !isScalar(x) || !isScalar(y) || x.Type() == y.Type() {
		return false
	}
	a, _ := starview.Value(x) // what JSON cannot hold is like nothing else
	b, _ := starview.Value(y)
	return match.Alike(a, b)
}

// hasItem reports whether list is a list, and has the scalar item.
func hasItem(list, item starlark.Value) bool {
	items, ok := list.(*starlark.List)
	return ok && isScalar(item) && slices.ContainsFunc(slices.Collect(items.Elements()), func(other starlark.Value) bool {
		equal, _ := starlark.Equal(normal(item), normal(other)) // a scalar compares with anything
		return equal
	})
}

// alike notes two values that differ in type alone, and reports whether they are to count as equal.
// Where types are not checked, a list and one of its items count too.
func (c *comparisons) alike(x, y starlark.Value, unchecked bool) bool {
	switch {
	case areAlike(x, y):
		c.mismatch = cmp.Or(c.mismatch, fmt.Sprintf("compares a %s with a %s that differs from it in type alone", kind(x.Type()), kind(y.Type())))
	case unchecked && (hasItem(x, y) || hasItem(y, x)):
		c.mismatch = cmp.Or(c.mismatch, "compares a list with one of its own items, and the two are never equal")
	default:
		return false
	}
	return c.lenient
}
