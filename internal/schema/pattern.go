package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/proctor/proctor/internal/match"
	"github.com/proctor/proctor/value"
)

// Unmatchable returns the parts of a pattern that no valid arguments could fit:
// an argument that the tool lacks, or a value of the wrong type or outside its
// choices. Left in a `never`, such a slip would pass every agent.
func (s *Schema) Unmatchable(pattern any) []Violation {
	return unmatchable(descend(s.root, nil), pattern, nil)
}

func unmatchable(s *jsonschema.Schema, pattern any, path []string) []Violation {
	got := typeOf(pattern)
	if o, _ := pattern.(value.Object); o.Has("$gt") || o.Has("$lt") {
		if s != nil && s.Types != nil && !slices.ContainsFunc(s.Types.ToStrings(), func(t string) bool { return t == "number" || t == "integer" }) {
			return []Violation{{Path: path, Message: subject(path) + " is not a number, so $gt and $lt never fit it"}}
		}
	}
	if s == nil || got == "" || match.IsOperator(pattern) {
		return nil
	}
	if s.Types != nil {
		if want := s.Types.ToStrings(); !slices.Contains(want, got) && (got != "number" || !slices.Contains(want, "integer")) {
			text := fmt.Sprintf("%s must be of type %s, not %s", subject(path), strings.Join(want, " or "), got)
			advice := retyping(got, want)
			if advice != "" {
				text += "; " + advice
			}
			return []Violation{{Path: path, Message: text, Advice: advice, slip: advice != ""}}
		}
	}
	var list []Violation
	switch pattern := pattern.(type) {
	case []any:
		for i, item := range pattern {
			index := strconv.Itoa(i)
			list = append(list, unmatchable(descend(s, []string{index}), item, append(slices.Clip(path), index))...)
		}
	case value.Object:
		for key, item := range pattern.All() {
			if s.Properties[key] == nil && closed(s, len(path) == 0) {
				v := unknown(path, key, s)
				for name := range s.Properties {
					v.slip = v.slip || strings.EqualFold(name, key)
				}
				list = append(list, v)
			}
			list = append(list, unmatchable(descend(s, []string{key}), item, append(slices.Clip(path), key))...)
		}
	default:
		if s.Enum != nil && !slices.ContainsFunc(s.Enum.Values, func(choice any) bool { return value.Equal(pattern, value.From(choice)) }) {
			list = append(list, notAmong(path, s.Enum.Values))
		}
	}
	return list
}

// Slips returns what is wrong with args only in the way that it was typed: its
// quotes, or the case of a key.
func (s *Schema) Slips(args any) []Violation {
	return slices.DeleteFunc(s.Unmatchable(args), func(v Violation) bool { return !v.slip })
}

// Quote is the Advice for a number or a bool where text is wanted.
const Quote = "put it in quotes"

// retyping says how to write one type of scalar where another was read.
func retyping(got string, want []string) string {
	switch {
	case slices.Contains(want, "string") && (got == "number" || got == "boolean"):
		return Quote
	case got == "string" && (slices.Contains(want, "number") || slices.Contains(want, "integer")):
		return "write a number in plain digits, with no quotes and no leading zero"
	case (got == "string" || got == "number") && slices.Contains(want, "boolean"):
		return "write true or false, with no quotes"
	}
	return ""
}

// closed reports whether s lists every key that it takes. Many tools leave out
// additionalProperties and still mean their list of arguments to be whole.
func closed(s *jsonschema.Schema, top bool) bool {
	if len(s.PatternProperties)+len(s.AllOf)+len(s.AnyOf)+len(s.OneOf) > 0 {
		return false
	}
	return s.AdditionalProperties == false || top && s.AdditionalProperties == nil && s.Properties != nil
}

// typeOf returns "" for a hole that is still to be filled.
func typeOf(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case value.Number:
		return "number"
	case []any:
		return "array"
	case value.Object:
		return "object"
	}
	return ""
}
