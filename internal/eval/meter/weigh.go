package meter

import (
	"fmt"
	"math"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/starview"
)

// These are rough sizes in bytes: of an item of a list, of an entry of a dict or
// a set, and of what one step of a program makes at most on average.
const (
	itemSize  = 16
	entrySize = 96
	stepSize  = 64
)

// maxBits bounds an integer, since the time that its arithmetic takes grows faster than its size.
const maxBits = starview.MaxDigits * 10 / 3

var errLongProduct = fmt.Errorf("the product would have more than %d digits", starview.MaxDigits)

// A metered wraps an operand or a function, so that its operation is checked against the Meter before it runs.
type metered struct {
	starlark.Value
	meter *Meter
}

// Binary applies an operator. The metered value is its left operand, or the right side of an assignment such as +=.
func (m metered) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	x, y := m.Value, other
	if side == starlark.Right {
		x, y = y, x
		if _, isIterable := y.(starlark.Iterable); op == syntax.PLUS && x.Type() == "list" && isIterable {
			// Starlark's += extends a list in place.
			extend, _ := x.(starlark.HasAttrs).Attr("extend")
			_, err := metered{extend, m.meter}.CallInternal(nil, starlark.Tuple{y}, nil)
			return x, err
		}
	}
	if err := m.meter.weighOperator(op, x, y); err != nil {
		return nil, err
	}
	result, err := starlark.Binary(op, x, y)
	if err == nil && (op == syntax.PERCENT || op == syntax.PIPE) {
		err = m.meter.copied(size(result))
	}
	return result, err
}

func (m *Meter) weighOperator(op syntax.Token, x, y starlark.Value) error {
	switch op {
	case syntax.PLUS:
		return m.reserve(size(x) + size(y))
	case syntax.STAR, syntax.LTLT:
		if bits(x)+bits(y) > maxBits {
			return errLongProduct
		}
		if x.Type() == "int" && y.Type() == "int" {
			return m.reserve(size(x) + size(y))
		}
		return m.reserve(size(x)*count(y) + count(x)*size(y))
	case syntax.PERCENT:
		if format, ok := x.(starlark.String); ok {
			// Only a value that is named, as in %(name)s, can be printed more than once.
			return m.printable(y, float64(max(strings.Count(string(format), "%("), 1)))
		}
	}
	return nil
}

func (m metered) Name() string { return Name }

func (m metered) CallInternal(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	b, ok := m.Value.(*starlark.Builtin)
	if !ok {
		return starlark.Call(thread, m.Value, args, kwargs)
	}
	if err := m.meter.weighCall(b, args, kwargs); err != nil {
		return nil, err
	}
	result, err := b.CallInternal(thread, args, kwargs)
	switch {
	case err != nil:
		return nil, err
	case b.Name() == "range" && m.meter.heap == nil:
		// Nothing else counts what a comprehension in an expression makes of a range.
		return result, m.meter.reserve(lazyItems(result) * itemSize)
	}
	return result, m.meter.copied(size(result))
}

// itemSizes has the functions that make something for each item of their arguments.
var itemSizes = map[string]float64{
	"list": itemSize, "tuple": itemSize, "sorted": 2 * itemSize, "reversed": itemSize, "extend": itemSize, "bytes": 1,
	"enumerate": entrySize, "zip": entrySize / 2, "dict": entrySize, "set": entrySize, "update": entrySize,
	"union": entrySize, "symmetric_difference": entrySize,
}

// weighCall weighs the functions whose result can be many times as large as their arguments.
func (m *Meter) weighCall(b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) error {
	own, _ := starlark.AsString(b.Receiver())
	first := ""
	if len(args) > 0 {
		first, _ = starlark.AsString(args[0])
	}
	switch b.Name() {
	case "replace":
		if len(args) < 2 {
			return nil
		}
		return m.reserve(min(float64(strings.Count(own, first)), countLimit(args, 2)) * size(args[1]))
	case "join":
		return m.reserve(joinedSize(own, args))
	case "sum":
		return m.fits(joinedSize("", args))
	case "split", "rsplit":
		pieces := len(own) / 4
		if first != "" {
			pieces = strings.Count(own, first)
		}
		return m.fits(min(float64(pieces), countLimit(args, 1)) * 3 * itemSize)
	case "splitlines":
		return m.fits(float64(strings.Count(own, "\n")) * 3 * itemSize)
	case "decode":
		return m.fits(float64(len(first)) + float64(strings.Count(first, ","))*entrySize)
	case "json.indent", "json.encode_indent":
		if err := m.printable(allArguments(args, kwargs), 1); err != nil {
			return err
		}
		if b.Name() == "json.encode_indent" {
			// If the value cannot be encoded, the call itself will say so.
			compact, _ := starjson.Module.Members["encode"].(*starlark.Builtin).CallInternal(nil, args, nil)
			first, _ = starlark.AsString(compact)
		}
		return m.fits(indentation(first, kwargs) * overhead)
	case "str", "repr", "fail", "print", "json.encode", "format":
		if len(args) == 1 && first != "" && b.Name() == "str" {
			return nil
		}
		return m.printable(allArguments(args, kwargs), repeats(own, len(args)+len(kwargs)))
	}
	if each, ok := itemSizes[b.Name()]; ok {
		return m.fits(items(b.Name(), args) * each)
	}
	return nil
}

// indentation is the number of bytes that indenting adds to a JSON text. Each line gets
// the prefix once, and the indent once for each level of its depth.
func indentation(text string, kwargs []starlark.Tuple) (total float64) {
	width := map[starlark.Value]float64{starlark.String("indent"): 1}
	for _, pair := range kwargs {
		width[pair[0]] = size(pair[1])
	}
	prefix, indent := width[starlark.String("prefix")], width[starlark.String("indent")]
	tokens := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		if _, err := tokens.ReadToken(); err != nil {
			return total
		}
		// A key shares the line of its value.
		if kind, n := tokens.StackIndex(tokens.StackDepth()); kind != '{' || n%2 == 0 {
			total += prefix + indent*float64(tokens.StackDepth())
		}
	}
}

// countLimit returns the optional argument that limits how often something is done.
func countLimit(args starlark.Tuple, index int) float64 {
	if index < len(args) {
		if n, ok := args[index].(starlark.Int); ok && n.Sign() >= 0 {
			return count(n)
		}
	}
	return math.Inf(1)
}

func joinedSize(separator string, args starlark.Tuple) (total float64) {
	for _, arg := range args {
		if list, ok := arg.(starlark.Iterable); ok && arg.Type() != "range" {
			for item := range starlark.Elements(list) {
				total += float64(len(separator)) + size(item)
			}
		}
	}
	return total
}

// repeats is how often a format, such as "{0}{0}", can print one of its values.
func repeats(format string, values int) float64 {
	return float64(max(strings.Count(format, "{")-values+1, 1))
}

func allArguments(args starlark.Tuple, kwargs []starlark.Tuple) starlark.Tuple {
	for _, pair := range kwargs {
		args = append(args[:len(args):len(args)], pair[1])
	}
	return args
}

// items is the number of items that a function takes from its arguments.
func items(function string, args starlark.Tuple) (total float64) {
	shortest := math.Inf(1)
	for _, arg := range args {
		n := max(float64(starlark.Len(arg)), lazyItems(arg))
		total, shortest = total+n, min(shortest, n)
	}
	if function == "zip" && len(args) > 0 {
		return shortest * float64(len(args))
	}
	return total
}

// lazyItems is the length of a range, or of a text's characters, which take no
// memory until they are put in a list. It is 0 for any other value.
func lazyItems(v starlark.Value) (n float64) {
	items, ok := v.(starlark.Iterable)
	switch {
	case !ok || size(v) > 0:
	case starlark.Len(v) >= 0:
		return float64(starlark.Len(v))
	default:
		for range starlark.Elements(items) {
			n++
		}
	}
	return n
}

// overhead is how many times its own size a text takes while it is printed, with
// its escapes and a buffer that grows as it is filled.
const overhead = 4

// printable returns an error if printing v the given number of times would take too much
// memory. A small value can have a huge text, if it refers to one part many times.
func (m *Meter) printable(v starlark.Value, times float64) error {
	var total float64
	if err := addPrintedSize(v, &total, 0); err != nil {
		return err
	}
	return m.fits(total * times * overhead)
}

// addPrintedSize adds the size of v to total, and stops once that is past the limit.
func addPrintedSize(v starlark.Value, total *float64, depth int) error {
	if depth > starview.MaxDepth {
		return starview.ErrTooDeep
	}
	*total += itemSize + size(v) + lazyItems(v)*itemSize
	var parts starlark.Iterable
	switch v := v.(type) {
	case *starlark.List, starlark.Tuple, *starlark.Set:
		parts = v.(starlark.Iterable)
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
		if *total*overhead > Limit {
			break
		}
		if err := addPrintedSize(part, total, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// size is the memory of a value itself, without that of the values in it.
func size(v starlark.Value) float64 {
	switch v.(type) {
	case starlark.String, starlark.Bytes:
		return float64(starlark.Len(v))
	case *starlark.List, starlark.Tuple:
		return float64(starlark.Len(v)) * itemSize
	case *starlark.Set, *starview.Dict:
		return float64(starlark.Len(v)) * entrySize
	}
	return float64(bits(v) / 8)
}

func count(v starlark.Value) float64 {
	if i, ok := v.(starlark.Int); ok && i.Sign() > 0 {
		return min(float64(i.Float()), Limit+1)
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
