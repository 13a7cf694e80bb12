package controlplane

import (
	"slices"

	"github.com/proctor/proctor/value"
)

// A field describes one value. Arguments, settings and entities are all made of
// fields, so one description gives the JSON Schema, the checks and the defaults.
type field struct {
	name, about string
	// kind is the JSON Schema type, or "" for any value.
	kind               string
	required, nullable bool
	// mayBeBlank lets a text be empty.
	mayBeBlank bool
	isTime     bool
	enum       []string
	// target is the collection in which the value is an id.
	target      collection
	least, most int64
	item        *field
	// fields lists the keys that an object may have. If it is nil, any keys are allowed.
	fields   []field
	fallback any
}

// maxWhole keeps sums of whole numbers far from overflow.
const maxWhole = 1_000_000_000_000

func text(name string) field     { return field{name: name, kind: "string"} }
func prose(name string) field    { return field{name: name, kind: "string", mayBeBlank: true} }
func flag(name string) field     { return field{name: name, kind: "boolean"} }
func whole(name string) field    { return field{name: name, kind: "integer", most: maxWhole} }
func moment(name string) field   { return field{name: name, kind: "string", isTime: true} }
func anything(name string) field { return field{name: name, nullable: true} }

func oneOf(name string, values ...string) field {
	return field{name: name, kind: "string", enum: values}
}

func ref(name string, target collection) field {
	return field{name: name, kind: "string", target: target}
}

func object(name string, fields ...field) field {
	return field{name: name, kind: "object", fields: fields}
}

// listOf returns a list of items, under the item's name.
func listOf(item field) field {
	return field{name: item.name, kind: "array", item: &item}
}

func (f field) is(about string) field { f.about = about; return f }
func (f field) must() field           { f.required = true; return f }
func (f field) orNull() field         { f.nullable = true; return f }
func (f field) or(v any) field        { f.fallback = value.From(v); return f }

func (f field) between(least, most int64) field {
	f.least, f.most = least, most
	return f
}

func (f field) member(name string) (field, bool) {
	i := slices.IndexFunc(f.fields, func(m field) bool { return m.name == name })
	if i < 0 {
		return field{}, false
	}
	return f.fields[i], true
}

func (f field) names() []string {
	return each(f.fields, func(m field) string { return m.name })
}

// schema returns the field's JSON Schema. It uses no patterns or formats, which some providers refuse.
func (f field) schema() value.Object {
	var s value.Object
	switch {
	case f.kind == "":
	case f.nullable:
		s = s.With("type", []string{f.kind, "null"})
	default:
		s = s.With("type", f.kind)
	}
	if f.about != "" {
		s = s.With("description", f.about)
	}
	switch {
	case f.enum != nil:
		s = s.With("enum", f.enum)
	case f.kind == "string" && !f.mayBeBlank:
		s = s.With("minLength", 1)
	case f.kind == "integer":
		s = s.With("minimum", f.least, "maximum", f.most)
	case f.item != nil:
		s = s.With("items", f.item.schema())
	case f.fields != nil:
		var properties value.Builder
		var required []string
		for _, m := range f.fields {
			properties.Add(m.name, m.schema())
			if m.required {
				required = append(required, m.name)
			}
		}
		s = s.With("properties", properties.Object(), "additionalProperties", false)
		if required != nil {
			s = s.With("required", required)
		}
	}
	return s
}

// closed returns an object that holds only these fields, even if there are none.
func closed(fields ...field) field {
	if fields == nil {
		fields = []field{}
	}
	return object("", fields...)
}

// pick returns an object with only the given keys of o.
func pick(o value.Object, keys ...string) value.Object {
	var b value.Builder
	for _, key := range keys {
		if v, ok := o.Lookup(key); ok {
			b.Add(key, v)
		}
	}
	return b.Object()
}

// overlay sets each key of over in base. Unlike [value.Merge], it replaces objects whole.
func overlay(base, over value.Object) value.Object {
	for key, v := range over.All() {
		base = base.With(key, v)
	}
	return base
}

// texts returns the strings in a list.
func texts(list []any) []string {
	found := make([]string, 0, len(list))
	for _, item := range list {
		if text, ok := item.(string); ok {
			found = append(found, text)
		}
	}
	return found
}

// each applies view to each item of a list.
func each[T, V any](list []T, view func(T) V) []V {
	views := make([]V, len(list))
	for i, e := range list {
		views[i] = view(e)
	}
	return views
}

// column returns the text that each entity has in one field.
func column(list []entity, name string) []string {
	return each(list, func(e entity) string { return e.Text(name) })
}

// nullIfEmpty turns an id that is not set into JSON's null.
func nullIfEmpty(id string) any {
	if id == "" {
		return nil
	}
	return id
}
