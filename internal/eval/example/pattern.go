// Package example makes up a value that fits a pattern or a schema.
package example

import (
	"regexp/syntax"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/value"
)

// Of returns a value that is likely to fit an expectation's pattern. It is
// only a guess, so whatever uses it must be judged afterwards.
func Of(pattern any) any {
	switch p := pattern.(type) {
	case []any:
		items := make([]any, len(p))
		for i, item := range p {
			items[i] = Of(item)
		}
		return items
	case value.Object:
		if match.IsOperator(p) {
			return ofOperators(p)
		}
		var b value.Builder
		for key, field := range p.All() {
			b.Add(key, Of(field))
		}
		return b.Object()
	}
	if expr.Open(pattern) {
		return "unasked"
	}
	return pattern
}

func ofOperators(p value.Object) any {
	if items, ok := p.Lookup("$unordered"); ok {
		return Of(items)
	}
	if choices := p.List("$in"); len(choices) > 0 {
		return Of(choices[0])
	}
	if bound, ok := value.Int(p.Get("$gt")); ok {
		return value.From(bound + 1)
	}
	if bound, ok := value.Int(p.Get("$lt")); ok {
		return value.From(bound - 1)
	}
	return Text(p.Get("$contains"), p.Get("$matches"))
}

// Text returns a text that contains one text or each of a list, and that
// matches a regular expression. Either may be nil.
func Text(contains, matches any) string {
	var parts []string
	if source, ok := matches.(string); ok {
		if re, err := syntax.Parse(source, syntax.Perl); err == nil {
			parts = append(parts, shortestMatch(re))
		}
	}
	items, isList := contains.([]any)
	if !isList && contains != nil {
		items = []any{contains}
	}
	for _, item := range items {
		parts = append(parts, expr.Text(Of(item)))
	}
	return strings.Join(parts, " ")
}

// shortestMatch builds a short text that matches re, from the first alternative of each choice and the fewest repeats.
func shortestMatch(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			return strings.ToLower(string(re.Rune))
		}
		return string(re.Rune)
	case syntax.OpCharClass:
		// re.Rune holds pairs of range bounds. Control characters, which come before the space, are skipped.
		for i := 0; i < len(re.Rune); i += 2 {
			if re.Rune[i+1] >= ' ' {
				return string(max(re.Rune[i], ' '))
			}
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "-"
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return shortestMatch(re.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(shortestMatch(re.Sub[0]), re.Min)
	case syntax.OpConcat:
		var text strings.Builder
		for _, sub := range re.Sub {
			text.WriteString(shortestMatch(sub))
		}
		return text.String()
	default:
	}
	return ""
}
