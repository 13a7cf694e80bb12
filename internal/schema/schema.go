// Package schema validates arguments against a tool's JSON Schema, and says
// what is wrong in words that a model or a person can act on.
package schema

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/proctor/proctor/internal/match"
	"github.com/proctor/proctor/internal/suggest"
	"github.com/proctor/proctor/value"
)

// A Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct{ root *jsonschema.Schema }

// cache holds each schema by its text. Compiling a world's schemas costs more
// than a whole trial, and most scenarios of a run share them.
var cache sync.Map

// Compile compiles a schema. No schema at all admits any object.
func Compile(text []byte) (*Schema, error) {
	if len(text) == 0 {
		text = []byte(`{"type":"object"}`)
	}
	if s, ok := cache.Load(string(text)); ok {
		return s.(*Schema), nil
	}
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	if list := outsized(value.From(doc), nil); list != nil {
		return nil, errors.New(Sentence(list))
	}
	const url = "tool:///arguments"
	compiler := jsonschema.NewCompiler()
	// A schema may come from an outside server: its $ref must not read a file.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(url, doc); err != nil {
		return nil, err
	}
	root, err := compiler.Compile(url)
	if err != nil {
		return nil, err
	}
	s := &Schema{root}
	cache.Store(string(text), s)
	return s, nil
}

// A Violation is one way in which arguments do not fit.
type Violation struct {
	// Path leads to the argument, and Missing says that it was not given.
	Path    []string
	Missing bool
	Message string
	// Advice is the end of a Message that says how to write the value in its right type.
	Advice string
	slip   bool
}

// Validate returns all that is wrong with args, in a stable order.
func (s *Schema) Validate(args any) []Violation {
	if list := outsized(args, nil); list != nil {
		return list
	}
	failure, ok := errors.AsType[*jsonschema.ValidationError](s.root.Validate(value.Plain(args)))
	if !ok {
		return nil
	}
	list := s.explain(failure)
	slices.SortFunc(list, func(a, b Violation) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
	return list
}

func (s *Schema) explain(e *jsonschema.ValidationError) []Violation {
	var list []Violation
	at := e.InstanceLocation
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		for _, name := range k.Missing {
			path := append(slices.Clip(at), name)
			list = append(list, Violation{Path: path, Missing: true, Message: subject(path) + " is required"})
		}
	case *kind.AdditionalProperties:
		for _, name := range k.Properties {
			list = append(list, unknown(at, name, descend(s.root, at)))
		}
	case *kind.Type:
		list = append(list, Violation{Path: at, Message: fmt.Sprintf("%s must be of type %s, not %s", subject(at), strings.Join(k.Want, " or "), k.Got)})
	case *kind.Enum:
		list = append(list, notAmong(at, k.Want))
	case *kind.AnyOf, *kind.OneOf:
		list = append(list, s.alternatives(e))
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range e.Causes {
			list = append(list, s.explain(cause)...)
		}
	default:
		list = append(list, Violation{Path: at, Message: subject(at) + rule(k)})
	}
	return list
}

func (s *Schema) alternatives(e *jsonschema.ValidationError) Violation {
	var forms []string
	for _, cause := range e.Causes {
		forms = append(forms, Sentence(s.explain(cause)))
	}
	text := " fits more than one of its forms, and must fit exactly one"
	if forms != nil {
		text = " fits none of its forms (" + strings.Join(forms, "; or else ") + ")"
	}
	return Violation{Path: e.InstanceLocation, Message: subject(e.InstanceLocation) + text}
}

// Sentence joins violations into one message.
func Sentence(list []Violation) string {
	const most = 10
	var parts []string
	for _, v := range list[:min(len(list), most)] {
		parts = append(parts, v.Message)
	}
	if len(list) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(list)-most))
	}
	return strings.Join(parts, "; ")
}

func subject(path []string) string {
	if len(path) == 0 {
		return "the input"
	}
	return match.Format(path)
}

func unknown(parent []string, name string, s *jsonschema.Schema) Violation {
	path := append(slices.Clip(parent), name)
	text := subject(path) + " is not a known argument"
	if s != nil {
		text += " (" + suggest.Hint(name, slices.Sorted(maps.Keys(s.Properties))) + ")"
	}
	return Violation{Path: path, Message: text}
}

func notAmong(path []string, choices []any) Violation {
	texts := make([]string, len(choices))
	for i, choice := range choices {
		texts[i] = value.JSON(choice)
	}
	return Violation{Path: path, Message: subject(path) + " must be one of " + strings.Join(texts, ", ")}
}

// descend returns the schema of the value at path, or nil if none plainly is.
func descend(s *jsonschema.Schema, path []string) *jsonschema.Schema {
	for hops := 0; s != nil && s.Ref != nil && hops < 100; hops++ {
		s = s.Ref
	}
	switch {
	case s == nil || len(path) == 0:
		return s
	case s.Items2020 != nil:
		return descend(s.Items2020, path[1:])
	}
	if items, ok := s.Items.(*jsonschema.Schema); ok {
		return descend(items, path[1:])
	}
	return descend(s.Properties[path[0]], path[1:])
}
