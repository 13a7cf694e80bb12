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
	for _, call := range starview.NodesOf[*syntax.CallExpr](tree) {
		methods[call.Fn] = true
	}
	for _, dot := range starview.NodesOf[*syntax.DotExpr](tree) {
		if !methods[dot] {
			dot.X = starview.Call(fieldsName, dot.X)
		}
	}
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
