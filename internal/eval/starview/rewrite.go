package starview

import (
	"reflect"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// These are not valid identifiers, so they cannot clash with a program's own names.
const (
	adoptName   = "<dict>"
	inPlaceName = "<in place>"
	endsName    = "<list ends>"
)

// Builtins must be predeclared for a program that went through [Rewrite].
var Builtins = starlark.StringDict{
	"dict": starlark.NewBuiltin("dict", func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		made, err := starlark.Universe["dict"].(*starlark.Builtin).CallInternal(thread, args, kwargs)
		if err != nil {
			return nil, err
		}
		return adopt(made), nil
	}),
	adoptName:     wrapper(adoptName, adopt),
	endsName:      wrapper(endsName, withListEnds),
	AsWrittenName: wrapper(AsWrittenName, asWritten),
	PlainName:     wrapper(PlainName, plain),
	inPlaceName: wrapper(inPlaceName, func(v starlark.Value) starlark.Value {
		if d, ok := v.(*Dict); ok {
			return inPlace{d}
		}
		return v
	}),
}

// adopt wraps one of Starlark's own dicts in a Dict.
func adopt(made starlark.Value) starlark.Value { return &Dict{added: made.(*starlark.Dict)} }

// inPlace marks the right side of |=, which the interpreter hands on as a plain |.
type inPlace struct{ *Dict }

func wrapper(name string, wrap func(starlark.Value) starlark.Value) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		return wrap(args[0]), nil
	})
}

// Rewrite makes a [Dict] of each dict that a program's syntax creates: literals,
// comprehensions and **kwargs. It also lets the program append to a view's list
// without reading it.
func Rewrite(file *syntax.File) {
	nodes := Nodes(file)
	for _, n := range nodes {
		EachExpr(n, adoptExpr)
		switch n := n.(type) {
		case *syntax.AssignStmt:
			if n.Op == syntax.PIPE_EQ {
				n.RHS = Call(inPlaceName, n.RHS)
			}
		case *syntax.DefStmt:
			if name := keywords(n.Params); name != "" {
				adopted := &syntax.AssignStmt{OpPos: n.Def, Op: syntax.EQ, LHS: ident(name, n), RHS: Call(adoptName, ident(name, n))}
				n.Body = slices.Insert(n.Body, afterDoc(n.Body), syntax.Stmt(adopted))
			}
		case *syntax.LambdaExpr:
			if name := keywords(n.Params); name != "" {
				inner := &syntax.LambdaExpr{Lambda: n.Lambda, Params: []syntax.Expr{ident(name, n)}, Body: n.Body}
				n.Body = call(inner, Call(adoptName, ident(name, n)))
			}
		}
	}
	useListEnds(nodes)
}

// Nodes returns root and all that is below it, each node before its children. A
// rewrite that goes through them does not meet the nodes that it adds.
func Nodes(root syntax.Node) []syntax.Node { return NodesOf[syntax.Node](root) }

// NodesOf returns those of the [Nodes] that have the given type.
func NodesOf[T syntax.Node](root syntax.Node) (nodes []T) {
	syntax.Walk(root, func(n syntax.Node) bool {
		if wanted, ok := n.(T); ok {
			nodes = append(nodes, wanted)
		}
		return true
	})
	return nodes
}

// EachExpr lets visit replace each expression that n holds directly. It goes by
// reflection, since the syntax package has no way to replace a node, and some
// twenty kinds of node can hold an expression.
func EachExpr(n syntax.Node, visit func(*syntax.Expr)) {
	for _, field := range reflect.ValueOf(n).Elem().Fields() {
		if !field.CanSet() {
			continue
		}
		switch child := field.Addr().Interface().(type) {
		case *syntax.Expr:
			visit(child)
		case *[]syntax.Expr:
			for i := range *child {
				visit(&(*child)[i])
			}
		}
	}
}

func adoptExpr(e *syntax.Expr) {
	_, literal := (*e).(*syntax.DictExpr)
	if c, ok := (*e).(*syntax.Comprehension); literal || ok && c.Curly {
		*e = Call(adoptName, *e)
	}
}

// keywords returns the name of the **kwargs parameter, or "".
func keywords(params []syntax.Expr) string {
	for _, param := range params {
		if u, ok := param.(*syntax.UnaryExpr); ok && u.Op == syntax.STARSTAR {
			return u.X.(*syntax.Ident).Name
		}
	}
	return ""
}

func afterDoc(body []syntax.Stmt) int {
	if s, ok := body[0].(*syntax.ExprStmt); ok {
		if _, ok := s.X.(*syntax.Literal); ok {
			return 1
		}
	}
	return 0
}

func ident(name string, at syntax.Node) *syntax.Ident {
	return &syntax.Ident{NamePos: syntax.Start(at), Name: name}
}

// Call returns a call of the named builtin, at the position of its first argument.
func Call(name string, args ...syntax.Expr) syntax.Expr { return call(ident(name, args[0]), args...) }

func call(fn syntax.Expr, args ...syntax.Expr) syntax.Expr {
	at := syntax.Start(fn)
	return &syntax.CallExpr{Fn: fn, Lparen: at, Args: args, Rparen: at}
}
