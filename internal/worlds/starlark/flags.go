package starlark

import (
	"fmt"
	"strconv"
	"strings"

	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/starview"
	"github.com/proctor/proctor/internal/eval/tree"
	"github.com/proctor/proctor/value"
)

// In a YAML seed, `vip: no` is text, and Starlark takes any text for true. But `country: no`
// is rightly text. So such a value is refused only if the world's code uses its field as a bool.

// flagsIn returns the fields that a file uses as bools, directly or through a variable.
func flagsIn(file *syntax.File) map[string]bool {
	flags, variables := map[string]bool{}, map[string]bool{}
	var test func(e syntax.Expr)
	test = func(e syntax.Expr) {
		switch e := e.(type) {
		case *syntax.Ident:
			variables[e.Name] = true
		case *syntax.ParenExpr:
			test(e.X)
		case *syntax.Comprehension:
			test(e.Body)
		case *syntax.BinaryExpr:
			if e.Op == syntax.AND || e.Op == syntax.OR {
				test(e.X)
				test(e.Y)
			}
		case *syntax.IndexExpr:
			flags[literalText(e.Y)] = true
		case *syntax.CallExpr:
			if method, ok := e.Fn.(*syntax.DotExpr); ok && method.Name.Name == "get" && len(e.Args) > 0 {
				flags[literalText(e.Args[0])] = true
			}
		}
	}
	nodes := starview.Nodes(file)
	for _, n := range nodes {
		test(conditionOf(n))
	}
	for _, n := range nodes {
		if assign, ok := n.(*syntax.AssignStmt); ok && variables[identName(assign.LHS)] {
			test(assign.RHS)
		}
	}
	return flags
}

// conditionOf returns the expression that a node takes for a bool, or nil.
func conditionOf(n syntax.Node) syntax.Expr {
	switch n := n.(type) {
	case *syntax.IfStmt:
		return n.Cond
	case *syntax.WhileStmt:
		return n.Cond
	case *syntax.IfClause:
		return n.Cond
	case *syntax.CondExpr:
		return n.Cond
	case *syntax.UnaryExpr:
		if n.Op == syntax.NOT {
			return n.X
		}
	case *syntax.BinaryExpr:
		if name := identName(n.Y); (n.Op == syntax.EQL || n.Op == syntax.NEQ) && (name == "True" || name == "False") {
			return n.X
		}
	case *syntax.CallExpr:
		if name := identName(n.Fn); len(n.Args) == 1 && (name == "bool" || name == "any" || name == "all") {
			return n.Args[0]
		}
	}
	return nil
}

func identName(e syntax.Expr) string {
	if name, ok := e.(*syntax.Ident); ok {
		return name.Name
	}
	return ""
}

func literalText(e syntax.Expr) (text string) {
	if literal, ok := e.(*syntax.Literal); ok {
		text, _ = literal.Value.(string)
	}
	return text
}

// textAsFlag finds a yes, no, on or off in a field that the code uses as a bool. It allows a word
// that appears in the source, since the code then presumably compares it as text.
func (v *vocabulary) textAsFlag(data value.Object) *seedMistake {
	for path, leaf := range tree.Leaves(data) {
		text, _ := leaf.(string)
		if field := path[len(path)-1]; v.flags[field] && yesOrNo.MatchString(text) && !v.words[text] && !v.words[strings.ToLower(text)] {
			return &seedMistake{path, fmt.Sprintf("%s is the text %s, but the world's code uses it as a bool; write true or false, or have the code compare it with %[2]s", field, strconv.Quote(text))}
		}
	}
	return nil
}
