package expr

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/starview"
)

// ErrEmptyList is the cause of an expression's error if it indexed an empty list.
var ErrEmptyList = errors.New("empty list")

// watchIndexes rewrites each x[i], since Starlark's own errors have no type to tell them by.
func watchIndexes(tree syntax.Expr) {
	for _, e := range starview.NodesOf[*syntax.IndexExpr](tree) {
		e.X = starview.Call(indexedName, e.X)
	}
}

var indexedBuiltin = starlark.NewBuiltin(indexedName, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	if list, ok := args[0].(*starlark.List); ok && list.Len() == 0 {
		return emptyList{list}, nil
	}
	return args[0], nil
})

// An emptyList is a [starlark.Mapping] only so that it can choose the error of an index.
type emptyList struct{ starlark.Value }

func (emptyList) Get(index starlark.Value) (starlark.Value, bool, error) {
	if _, err := starlark.AsInt32(index); err != nil {
		return nil, false, fmt.Errorf("list index: %w", err)
	}
	return nil, false, fmt.Errorf("index %s out of range: %w", index, ErrEmptyList)
}
