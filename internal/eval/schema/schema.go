// Package schema validates arguments against a tool's JSON Schema, and says
// what is wrong in words that a model or a person can act on.
package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
)

// A Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	root *jsonschema.Schema
	// withoutPatterns returns the schema without its regular expressions, for use when one of them times out.
	withoutPatterns func() *Schema
}

// cache holds each schema by its text. Compiling a world's schemas costs more
// than a whole trial, and most scenarios of a run share them.
var cache sync.Map

// Compile compiles a schema of any dialect. It leaves out each rule that it cannot
// check, so it fails only for what is no schema at all. An empty text allows any object.
func Compile(text []byte) (*Schema, error) {
	if len(text) == 0 {
		text = []byte(`{"type":"object"}`)
	}
	if s, ok := cache.Load(string(text)); ok {
		return s.(*Schema), nil
	}
	source, err := parse(text)
	if err != nil {
		return nil, err
	}
	root, err := compile(translate(source, false))
	if err != nil {
		return nil, err
	}
	s := &Schema{root: root}
	s.withoutPatterns = sync.OnceValue(func() *Schema {
		root, _ := compile(translate(source, true)) // it holds nothing that the first did not
		return &Schema{root: root}
	})
	cache.Store(string(text), s)
	return s, nil
}

// Check returns any mistake in a schema, by the standard. It is for a schema that the
// user wrote and can mend, and which no server will check after the gate.
func Check(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	source, err := parse(text)
	if err == nil {
		_, err = compile(value.Plain(source))
	}
	return err
}

func parse(text []byte) (source value.Object, _ error) {
	if err := source.UnmarshalJSON(text); err != nil {
		return source, err
	}
	if list := hugeNumbers(source, nil); list != nil {
		return source, errors.New(Sentence(list))
	}
	return source, nil
}

func compile(doc any) (*jsonschema.Schema, error) {
	const url = "tool:///arguments"
	compiler := jsonschema.NewCompiler()
	// A $ref must not read a file or fetch a page.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(compileExpression)
	if err := compiler.AddResource(url, doc); err != nil {
		return nil, err
	}
	return compiler.Compile(url)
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
	// choices are the values that the argument may have, if it has none of them.
	choices []any
}

// Validate returns all that is wrong with args, in a stable order.
func (s *Schema) Validate(args any) []Violation {
	if list := hugeNumbers(args, nil); list != nil {
		return list
	}
	var list []Violation
	if !inTime(func() {
		if failure, ok := errors.AsType[*jsonschema.ValidationError](s.root.Validate(value.Plain(args))); ok {
			list = s.explain(failure)
		}
	}) {
		return s.withoutPatterns().Validate(args)
	}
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
			list = append(list, unknown(at, name, s.namesAt(at)))
		}
	case *kind.Type:
		list = append(list, Violation{Path: at, Message: fmt.Sprintf("%s must be of type %s, not %s", subject(at), strings.Join(k.Want, " or "), k.Got)})
	case *kind.Enum:
		list = append(list, notAmong(at, k.Want))
	case *kind.AnyOf, *kind.OneOf:
		list = s.alternatives(e)
	case *kind.RefCycle:
		// A reference that leads back to itself is the schema's fault, not the arguments'.
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range e.Causes {
			list = append(list, s.explain(cause)...)
		}
	default:
		list = append(list, Violation{Path: at, Message: subject(at) + describeRule(k)})
	}
	return list
}

func (s *Schema) alternatives(e *jsonschema.ValidationError) []Violation {
	var forms []string
	for _, cause := range e.Causes {
		list := s.explain(cause)
		if list == nil {
			return nil
		}
		forms = append(forms, Sentence(list))
	}
	text := " fits more than one of its forms, and must fit exactly one"
	if forms != nil {
		text = " fits none of its forms (" + strings.Join(forms, "; or else ") + ")"
	}
	return []Violation{{Path: e.InstanceLocation, Message: subject(e.InstanceLocation) + text}}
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

func unknown(parent []string, name string, names []string) Violation {
	path := append(slices.Clip(parent), name)
	others := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
	return Violation{Path: path, Message: subject(path) + " is not a known argument (" + suggest.Hint(name, others) + ")"}
}

func notAmong(path []string, choices []any) Violation {
	texts := make([]string, len(choices))
	for i, choice := range choices {
		texts[i] = value.JSON(choice)
	}
	return Violation{Path: path, Message: subject(path) + " must be one of " + strings.Join(texts, ", "), choices: choices}
}

// namesAt returns the keys that the object at path may have.
func (s *Schema) namesAt(path []string) (names []string) {
	forms := formsOf([]*jsonschema.Schema{s.root})
	for _, key := range path {
		var below []form
		for _, f := range forms[:min(len(forms), maxForms)] {
			schemas := f.property(key)
			if index, err := strconv.Atoi(key); err == nil && index >= 0 {
				schemas = append(schemas, f.item(index)...)
			}
			below = append(below, formsOf(schemas)...)
		}
		forms = below
	}
	for _, f := range forms {
		names = append(names, f.names()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
