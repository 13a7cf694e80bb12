package expr

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"

	"go.starlark.net/starlark"

	"github.com/proctor/proctor/value"
)

// ToStarlark copies a value into Starlark's own types. A number written as an
// integer becomes an int of any size, and any other a float.
func ToStarlark(v any) starlark.Value {
	switch v := v.(type) {
	case bool:
		return starlark.Bool(v)
	case string:
		return starlark.String(v)
	case value.Number:
		if i, err := v.Int64(); err == nil {
			return starlark.MakeInt64(i)
		}
		if i, ok := new(big.Int).SetString(string(v), 10); ok {
			return starlark.MakeBigInt(i)
		}
		f, _ := strconv.ParseFloat(string(v), 64) // out of range gives an infinity, as in Python
		return starlark.Float(f)
	case []any:
		items := make([]starlark.Value, len(v))
		for i, item := range v {
			items[i] = ToStarlark(item)
		}
		return starlark.NewList(items)
	case value.Object:
		dict := starlark.NewDict(v.Len())
		for key, item := range v.All() {
			_ = dict.SetKey(starlark.String(key), ToStarlark(item)) // a new dict takes any string
		}
		return dict
	}
	return starlark.None
}

// FromStarlark copies a Starlark value that JSON can hold.
func FromStarlark(v starlark.Value) (any, error) { return fromStarlark(v, 0) }

func fromStarlark(v starlark.Value, depth int) (any, error) {
	if depth > 1000 {
		return nil, errors.New("the value holds itself, or is nested more than 1000 deep")
	}
	switch v := v.(type) {
	case starlark.NoneType:
		return nil, nil
	case starlark.Bool:
		return bool(v), nil
	case starlark.String:
		return string(v), nil
	case starlark.Int:
		return value.Number(v.String()), nil
	case starlark.Float:
		if math.IsInf(float64(v), 0) || math.IsNaN(float64(v)) {
			return nil, fmt.Errorf("JSON cannot hold the number %s", v)
		}
		return floatNumber(float64(v)), nil
	case starlark.IterableMapping:
		var b value.Builder
		for _, pair := range v.Items() {
			key, ok := starlark.AsString(pair[0])
			if !ok {
				return nil, fmt.Errorf("JSON cannot hold the key %s, which is not a string", pair[0])
			}
			item, err := fromStarlark(pair[1], depth+1)
			if err != nil {
				return nil, err
			}
			b.Add(key, item)
		}
		return b.Object(), nil
	case starlark.Iterable:
		list := []any{}
		for element := range starlark.Elements(v) {
			item, err := fromStarlark(element, depth+1)
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		return list, nil
	}
	return nil, fmt.Errorf("JSON cannot hold a %s", v.Type())
}

// floatNumber keeps the ".0" of a whole float, so that it reads back as a float.
func floatNumber(f float64) value.Number {
	if f == math.Trunc(f) && math.Abs(f) < 1e16 {
		return value.Number(strconv.FormatFloat(f, 'f', 1, 64))
	}
	if size := math.Abs(f); size >= 1e-4 && size < 1e16 {
		return value.Number(strconv.FormatFloat(f, 'f', -1, 64))
	}
	return value.Number(strconv.FormatFloat(f, 'e', -1, 64))
}
