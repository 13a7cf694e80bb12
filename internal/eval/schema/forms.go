package schema

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A form is one way in which a value can be valid: a list of schemas that it must all
// fit, with their references and alternatives resolved. The empty form allows anything.
type form []*jsonschema.Schema

// maxForms bounds the alternatives that are tried for one value.
const maxForms = 1024

// formsOf returns the ways to fit all the schemas. It leaves out any rules that would
// make them too many, and any reference that leads back to itself.
func formsOf(schemas []*jsonschema.Schema) []form {
	budget := 8 * maxForms
	var expand func(schemas, around []*jsonschema.Schema) []form
	expand = func(schemas, around []*jsonschema.Schema) []form {
		forms := []form{nil}
		for _, s := range schemas {
			if s == nil {
				continue
			}
			if budget--; budget < 0 || slices.Contains(around, s) {
				forms = combine(forms, []form{{anything}})
				continue
			}
			inside := append(slices.Clip(around), s)
			forms = combine(forms, []form{{s}})
			forms = combine(forms, expand(append([]*jsonschema.Schema{s.Ref}, s.AllOf...), inside))
			for _, alternatives := range [][]*jsonschema.Schema{s.AnyOf, s.OneOf} {
				var choices []form
				for _, alternative := range alternatives {
					choices = append(choices, expand([]*jsonschema.Schema{alternative}, inside)...)
				}
				if choices != nil {
					forms = combine(forms, choices)
				}
			}
		}
		return forms
	}
	return expand(schemas, nil)
}

// anything stands for rules that were left out, which may name further keys.
var anything = &jsonschema.Schema{AdditionalProperties: true}

func combine(forms, choices []form) (all []form) {
	if len(forms)*len(choices) > maxForms {
		choices = []form{{anything}}
	}
	for _, f := range forms {
		for _, choice := range choices {
			all = append(all, slices.Concat(f, choice))
		}
	}
	return all
}

// types returns the types that a form allows.
func (f form) types() []string {
	types := slices.Clone(jsonTypes)
	for _, s := range f {
		if s.Bool != nil && !*s.Bool {
			return nil
		}
		if s.Types != nil {
			allowed := s.Types.ToStrings()
			types = slices.DeleteFunc(types, func(t string) bool {
				return !slices.Contains(allowed, t) && (t != "integer" || !slices.Contains(allowed, "number"))
			})
		}
	}
	return types
}

// item returns the schemas of a list's item at this index.
func (f form) item(index int) (schemas []*jsonschema.Schema) {
	for _, s := range f {
		if index < len(s.PrefixItems) {
			schemas = append(schemas, s.PrefixItems[index])
		} else {
			schemas = append(schemas, s.Items2020)
		}
	}
	return schemas
}

// property returns the schemas of an object's value under this key.
func (f form) property(key string) (schemas []*jsonschema.Schema) {
	for _, s := range f {
		own := schemasForKey(s, key)
		if other, ok := s.AdditionalProperties.(*jsonschema.Schema); ok && own == nil {
			own = append(own, other)
		}
		schemas = append(schemas, own...)
	}
	return schemas
}

// schemasForKey returns the schemas that s gives for a key by its name or by a pattern.
func schemasForKey(s *jsonschema.Schema, key string) (schemas []*jsonschema.Schema) {
	if property := s.Properties[key]; property != nil {
		schemas = append(schemas, property)
	}
	for re, property := range s.PatternProperties {
		if re.MatchString(key) {
			schemas = append(schemas, property)
		}
	}
	return schemas
}

// names returns the keys that a form lists, including those under a condition.
func (f form) names() (names []string) {
	for _, s := range f {
		names = slices.AppendSeq(append(names, s.Required...), maps.Keys(s.Properties))
		for _, conditional := range slices.AppendSeq([]*jsonschema.Schema{s.If, s.Then, s.Else}, maps.Values(s.DependentSchemas)) {
			for _, g := range formsOf([]*jsonschema.Schema{conditional}) {
				for _, part := range g {
					names = slices.AppendSeq(append(names, part.Required...), maps.Keys(part.Properties))
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
