package expr

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/starview"
)

// The interpreter counts steps but not memory, and "x" * 1000000000 is one step.
// This file weighs what such a step would make, before it is taken.

const (
	// maxMade bounds the bytes that one evaluation makes, with itemSize for an item of a list.
	maxMade  = 256 << 20
	itemSize = 16
	maxBits  = starview.MaxDigits * 10 / 3
)

var errTooMuch = fmt.Errorf("the expression would make more than %d MiB of text and lists", maxMade>>20)

// A meter holds what an evaluation has made so far. It is a float, since a
// product of two lengths may overflow an int.
type meter struct{ made float64 }

const meterName = "<meter>"

func (m *meter) charge(size float64) error {
	m.made += max(size, 0)
	if m.made > maxMade {
		return errTooMuch
	}
	return nil
}

var meteredCalls = []string{"range", "join", "replace", "str", "repr", "format", "fail", "print"}

// meterSteps wraps the left side of each +, * and %, and each function that may
// make much of little.
func meterSteps(tree syntax.Expr) {
	wrap := func(x *syntax.Expr) {
		*x = &syntax.CallExpr{Fn: &syntax.Ident{Name: meterName}, Args: []syntax.Expr{*x}}
	}
	syntax.Walk(tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.BinaryExpr:
			if n.Op == syntax.PLUS || n.Op == syntax.STAR || n.Op == syntax.PERCENT {
				wrap(&n.X)
			}
		case *syntax.CallExpr:
			name, _ := n.Fn.(*syntax.Ident)
			if method, ok := n.Fn.(*syntax.DotExpr); ok {
				name = method.Name
			}
			if name != nil && slices.Contains(meteredCalls, name.Name) {
				wrap(&n.Fn)
			}
		}
		return true
	})
}

var meterBuiltin = starlark.NewBuiltin(meterName, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	return metered{args[0], thread.Local(meterName).(*meter)}, nil
})

// A metered value lasts only until its operator or call is applied.
type metered struct {
	starlark.Value
	*meter
}

func (m metered) Binary(op syntax.Token, y starlark.Value, _ starlark.Side) (starlark.Value, error) {
	x := m.Value
	var err error
	switch op {
	case syntax.PLUS:
		err = m.charge(length(x) + length(y))
	case syntax.STAR:
		err = m.charge(length(x)*count(y) + count(x)*length(y))
		if bits(x)+bits(y) > maxBits {
			err = fmt.Errorf("the product would have more than %d digits", starview.MaxDigits)
		}
	default:
		err = printable(y)
	}
	if err != nil {
		return nil, err
	}
	return starlark.Binary(op, x, y)
}

func (m metered) Name() string { return meterName }

func (m metered) CallInternal(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	b, builtin := m.Value.(*starlark.Builtin)
	if builtin {
		if err := m.weighCall(b, args); err != nil {
			return nil, err
		}
	}
	result, err := starlark.Call(thread, m.Value, args, kwargs)
	if err == nil && builtin && b.Name() == "range" {
		// It is free until something runs through it, which list() does in one step.
		err = m.charge(float64(starlark.Len(result)) * itemSize)
	}
	return result, err
}

func (m *meter) weighCall(b *starlark.Builtin, args starlark.Tuple) error {
	own, _ := starlark.AsString(b.Receiver())
	switch {
	case b.Name() == "replace" && len(args) > 1:
		old, _ := starlark.AsString(args[0])
		return m.charge(float64(strings.Count(own, old)) * length(args[1]))
	case b.Name() == "join" && len(args) > 0:
		size := 0.0
		if items, ok := args[0].(starlark.Iterable); ok {
			for item := range starlark.Elements(items) {
				size += float64(len(own)) + length(item)
			}
		}
		return m.charge(size)
	}
	return printable(args)
}

// printable refuses a value that is small only because it holds one part many times.
func printable(v starlark.Value) error { return new(meter).walk(v, 0) }

func (m *meter) walk(v starlark.Value, depth int) error {
	if depth > starview.MaxDepth {
		return starview.ErrTooDeep
	}
	if err := m.charge(itemSize + length(v)); err != nil {
		return err
	}
	var parts starlark.Iterable
	switch v := v.(type) {
	case *starlark.List:
		parts = v
	case starlark.Tuple:
		parts = v
	case starlark.IterableMapping:
		var pairs starlark.Tuple
		for _, pair := range v.Items() {
			pairs = append(pairs, pair...)
		}
		parts = pairs
	default:
		return nil
	}
	for part := range starlark.Elements(parts) {
		if err := m.walk(part, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// length is the size of text or of a list's own items, and 0 for anything else.
func length(v starlark.Value) float64 {
	switch v.(type) {
	case starlark.String, starlark.Bytes:
		return float64(starlark.Len(v))
	case *starlark.List, starlark.Tuple:
		return float64(starlark.Len(v)) * itemSize
	}
	return 0
}

func count(v starlark.Value) float64 {
	if i, ok := v.(starlark.Int); ok && i.Sign() > 0 {
		return min(float64(i.Float()), maxMade+1)
	}
	return 0
}

func bits(v starlark.Value) int {
	if i, ok := v.(starlark.Int); ok {
		if _, small := i.Int64(); !small {
			return i.BigInt().BitLen()
		}
	}
	return 0
}
