package schema

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
)

// Unmatchable returns the parts of a pattern that no valid arguments could fit:
// an argument that the tool lacks, or a value of the wrong type or outside its
// choices. Left in a `never`, such a slip would pass every agent.
func (s *Schema) Unmatchable(pattern any) (list []Violation) {
	if !inTime(func() { list = unmatchable([]*jsonschema.Schema{s.root}, pattern, nil) }) {
		return s.withoutPatterns().Unmatchable(pattern)
	}
	return list
}

// unmatchable returns nothing if some form of the schemas can fit the pattern, and
// else what is wrong with the form that comes nearest.
func unmatchable(schemas []*jsonschema.Schema, pattern any, path []string) (nearest []Violation) {
	if typeOf(pattern) == "" {
		return nil
	}
	if o, _ := pattern.(value.Object); o.Has("$in") {
		// One option that can fit is enough.
		options, _ := o.Get("$in").([]any)
		if len(options) > 0 && !slices.ContainsFunc(options, func(option any) bool { return unmatchable(schemas, option, path) == nil }) {
			return unmatchable(schemas, options[0], path)
		} else if pattern = o.Without("$in"); o.Len() == 1 {
			return nil
		}
	}
	var allowed []string
	var choices []any
	for _, f := range formsOf(schemas) {
		types := f.types()
		allowed = append(allowed, types...)
		if !slices.ContainsFunc(types, func(t string) bool { return canFit(pattern, t) }) {
			continue
		}
		list := f.unmatchable(pattern, path)
		if len(list) == 0 {
			return nil
		}
		if len(list[0].Path) == len(path) {
			choices = append(choices, list[0].choices...)
		}
		if nearest == nil || distance(list) < distance(nearest) {
			nearest = list
		}
	}
	switch {
	case choices != nil:
		return []Violation{notAmong(path, choices)}
	case nearest != nil:
		return nearest
	}
	return []Violation{wrongType(pattern, allowed, path)}
}

// distance scores how badly a pattern fits a form. A value outside its enum counts double,
// because it is usually the discriminator of another member of a union.
func distance(list []Violation) (sum int) {
	for _, v := range list {
		sum += 1 + min(len(v.choices), 1)
	}
	return sum
}

// canFit reports whether some value of the given type can fit a pattern.
func canFit(pattern any, want string) bool {
	o, _ := pattern.(value.Object)
	switch number, isNumber := pattern.(value.Number); {
	case o.Has("$gt") || o.Has("$lt"):
		return want == "number" || want == "integer"
	case match.IsOperator(pattern):
		return want != "null" && want != "boolean"
	case isNumber && want == "integer":
		if hugeNumbers(number, nil) != nil {
			return true
		}
		exact, ok := new(big.Rat).SetString(string(number))
		return !ok || exact.IsInt()
	}
	return want == typeOf(pattern)
}

func wrongType(pattern any, allowed, path []string) Violation {
	want := slices.DeleteFunc(slices.Clone(jsonTypes), func(t string) bool {
		return !slices.Contains(allowed, t) || t == "integer" && slices.Contains(allowed, "number")
	})
	o, _ := pattern.(value.Object)
	switch {
	case len(want) == 0:
		return Violation{Path: path, Message: subject(path) + " may not be given at all"}
	case o.Has("$gt") || o.Has("$lt"):
		return Violation{Path: path, Message: subject(path) + " is not a number, so $gt and $lt never fit it"}
	case match.IsOperator(pattern):
		return Violation{Path: path, Message: subject(path) + " is of type " + strings.Join(want, " or ") + ", so $contains and $matches never fit it"}
	}
	text := fmt.Sprintf("%s must be of type %s, not %s", subject(path), strings.Join(want, " or "), typeOf(pattern))
	advice := typeAdvice(typeOf(pattern), want)
	if advice != "" {
		text += "; " + advice
	}
	return Violation{Path: path, Message: text, Advice: advice, slip: advice != ""}
}

// unmatchable checks a pattern whose type the form allows.
func (f form) unmatchable(pattern any, path []string) (list []Violation) {
	below := func(key string) []string { return append(slices.Clip(path), key) }
	switch pattern := pattern.(type) {
	case []any:
		for i, item := range pattern {
			list = append(list, unmatchable(f.item(i), item, below(strconv.Itoa(i)))...)
		}
	case value.Object:
		if match.IsOperator(pattern) {
			if part, ok := pattern.Lookup("$contains"); ok {
				return f.unmatchableItem(part, below("$contains"))
			}
			return nil
		}
		for key, item := range pattern.All() {
			if names := f.names(); f.rejectsKey(key, names, len(path) == 0) {
				v := unknown(path, key, names)
				v.slip = slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
				list = append(list, v)
			} else {
				list = append(list, unmatchable(f.property(key), item, below(key))...)
			}
		}
	default:
		for _, s := range f {
			if choices := choicesOf(s); choices != nil && !slices.ContainsFunc(choices, func(choice any) bool { return match.Subset(pattern, value.From(choice)) }) {
				return []Violation{notAmong(path, choices)}
			}
		}
	}
	return list
}

// unmatchableItem checks the operand of $contains against the items of a list.
func (f form) unmatchableItem(part any, path []string) (list []Violation) {
	isTuple := slices.ContainsFunc(f, func(s *jsonschema.Schema) bool { return s.PrefixItems != nil })
	if isTuple || !slices.Equal(f.types(), []string{"array"}) {
		return nil
	}
	whole := unmatchable(f.item(0), part, path)
	parts, isList := part.([]any)
	if whole == nil || !isList {
		return whole
	}
	for i, part := range parts {
		list = append(list, f.unmatchableItem(part, append(slices.Clip(path), strconv.Itoa(i)))...)
	}
	return list
}

func choicesOf(s *jsonschema.Schema) []any {
	if s.Const != nil {
		return []any{*s.Const}
	} else if s.Enum != nil {
		return s.Enum.Values
	}
	return nil
}

// Slips returns only the violations that are typing mistakes: wrong or missing quotes, or a key in the wrong case.
func (s *Schema) Slips(args any) []Violation {
	return slices.DeleteFunc(s.Unmatchable(args), func(v Violation) bool { return !v.slip })
}

// Quote is the Advice for a number or a bool where text is wanted.
const Quote = "put it in quotes"

// typeAdvice says how to write one type of scalar where another was read.
func typeAdvice(got string, want []string) string {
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

// rejectsKey reports whether the form has no such key. names are the keys that it lists. Most
// tools leave out additionalProperties and still mean their list to be complete. Where
// a schema does say that there may be other keys, only a misspelling is refused.
func (f form) rejectsKey(key string, names []string, top bool) bool {
	listed, open := false, false
	for _, s := range f {
		if s.AdditionalProperties == false && schemasForKey(s, key) == nil {
			return true
		}
		listed = listed || len(s.Properties) > 0 || top && s.Properties != nil
		open = open || s.AdditionalProperties != nil && s.AdditionalProperties != false || s.PropertyNames != nil ||
			s.UnevaluatedProperties != nil && (s.UnevaluatedProperties.Bool == nil || *s.UnevaluatedProperties.Bool)
	}
	if slices.Contains(names, key) || slices.ContainsFunc(f, func(s *jsonschema.Schema) bool { return schemasForKey(s, key) != nil }) {
		return false
	}
	return listed && (!open || suggest.Typo(key, names) != "")
}

// typeOf returns "" for a placeholder that is still to be filled.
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
