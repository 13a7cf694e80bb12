package provider

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/value"
)

// A schema is a tool's schema in a form that every provider accepts: an object
// at the root, with no combinator there, and no reference anywhere. It may allow
// more than the original, which is the one that the gate validates against.
type schema struct {
	root    value.Object
	renamed map[string]string
	changes []string

	original value.Object
	// expanding lists the references that are being inlined, and budget is how
	// many more may be, since a few lines of them can stand for gigabytes.
	expanding []string
	budget    int
}

func newSchema(original value.Object) *schema {
	return &schema{original: original, budget: 1000, expanding: []string{"#"}, renamed: map[string]string{}}
}

// Inlined returns a tool's schema with each reference replaced by what it refers to.
func Inlined(original value.Object) value.Object { return newSchema(original).inline(original) }

func portableSchema(text []byte) (*schema, error) {
	s := newSchema(value.Object{})
	if len(text) > 0 {
		parsed, err := value.Parse(text)
		if err != nil {
			return nil, err
		}
		var ok bool
		if s.original, ok = parsed.(value.Object); !ok && parsed != true {
			return nil, errors.New("it is not an object")
		}
	}
	root := s.flatten(s.inline(s.original))
	s.root = root.With("type", "object", "properties", root.Object("properties"))
	s.renameArguments()
	return s, nil
}

func (s *schema) change(text string) {
	if !slices.Contains(s.changes, text) {
		s.changes = append(s.changes, text)
	}
}

// inline replaces references. It follows keywords, so that a property that is
// called "$ref", or an example that has one, is left alone.
func (s *schema) inline(node value.Object) value.Object {
	var b value.Builder
	for key, v := range node.All() {
		switch key {
		case "$ref", "$defs", "definitions", "$schema", "$id":
			continue
		case "properties", "patternProperties", "dependentSchemas", "dependencies":
			var members value.Builder
			for name, member := range node.Object(key).All() {
				members.Add(name, s.inlineAny(member))
			}
			v = members.Object()
		case "items", "prefixItems", "additionalItems", "contains", "additionalProperties", "propertyNames",
			"unevaluatedItems", "unevaluatedProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			v = s.inlineAny(v)
		}
		b.Add(key, v)
	}
	result := s.portablePatterns(modernize(b.Object()))
	if ref := node.Text("$ref"); ref != "" {
		result = conjoin(s.expand(ref), result)
	}
	if !result.Has("items") && (result.Get("type") == "array" || slices.Contains(result.List("type"), "array")) {
		result = result.With("items", value.Object{}) // OpenAI refuses an array without
	}
	return result
}

func (s *schema) inlineAny(v any) any {
	switch v := v.(type) {
	case value.Object:
		return s.inline(v)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = s.inlineAny(item)
		}
		return list
	}
	return v
}

func (s *schema) expand(ref string) value.Object {
	target, found := s.resolve(ref)
	if !found || s.budget == 0 || slices.Contains(s.expanding, ref) {
		s.change("a reference that cannot be inlined is left open")
		if target.Text("type") == "" {
			return value.Object{}
		}
		return s.inline(value.NewObject("type", target.Text("type")))
	}
	s.budget--
	s.expanding = append(s.expanding, ref)
	defer func() { s.expanding = s.expanding[:len(s.expanding)-1] }()
	return s.inline(target)
}

func (s *schema) resolve(ref string) (value.Object, bool) {
	plain, _ := url.PathUnescape(ref) // A reference that cannot be read names nothing.
	if plain != "#" && !strings.HasPrefix(plain, "#/") {
		return value.Object{}, false
	}
	var at any = s.original
	for key := range jsontext.Pointer(plain[1:]).Tokens() {
		members, _ := match.Members(at)
		at = members.Get(key)
	}
	target, ok := at.(value.Object)
	return target, ok
}

// conjoin returns one schema for two that must both hold.
func conjoin(a, b value.Object) value.Object {
	both := value.Merge(a, b)
	if required := a.List("required"); len(required) > 0 {
		for _, name := range b.List("required") {
			if !holds(required, name) {
				required = append(required, name)
			}
		}
		both = both.With("required", required)
	}
	return both
}

func holds(list []any, v any) bool {
	return slices.ContainsFunc(list, func(item any) bool { return value.Equal(item, v) })
}

// flatten folds the combinators of a root into its properties.
func (s *schema) flatten(root value.Object) value.Object {
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "not", "enum", "const"} {
		rule, ok := root.Lookup(keyword)
		if !ok {
			continue
		}
		s.change("its root " + keyword + " is folded away")
		var branches []value.Object
		for _, item := range root.List(keyword) {
			branch, _ := item.(value.Object)
			branches = append(branches, s.flatten(branch))
		}
		root = root.Without(keyword)
		switch keyword {
		case "allOf":
			for _, branch := range branches {
				root = conjoin(branch, root)
			}
			continue
		case "anyOf", "oneOf":
			root = conjoin(disjoin(branches), root)
		}
		root = describe(root, fmt.Sprintf("The arguments must also fit %s.", value.NewObject(keyword, rule)))
	}
	return root
}

// describe adds to a schema's description a rule that was taken out of it. The
// model would otherwise be blamed for breaking a rule that it was never told.
func describe(node value.Object, rule string) value.Object {
	return node.With("description", strings.TrimSpace(node.Text("description")+" "+rule))
}

// disjoin returns a schema that allows whatever one of the branches does.
func disjoin(branches []value.Object) value.Object {
	var properties value.Object
	var required []any
	for i, branch := range branches {
		for name, property := range branch.Object("properties").All() {
			if forms := properties.List(name); !holds(forms, property) {
				properties = properties.With(name, append(forms, property))
			}
		}
		if i == 0 {
			required = slices.Clone(branch.List("required"))
		}
		required = slices.DeleteFunc(required, func(name any) bool { return !holds(branch.List("required"), name) })
	}
	for _, name := range properties.Keys() {
		if forms := properties.List(name); len(forms) == 1 {
			properties = properties.With(name, forms[0])
		} else {
			properties = properties.With(name, value.NewObject("anyOf", forms))
		}
	}
	either := value.NewObject("properties", properties)
	if len(required) > 0 {
		either = either.With("required", required)
	}
	return either
}

func (s *schema) renameArguments() {
	properties := s.root.Object("properties")
	names := portableNames(properties.Keys(), portableArgument)
	for _, name := range properties.Keys() {
		if names[name] != name {
			s.renamed[names[name]] = name
			s.change(fmt.Sprintf("its argument %s is offered as %s", name, names[name]))
		}
	}
	if len(s.renamed) == 0 {
		return
	}
	s.root = s.root.With("properties", renameKeys(properties, names))
	if required := slices.Clone(s.root.List("required")); required != nil {
		for i, item := range required {
			if name, _ := item.(string); names[name] != "" {
				required[i] = names[name]
			}
		}
		s.root = s.root.With("required", required)
	}
}
