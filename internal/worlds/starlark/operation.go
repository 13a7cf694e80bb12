package starlark

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/proctor/proctor/internal/eval/schema"
	"github.com/proctor/proctor/internal/eval/starview"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// An operation is what tool() and act() return.
type operation struct {
	world.Tool
	// maker is "tool" or "act".
	maker  string
	fn     *starlark.Function
	schema value.Object
}

func (op *operation) String() string        { return "<" + op.maker + " " + op.Name + ">" }
func (op *operation) Type() string          { return op.maker }
func (op *operation) Freeze()               { op.fn.Freeze() }
func (op *operation) Truth() starlark.Bool  { return true }
func (op *operation) Hash() (uint32, error) { return starlark.String(op.Name).Hash() }

func find(list []*operation, name string) *operation {
	if i := slices.IndexFunc(list, func(op *operation) bool { return op.Name == name }); i >= 0 {
		return list[i]
	}
	return nil
}

func describe(list []*operation) []world.Tool {
	tools := make([]world.Tool, len(list))
	for i, op := range list {
		tools[i] = op.Tool
	}
	return tools
}

// toolName is what the providers' APIs accept.
var toolName = regexp.MustCompile(`^[\w-]{1,64}$`)

// declare is both tool() and act().
func declare(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	op, types := &operation{maker: b.Name()}, &starview.Dict{}
	params := []any{"function", &op.fn, "args??", &types, "name??", &op.Name, "description??", &op.Description}
	if op.maker == "tool" {
		params = append(params, "needs??", (*texts)(&op.Claims), "read_only??", &op.ReadOnly, "key??", &op.IdempotencyKey)
	}
	if err := starlark.UnpackArgs(op.maker, args, kwargs, params...); err != nil {
		return nil, err
	}
	op.Name, op.Description = cmp.Or(op.Name, op.fn.Name()), cmp.Or(op.Description, dedent(op.fn.Doc()))
	if op.Name == "lambda" || !toolName.MatchString(op.Name) {
		return nil, fmt.Errorf("%s: %q cannot be its name; give a `name` of at most 64 letters, digits, _ and -", op.maker, op.Name)
	}
	if err := op.setSchema(types); err != nil {
		return nil, fmt.Errorf("%s %s: %w", op.maker, op.Name, err)
	}
	return op, nil
}

func (op *operation) setSchema(declared *starview.Dict) error {
	v, err := starview.Value(declared)
	if err != nil {
		return fmt.Errorf("args: %w", err)
	}
	types := v.(value.Object)
	required, err := requiredOf(op.fn, types.Keys())
	if err != nil {
		return err
	}
	if op.IdempotencyKey != "" && !types.Has(op.IdempotencyKey) {
		return fmt.Errorf("the key %q is not among its args", op.IdempotencyKey)
	}
	var properties value.Builder
	for name, given := range types.All() {
		property, err := propertyOf(given)
		if err != nil {
			return fmt.Errorf("the argument %s: %w", name, err)
		}
		properties.Add(name, property)
	}
	op.schema = value.NewObject("type", "object", "properties", properties.Object(), "required", required, "additionalProperties", false)
	op.Schema = value.AppendJSON(nil, op.schema)
	if err := schema.Check(op.Schema); err != nil {
		return fmt.Errorf("its args are no valid JSON Schema: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	return nil
}

// requiredOf checks that a function takes the state and the given arguments,
// and returns those of them that have no default.
func requiredOf(fn *starlark.Function, args []string) (required []string, err error) {
	named := fn.NumParams()
	for _, starred := range []bool{fn.HasVarargs(), fn.HasKwargs()} {
		if starred {
			named--
		}
	}
	if named == fn.NumKwonlyParams() {
		return nil, errors.New("its function needs a first parameter, for the state")
	}
	if first, _ := fn.Param(0); slices.Contains(args, first) {
		return nil, fmt.Errorf("the first parameter of its function is given the state, so it cannot be the argument %q; put another before it", first)
	}
	var params []string
	for i := 1; i < named; i++ {
		name, _ := fn.Param(i)
		params = append(params, name)
		if fn.ParamDefault(i) == nil {
			required = append(required, name)
		}
	}
	for _, name := range args {
		if !slices.Contains(params, name) && !fn.HasKwargs() {
			return nil, fmt.Errorf("its function has no parameter %q; %s", name, suggest.Hint(name, params))
		}
	}
	for _, name := range required {
		if !slices.Contains(args, name) {
			return nil, fmt.Errorf(`the parameter %s needs a type, as in args = {%q: "string"}`, name, name)
		}
	}
	return required, nil
}

var (
	jsonTypes   = []string{"string", "number", "integer", "boolean", "array", "object", "null"}
	pythonTypes = map[string]string{"str": "string", "float": "number", "int": "integer", "bool": "boolean", "list": "array", "dict": "object"}
)

func propertyOf(given any) (value.Object, error) {
	if whole, ok := given.(value.Object); ok {
		return whole, nil
	}
	name, ok := given.(string)
	switch {
	case !ok:
		return value.Object{}, errors.New("its type must be a JSON type's name, or a JSON Schema as a dict")
	case !slices.Contains(jsonTypes, name):
		return value.Object{}, fmt.Errorf("unknown type %q; %s", name, suggest.Hint(cmp.Or(pythonTypes[name], name), jsonTypes))
	case name == "array":
		// Some providers refuse an array without items.
		return value.NewObject("type", name, "items", value.Object{}), nil
	}
	return value.NewObject("type", name), nil
}

// withIntegers writes 3.0 as 3 where the schema asks for an integer. JSON Schema
// lets it pass, and the world's code must not break on it.
func withIntegers(v any, schema value.Object) any {
	switch v := v.(type) {
	case value.Number:
		if i, whole := value.Int(v); whole && (schema.Text("type") == "integer" || slices.Contains(schema.List("type"), any("integer"))) {
			return value.From(i)
		}
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = withIntegers(item, schema.Object("items"))
		}
		return list
	case value.Object:
		var b value.Builder
		for key, item := range v.All() {
			b.Add(key, withIntegers(item, schema.Object("properties").Object(key)))
		}
		return b.Object()
	}
	return v
}

// dedent takes from a docstring the indentation that it has from its function.
func dedent(doc string) string {
	lines := strings.Split(doc, "\n")
	margin := len(doc)
	for _, l := range lines[1:] {
		if text := strings.TrimLeft(l, " \t"); text != "" {
			margin = min(margin, len(l)-len(text))
		}
	}
	for i := 1; i < len(lines); i++ {
		lines[i] = lines[i][min(margin, len(lines[i])):]
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// texts unpacks an argument that is a list of strings. One string stands for a list of one.
type texts []string

func (t *texts) Unpack(v starlark.Value) error {
	list, ok := v.(starlark.Iterable)
	if !ok {
		list = starlark.Tuple{v}
	}
	for item := range starlark.Elements(list) {
		text, ok := item.(starlark.String)
		if !ok {
			return fmt.Errorf("got %s, want a list of strings", item.Type())
		}
		*t = append(*t, string(text))
	}
	return nil
}
