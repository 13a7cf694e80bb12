package judge

import (
	"slices"

	"go.starlark.net/syntax"
)

// This file tells from a check's form whether more calls and replies can change its outcome.

// A trend is the only way in which a condition can change as a trial goes on.
type trend int

const (
	unknown trend = 0
	rising  trend = 1  // once true, it stays true
	falling trend = -1 // once false, it stays false
)

// final reports whether a check that has this outcome must keep it.
func final(source string, holds bool) bool {
	tree, err := (&syntax.FileOptions{Set: true}).ParseExpr("", "("+source+"\n)", 0)
	return err == nil && trendOf(tree) == map[bool]trend{true: rising, false: falling}[holds]
}

func trendOf(e syntax.Expr) trend {
	switch e := e.(type) {
	case *syntax.ParenExpr:
		return trendOf(e.X)
	case *syntax.UnaryExpr:
		if e.Op == syntax.NOT {
			return -trendOf(e.X)
		}
	case *syntax.BinaryExpr:
		return trendOfPair(e)
	}
	switch {
	case grows(e), grows(argument(e, "any")):
		return rising
	case grows(argument(e, "all")):
		return falling
	}
	return unknown
}

func trendOfPair(e *syntax.BinaryExpr) trend {
	counts := grows(argument(e.X, "len")) && fixed(e.Y)
	literal, _ := e.Y.(*syntax.Literal)
	zero := literal != nil && literal.Raw == "0"
	switch op := e.Op; {
	case op == syntax.AND || op == syntax.OR:
		if t := trendOf(e.X); t == trendOf(e.Y) {
			return t
		}
	case counts && (op == syntax.GT || op == syntax.GE), op == syntax.IN && fixed(e.X) && grows(e.Y):
		return rising
	case counts && (op == syntax.LT || op == syntax.LE || op == syntax.EQL && zero), op == syntax.NOT_IN && fixed(e.X) && grows(e.Y):
		return falling
	}
	return unknown
}

// argument returns the one argument of a call to the named function, or nil.
func argument(e syntax.Expr, function string) syntax.Expr {
	if call, ok := e.(*syntax.CallExpr); ok && len(call.Args) == 1 && isName(call.Fn, function) {
		return call.Args[0]
	}
	return nil
}

// grows reports whether e is a list that can gain items, but neither lose nor change one.
func grows(e syntax.Expr) bool {
	list, ok := e.(*syntax.Comprehension)
	if !ok {
		return isName(e, "calls", "replies")
	}
	return !list.Curly && grows(list.Clauses[0].(*syntax.ForClause).X) && fixed(list.Body) &&
		!slices.ContainsFunc(list.Clauses[1:], func(clause syntax.Node) bool { return !fixed(clause) })
}

// fixed reports whether a part of a check reads nothing that may yet change.
func fixed(part syntax.Node) bool {
	is := true
	syntax.Walk(part, func(n syntax.Node) bool {
		is = is && !isName(n, "state", "diff", "calls", "replies", "acts")
		return is
	})
	return is
}

func isName(n syntax.Node, names ...string) bool {
	ident, ok := n.(*syntax.Ident)
	return ok && slices.Contains(names, ident.Name)
}
