// Package starview shows values to Starlark without copying them, and converts Starlark's results
// back. The cost of both depends on the parts that the program touched, not on the size of the value.
//
// An object is shown as a [Dict]. Starlark's own dict can be compared only with its own type, so a program
// that sees a view must hold no other dict: pass its syntax through [Rewrite], and give it the [Builtins].
package starview

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"

	"go.starlark.net/starlark"

	"github.com/proctor/proctor/value"
)

// Of returns a view of v, which no write to the view changes. A number written
// as an integer becomes an int, up to MaxDigits, and any other a float.
func Of(v any) starlark.Value {
	switch v := v.(type) {
	case bool:
		return starlark.Bool(v)
	case string:
		return starlark.String(v)
	case value.Number:
		return number(v)
	case []any:
		return starlark.NewList(views(v))
	case value.Object:
		return &Dict{base: v}
	}
	return starlark.None
}

func views(list []any) []starlark.Value {
	items := make([]starlark.Value, len(list))
	// The dicts are allocated together, since a list may hold thousands.
	var dicts []Dict
	for i, item := range list {
		o, ok := item.(value.Object)
		if !ok {
			items[i] = Of(item)
			continue
		}
		if dicts == nil {
			dicts = make([]Dict, len(list))
		}
		dicts[i].base = o
		items[i] = &dicts[i]
	}
	return items
}

// MaxDigits bounds the length of an int, since parsing one takes quadratic time.
const MaxDigits = 10_000

func number(n value.Number) starlark.Value {
	if i, err := n.Int64(); err == nil {
		return starlark.MakeInt64(i)
	}
	if len(n) <= MaxDigits {
		if i, ok := new(big.Int).SetString(string(n), 10); ok {
			return starlark.MakeBigInt(i)
		}
	}
	f, _ := strconv.ParseFloat(string(n), 64) // out of range gives an infinity, as in Python
	return starlark.Float(f)
}

// Value returns what v holds now, if JSON can hold it. What a view did not
// change is shared with its original, and numbers there keep their digits.
func Value(v starlark.Value) (any, error) {
	now, _, err := (&converter{large: map[starlark.Value]converted{}}).convert(v, nil, 0)
	return now, err
}

// MaxDepth bounds the nesting of a value, as it does that of a file.
const MaxDepth = 200

// maxParts bounds the work of a conversion. A small value can expand hugely if it refers to one list many times.
const maxParts = 5_000_000

var (
	// ErrTooDeep is the error for a value past MaxDepth.
	ErrTooDeep  = fmt.Errorf("the value holds itself, or is nested more than %d deep", MaxDepth)
	errTooLarge = fmt.Errorf("more than %d parts of the value were made or read", maxParts)
)

// A converter turns Starlark values back into ours, and counts the parts that it has read.
type converter struct {
	parts int
	// large has the big lists and dicts, so that none is read twice.
	large map[starlark.Value]converted
}

type converted struct {
	now   any
	parts int
}

// A NotJSON is a part of a value that JSON cannot hold.
type NotJSON struct {
	// Path leads to it, as in ["orders"][2].
	Path, What string
}

func (m *NotJSON) Error() string { return "JSON cannot hold " + m.What }

func withKey(err error, key starlark.Value) error {
	if notJSON, ok := errors.AsType[*NotJSON](err); ok {
		notJSON.Path = "[" + key.String() + "]" + notJSON.Path
	}
	return err
}

// convert turns v into a value. was is the value that stood in its place before. If v is
// unchanged, convert returns was itself, so that the two states share it.
func (c *converter) convert(v starlark.Value, was any, depth int) (now any, same bool, err error) {
	if depth > MaxDepth {
		return nil, false, ErrTooDeep
	}
	c.parts++
	if c.parts > maxParts {
		return nil, false, errTooLarge
	}
	switch v := v.(type) {
	case *Dict:
		if o, ok := was.(value.Object); ok && o == v.base && v.held == nil && v.added == nil {
			return was, true, nil
		}
	case *starlark.List:
	default:
		return c.convertByType(v, was, depth)
	}
	if known, ok := c.large[v]; ok {
		c.parts += known.parts
		if c.parts > maxParts {
			return nil, false, errTooLarge
		}
		return known.now, false, nil
	}
	before := c.parts
	now, same, err = c.convertByType(v, was, depth)
	if c.parts-before > 1000 {
		c.large[v] = converted{now, c.parts - before}
	}
	return now, same, err
}

func (c *converter) convertByType(v starlark.Value, was any, depth int) (now any, same bool, err error) {
	switch v := v.(type) {
	case starlark.NoneType:
	case starlark.Bool:
		now = bool(v)
	case starlark.String:
		now = string(v)
	case starlark.Int:
		digits := v.String()
		// Each copy of a long integer gets digits of its own, so it counts as many parts.
		c.parts += len(digits) / 32
		now = value.Number(digits)
	case written:
		now = v.digits
	case starlark.Float:
		if n, ok := was.(value.Number); ok && number(n) == v {
			return was, true, nil
		}
		if math.IsInf(float64(v), 0) || math.IsNaN(float64(v)) {
			return nil, false, &NotJSON{What: "the number " + v.String()}
		}
		now = floatNumber(float64(v))
	case *Dict:
		now, err = c.dict(v, depth)
	case starlark.Iterable:
		return c.list(v, was, depth)
	default:
		err = &NotJSON{What: "a " + v.Type()}
	}
	return now, now == was, err
}

func (c *converter) list(items starlark.Iterable, was any, depth int) (any, bool, error) {
	if starlark.Len(items) > maxParts {
		return nil, false, errTooLarge
	}
	old, same := was.([]any)
	list := make([]any, 0, max(starlark.Len(items), 0))
	for element := range starlark.Elements(items) {
		var before any
		if len(list) < len(old) {
			before = old[len(list)]
		}
		item, kept, err := c.convert(element, before, depth+1)
		if err != nil {
			return nil, false, withKey(err, starlark.MakeInt(len(list)))
		}
		list, same = append(list, item), same && kept
	}
	if same && len(list) == len(old) {
		return was, true, nil
	}
	return list, false, nil
}

func (c *converter) dict(d *Dict, depth int) (value.Object, error) {
	o := d.base
	for key, v := range d.held {
		var err error
		if o, err = c.field(o, key, v, depth+1); err != nil {
			return o, withKey(err, starlark.String(key))
		}
	}
	if d.added == nil {
		return o, nil
	}
	var added value.Builder
	for k, v := range d.added.Entries() {
		key, ok := k.(starlark.String)
		if !ok {
			return o, &NotJSON{What: "the key " + k.String() + ", which is not a string"}
		}
		now, _, err := c.convert(v, nil, depth+1)
		if err != nil {
			return o, withKey(err, key)
		}
		added.Add(string(key), now)
	}
	if o.Len() == 0 {
		return added.Object(), nil
	}
	return value.Merge(o, added.Object()), nil
}

// field returns o with key set to what v holds now.
func (c *converter) field(o value.Object, key string, v starlark.Value, depth int) (value.Object, error) {
	end, ok := v.(*listEnd)
	if !ok {
		now, same, err := c.convert(v, o.Get(key), depth)
		if same || err != nil {
			return o, err
		}
		return o.With(key, now), nil
	}
	for i, item := range end.appended {
		now, _, err := c.convert(item, nil, depth+1)
		if err != nil {
			return o, withKey(err, starlark.MakeInt(len(end.base)+i))
		}
		o = o.Append(key, now)
	}
	return o, nil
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
