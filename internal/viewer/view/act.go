package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// anyArguments is the name of the form's only field when an act's schema lists no properties.
const anyArguments = "arguments"

// Act builds the form for an act from its schema.
func Act(act world.Tool) api.Act {
	a, _ := form(act)
	return a
}

// form builds the form for an act. open is true if the form has a single field that takes all the
// arguments as JSON.
func form(act world.Tool) (a api.Act, open bool) {
	parsed, _ := value.Parse(act.Schema) // the gate reports a broken schema
	schema, _ := parsed.(value.Object)
	a = api.Act{Name: act.Name, Description: act.Description, Schema: Value(schema)}
	if !schema.Has("properties") && schema.Get("additionalProperties") != false {
		a.Fields = []api.Field{{Name: anyArguments, Description: "The arguments, as one JSON object.", Type: api.FieldJSON}}
		return a, true
	}
	for name, property := range schema.Object("properties").All() {
		p, _ := property.(value.Object)
		f := api.Field{Name: name, Description: p.Text("description"), Type: api.FieldJSON, Options: each(p.List("enum"), value.JSON)}
		f.Required = slices.Contains(schema.List("required"), any(name))
		kind := p.Text("type")
		if kinds := slices.DeleteFunc(slices.Clone(p.List("type")), func(k any) bool { return k == "null" }); len(kinds) == 1 {
			kind, _ = kinds[0].(string)
		}
		words := slices.DeleteFunc(slices.Clone(p.List("enum")), func(v any) bool { _, ok := v.(string); return !ok })
		switch {
		case kind == "string", len(words) > 0 && len(words) == len(f.Options):
			f.Type, f.Options = api.FieldText, each(words, expr.Text)
		case kind == "integer", kind == "number":
			f.Type = api.FieldNumber
		case kind == "boolean":
			f.Type, f.Options = api.FieldBoolean, []string{"true", "false"}
		}
		a.Fields = append(a.Fields, f)
	}
	return a, false
}

// Questions converts a world's questions for the page.
func Questions(asked []world.Question) []api.Question {
	return each(asked, func(q world.Question) api.Question {
		return api.Question{ID: q.ID, Title: Text(q.Title), Prompt: Text(q.Prompt), Accept: q.Accept, Items: each(q.Items, func(item world.QuestionItem) api.QuestionItem {
			return api.QuestionItem{ID: item.ID, Label: Text(item.Label), Tick: item.Tick, Text: item.Text}
		})}
	})
}

// Arguments parses what the user typed into an act's form. The gate later checks the values against
// the schema.
func Arguments(act world.Tool, typed map[string]string) (value.Object, error) {
	a, open := form(act)
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		if !slices.ContainsFunc(a.Fields, func(f api.Field) bool { return f.Name == name }) {
			return value.Object{}, fmt.Errorf("%s has no field %q", act.Name, name)
		}
	}
	var args value.Object
	for _, f := range a.Fields {
		text := typed[f.Name]
		var v any = text
		if strings.TrimSpace(text) == "" {
			continue
		} else if f.Type != api.FieldText {
			var err error
			if v, err = value.Parse([]byte(text)); err != nil {
				return args, fmt.Errorf("%s takes a value in JSON, but %w", f.Name, err)
			}
		}
		args = args.With(f.Name, v)
	}
	if all, ok := args.Get(anyArguments).(value.Object); open && (ok || args.Len() == 0) {
		return all, nil
	} else if open {
		return args, fmt.Errorf("%s must be one JSON object", anyArguments)
	}
	return args, nil
}
