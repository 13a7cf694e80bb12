package example

import (
	"path"
	"slices"
	"strings"

	"github.com/proctor/proctor/value"
)

// OfSchema returns a simple value that fits a schema. Each boolean in it has the value of the parameter yes.
func OfSchema(schema value.Object, yes bool) any {
	return Sampler{Yes: yes, Text: func(string) string { return "Hello." }}.Of("", schema)
}

// A Sampler makes up values for schemas. It heeds only the commonest rules.
type Sampler struct {
	// Yes is the value of each boolean, and Items the least length of each list.
	Yes   bool
	Items int64
	// Text gives the text for a field of that name.
	Text func(field string) string
}

// Of returns a simple value for a field that has the schema.
func (s Sampler) Of(field string, schema value.Object) any { return s.sample(field, schema, schema, 0) }

func (s Sampler) sample(field string, schema, root value.Object, depth int) any {
	const deepest = 12
	inner := func(v any) any {
		o, _ := v.(value.Object)
		return s.sample(field, o, root, depth+1)
	}
	choices := slices.Concat(schema.List("anyOf"), schema.List("oneOf"), schema.List("allOf"))
	switch {
	case depth > deepest:
		return nil
	case schema.Has("const"):
		return schema.Get("const")
	case len(schema.List("enum")) > 0:
		return schema.List("enum")[0]
	case schema.Has("$ref"):
		return inner(value.Merge(root.Object("definitions"), root.Object("$defs")).Get(path.Base(schema.Text("$ref"))))
	case len(choices) > 0 && !schema.Has("properties"):
		return inner(choices[0])
	case len(schema.List("type")) > 0:
		return inner(schema.With("type", schema.List("type")[0]))
	}
	switch strings.ToLower(schema.Text("type")) {
	case "null":
		return nil
	case "boolean":
		return s.Yes
	case "integer", "number":
		return value.From(max(schema.Int("minimum"), 1))
	case "array":
		return slices.Repeat([]any{inner(schema.Get("items"))}, int(min(max(schema.Int("minItems"), s.Items), deepest)))
	case "object":
		var fields value.Builder
		for _, required := range schema.List("required") {
			name, _ := required.(string)
			fields.Add(name, s.sample(name, schema.Object("properties").Object(name), root, depth+1))
		}
		return fields.Object()
	}
	return s.Text(field)
}
