package expr

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/starview"
	"github.com/proctor/proctor/internal/sys/suggest"
)

// dotsToFields lets x.name read x["name"] by wrapping each such x in a call.
// A method call is left alone, so order.items is a field and order.items() is
// still the dict's method.
func dotsToFields(tree syntax.Expr) {
	methods := map[syntax.Expr]bool{}
	syntax.Walk(tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CallExpr:
			methods[n.Fn] = true
		case *syntax.DotExpr:
			if !methods[n] {
				n.X = &syntax.CallExpr{Fn: &syntax.Ident{Name: fieldsName}, Args: []syntax.Expr{n.X}}
			}
		}
		return true
	})
}

var fieldsBuiltin = starlark.NewBuiltin(fieldsName, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	if dict, ok := args[0].(*starview.Dict); ok {
		return fields{dict}, nil
	}
	return args[0], nil
})

type fields struct{ *starview.Dict }

func (f fields) Attr(name string) (starlark.Value, error) {
	if v, found, err := f.Get(starlark.String(name)); found || err != nil {
		return v, err
	}
	var names []string
	for _, key := range f.Keys() {
		if name, ok := starlark.AsString(key); ok {
			names = append(names, name)
		}
	}
	return nil, fmt.Errorf("no field %q; %s", name, suggest.Hint(name, names))
}
