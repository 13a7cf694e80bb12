// Package match decides whether a value fits a scenario's pattern, and finds
// values by path.
package match

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

var operators = []string{"$gt", "$lt", "$contains", "$matches", "$in", "$unordered"}

// Subset reports whether v fits pattern: objects as subsets at any depth, lists
// item by item, numbers by value, and operators as they say. The pattern must
// have passed [Validate].
func Subset(pattern, v any) bool { return fits(pattern, v, false) }

// Exact is like Subset, but an object may have no other keys than its pattern.
func Exact(pattern, v any) bool { return fits(pattern, v, true) }

func fits(pattern, v any, exact bool) bool {
	switch pattern := pattern.(type) {
	case value.Object:
		if IsOperator(pattern) {
			return satisfies(pattern, v, exact)
		}
		o, ok := v.(value.Object)
		if !ok || exact && o.Len() != pattern.Len() {
			return false
		}
		for key, want := range pattern.All() {
			if _, got, has := lookup(o, key); !has || !fits(want, got, exact) {
				return false
			}
		}
		return true
	case []any:
		list, ok := v.([]any)
		return ok && slices.EqualFunc(pattern, list, func(want, got any) bool { return fits(want, got, exact) })
	}
	return equal(pattern, v)
}

func equal(a, b any) bool {
	x, ok1 := a.(string)
	y, ok2 := b.(string)
	return value.Equal(a, b) || ok1 && ok2 && Normal(x) == Normal(y)
}

// IsOperator reports whether pattern is an object such as {$gt: 1}. Other keys
// that begin with a dollar, such as $ref, are data.
func IsOperator(pattern any) bool {
	o, _ := pattern.(value.Object)
	return slices.ContainsFunc(operators, o.Has)
}

func satisfies(pattern value.Object, v any, exact bool) bool {
	for operator, operand := range pattern.All() {
		var holds bool
		switch n, isNumber := v.(value.Number); operator {
		case "$gt":
			holds = isNumber && value.CompareNumbers(n, operand.(value.Number)) > 0
		case "$lt":
			holds = isNumber && value.CompareNumbers(n, operand.(value.Number)) < 0
		case "$contains":
			holds = Contains(v, operand)
		case "$matches":
			holds = Matches(v, operand)
		case "$unordered":
			items, isList := v.([]any)
			holds = isList && fitsInAnyOrder(operand.([]any), items, exact)
		case "$in":
			holds = slices.ContainsFunc(operand.([]any), func(option any) bool { return Subset(option, v) })
		}
		if !holds {
			return false
		}
	}
	return true
}

// Exceeds reports whether n is above a count or a range.
func Exceeds(n int, quantity any) bool {
	count := value.From(n).(value.Number)
	if exact, ok := quantity.(value.Number); ok {
		return value.CompareNumbers(count, exact) > 0
	}
	bounds, _ := quantity.(value.Object)
	limit, ok := bounds.Get("$lt").(value.Number)
	return ok && value.CompareNumbers(count, limit) >= 0
}

// Contains reports whether v holds part:
//
//   - text holds text that occurs in it, or each of a list of such texts;
//   - a list holds what one of its items fits, or each of a list of such patterns;
//   - an object holds text that is one of its keys or occurs anywhere inside it,
//     and a pattern that it or one of its values fits.
func Contains(v, part any) bool {
	list, isList := v.([]any)
	if isList && slices.ContainsFunc(list, func(item any) bool { return Subset(part, item) }) {
		return true
	}
	if parts, ok := part.([]any); ok {
		return len(parts) > 0 && !slices.ContainsFunc(parts, func(one any) bool { return !Contains(v, one) })
	}
	o, isObject := v.(value.Object)
	if text, ok := scalarText(part); ok {
		_, _, isKey := lookup(o, text)
		return !isList && (isKey || walk.AnyText(v, func(s string) bool { return strings.Contains(Normal(s), Normal(text)) }))
	}
	for _, item := range o.All() {
		if Subset(part, item) {
			return true
		}
	}
	return isObject && Subset(part, o)
}

// Matches reports whether the regular expression finds a match in v, or in any
// text inside it.
func Matches(v, pattern any) bool {
	source, _ := scalarText(pattern)
	re, err := Regexp(Normal(source))
	return err == nil && walk.AnyText(v, func(s string) bool { return re.MatchString(Normal(s)) })
}

func scalarText(v any) (string, bool) {
	if n, ok := v.(value.Number); ok {
		return string(n), true
	}
	text, ok := v.(string)
	return text, ok
}

// compiled caches regular expressions by their source, so that trials do not compile them again.
var compiled sync.Map

// Regexp compiles an RE2 expression.
func Regexp(source string) (*regexp.Regexp, error) {
	if re, ok := compiled.Load(source); ok {
		return re.(*regexp.Regexp), nil
	}
	re, err := regexp.Compile(source)
	if err != nil {
		return nil, fmt.Errorf("not an RE2 expression: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	compiled.Store(source, re)
	return re, nil
}

// Validate reports each misused operator in a pattern, with the path to it. It
// passes over what is not yet a value, such as a placeholder still to be filled.
func Validate(pattern any, report func(path []string, message string)) {
	validate(pattern, nil, report)
}

func validate(pattern any, path []string, report func([]string, string)) {
	if list, ok := pattern.([]any); ok {
		for i, item := range list {
			validate(item, append(slices.Clip(path), fmt.Sprint(i)), report)
		}
	}
	o, _ := pattern.(value.Object)
	for key, operand := range o.All() {
		at := append(slices.Clip(path), key)
		switch {
		case slices.Contains(operators, key):
			if message := Misuse(key[1:], operand); message != "" {
				report(at, key+" "+message)
			}
		case IsOperator(o) || strings.HasPrefix(key, "$") && !slices.Contains(dollarKeys, key):
			report(at, fmt.Sprintf("unknown operator %q; %s", key, suggest.Hint(key, operators)))
		}
		validate(operand, at, report)
	}
}

// dollarKeys are the keys of JSON Schema that look like operators.
var dollarKeys = []string{"$ref", "$schema", "$id", "$defs", "$comment"}

// Misuse says what is wrong with the operand of gt, lt, in, unordered, contains or
// matches, or returns "".
func Misuse(operator string, operand any) string {
	switch operand.(type) {
	case nil, bool, string, value.Number, []any, value.Object:
	default:
		return ""
	}
	text, isText := scalarText(operand)
	_, isNumber := operand.(value.Number)
	list, isList := operand.([]any)
	switch {
	case (operator == "gt" || operator == "lt") && !isNumber:
		return "needs a number"
	case operator == "in" && (!isList || len(list) == 0):
		return "needs a list of the values that fit"
	case operator == "unordered" && !isList:
		return "needs a list of the items"
	case operator == "in" || operator == "unordered":
	case operator == "matches" && !isText:
		return "needs a regular expression; put it in quotes"
	case operand == nil || isText && text == "" || isList && (len(list) == 0 || slices.Contains(list, any(""))):
		return "is empty, so it would check nothing"
	case operator == "matches":
		if _, err := Regexp(text); err != nil {
			return "is " + err.Error()
		}
	}
	return ""
}
