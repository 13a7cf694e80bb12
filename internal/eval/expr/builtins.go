package expr

import (
	"fmt"
	"math"
	"math/big"
	"strconv"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/match"
)

// Builtins are the functions that Proctor adds to Starlark's own.
var Builtins = starlark.StringDict{
	"sum":     starlark.NewBuiltin("sum", sum),
	"round":   starlark.NewBuiltin("round", round),
	"matches": starlark.NewBuiltin("matches", matches),
}

func sum(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var items starlark.Iterable
	var total starlark.Value = starlark.MakeInt(0)
	err := starlark.UnpackArgs(b.Name(), args, kwargs, "iterable", &items, "start?", &total)
	if err != nil {
		return nil, err
	}
	for item := range starlark.Elements(items) {
		if total, err = starlark.Binary(syntax.PLUS, total, item); err != nil {
			return nil, err
		}
	}
	return total, nil
}

// round agrees with Python's: it rounds the exact value, and a tie to even.
func round(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var number starlark.Value
	digits := math.MinInt
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "number", &number, "ndigits??", &digits); err != nil {
		return nil, err
	}
	switch n := number.(type) {
	case starlark.Int:
		if digits == math.MinInt || digits >= 0 {
			return n, nil
		}
		return starlark.MakeBigInt(roundToTens(new(big.Rat).SetInt(n.BigInt()), -digits)), nil
	case starlark.Float:
		if digits == math.MinInt {
			return starlark.NumberToInt(starlark.Float(math.RoundToEven(float64(n))))
		}
		if exact := new(big.Rat).SetFloat64(float64(n)); exact != nil && digits < 0 {
			return starlark.MakeBigInt(roundToTens(exact, -digits)).Float(), nil
		}
		f, err := strconv.ParseFloat(strconv.FormatFloat(float64(n), 'f', min(digits, 400), 64), 64)
		return starlark.Float(f), err
	}
	return nil, fmt.Errorf("round: got %s, want a number", number.Type())
}

// roundToTens rounds x to a multiple of 10 to the power of zeros.
func roundToTens(x *big.Rat, zeros int) *big.Int {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(zeros, 400))), nil)
	divisor := new(big.Int).Mul(unit, x.Denom())
	floor, rest := new(big.Int).DivMod(x.Num(), divisor, new(big.Int))
	if side := rest.Lsh(rest, 1).Cmp(divisor); side > 0 || side == 0 && floor.Bit(0) == 1 {
		floor.Add(floor, big.NewInt(1))
	}
	return floor.Mul(floor, unit)
}

func matches(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var pattern, text string
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "pattern", &pattern, "text", &text); err != nil {
		return nil, err
	}
	re, err := match.Regexp(match.Normal(pattern))
	if err != nil {
		return nil, err
	}
	return starlark.Bool(re.MatchString(match.Normal(text))), nil
}
