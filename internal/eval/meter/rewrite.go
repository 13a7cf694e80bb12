package meter

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/starview"
)

// Name is the name of [Builtin] in a program, and the key of the Meter in a thread. It is
// not a valid identifier, so it cannot clash with a program's own names.
const Name = "<meter>"

// These functions and methods make nothing large, and are called so often that
// it pays to leave them alone. What append makes is counted with the steps.
var (
	lightFunctions = []string{"len", "type", "bool", "refuse", "all", "any"}
	lightMethods   = []string{"get", "append", "pop", "setdefault", "startswith", "endswith"}
)

// Rewrite meters each operator, call and slice below root that can make a large value.
func Rewrite(root syntax.Node) {
	for _, n := range starview.Nodes(root) {
		starview.EachExpr(n, func(e *syntax.Expr) {
			if _, ok := (*e).(*syntax.SliceExpr); ok {
				weighCopy(e)
			}
		})
		switch n := n.(type) {
		case *syntax.BinaryExpr:
			if grows(n) {
				wrap(&n.X)
			}
		case *syntax.AssignStmt:
			switch n.Op {
			case syntax.PLUS_EQ, syntax.STAR_EQ:
				wrap(&n.RHS)
			case syntax.PERCENT_EQ:
				// Formatting takes any value for its operand, so a wrapper would itself be printed.
				weighCopy(&n.RHS)
			}
		case *syntax.CallExpr:
			if !isLight(n.Fn) {
				wrap(&n.Fn)
			}
			for _, arg := range n.Args {
				if spread, ok := arg.(*syntax.UnaryExpr); ok && spread.Op == syntax.STAR {
					weighCopy(&spread.X)
				}
			}
		}
	}
}

func grows(n *syntax.BinaryExpr) bool {
	switch n.Op {
	case syntax.STAR, syntax.PERCENT, syntax.LTLT, syntax.PIPE:
		return true
	case syntax.PLUS:
		number, ok := n.Y.(*syntax.Literal)
		return !ok || number.Token != syntax.INT && number.Token != syntax.FLOAT
	}
	return false
}

func isLight(fn syntax.Expr) bool {
	switch fn := fn.(type) {
	case *syntax.Ident:
		// A name that begins with "<" was put there by another rewrite.
		return slices.Contains(lightFunctions, fn.Name) || strings.HasPrefix(fn.Name, "<")
	case *syntax.DotExpr:
		return slices.Contains(lightMethods, fn.Name.Name)
	}
	return false
}

// wrap makes a metered value of an operand or a function.
func wrap(e *syntax.Expr) { *e = starview.Call(Name, *e) }

// weighCopy counts a value and leaves it as it is. The second argument only tells the two uses apart.
func weighCopy(e *syntax.Expr) {
	*e = starview.Call(Name, *e, &syntax.Literal{Token: syntax.INT, TokenPos: syntax.Start(*e), Value: int64(0)})
}

// Builtin must be predeclared as [Name] for a program that went through [Rewrite].
var Builtin = starlark.NewBuiltin(Name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	// The steps that the rewrite added do not count against the program's limit.
	thread.Steps -= uint64(len(args) + 1)
	if _, own := args[0].(*starlark.Function); own {
		return args[0], nil
	}
	m := thread.Local(Name).(*Meter)
	if len(args) == 1 {
		return metered{args[0], m}, nil
	}
	if err := m.fits(lazyItems(args[0]) * itemSize); err != nil {
		return nil, err
	}
	return args[0], m.copied(size(args[0]))
})
