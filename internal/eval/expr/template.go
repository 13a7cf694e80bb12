package expr

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// A Template is text with ${...} placeholders that can be filled only during a trial.
// It stands in a value wherever a string could, until [Fill] replaces it.
type Template struct {
	// Source is the text as it was written.
	Source string
	// Each part is a string, an *Expr, or a filledPlaceholder.
	parts []any
}

// A filledPlaceholder is one that was evaluated when the file was read. It is kept apart from
// the text around it, so that a "${" in its value is never taken for another placeholder.
type filledPlaceholder struct{ value any }

// Interpolate reads the placeholders in text. Those that need only the constants are
// filled at once. If others remain, which may also read the later names, the
// result is a *Template; if not, it is the finished value.
func Interpolate(text string, constants *Scope, later []string) (any, error) {
	if !strings.Contains(text, "${") {
		return text, nil
	}
	t := &Template{Source: text}
	filled := 0
	for text != "" {
		before, after, found := strings.Cut(text, "${")
		if literal, escaped := strings.CutSuffix(before, `\`); found && escaped {
			t.parts, text = append(t.parts, literal+"${"), after
			continue
		}
		if before != "" {
			t.parts = append(t.parts, before)
		}
		if !found {
			break
		}
		end := placeholderEnd(after)
		if end < 0 {
			return nil, errors.New(`a "${" is never closed; write \${ for the text itself`)
		}
		part, err := placeholder(after[:end], constants, later)
		if err != nil {
			return nil, fmt.Errorf(`${%s}: %w (write \${ for the text itself)`, quotable(after[:end]), err)
		}
		if k, ok := part.(filledPlaceholder); ok {
			filled += bounded.Measure(k.value, maxValue).Size
			if filled > maxValue {
				return nil, errLargeValue
			}
		}
		t.parts, text = append(t.parts, part), after[end+1:]
	}
	if slices.ContainsFunc(t.parts, func(part any) bool { _, open := part.(*Expr); return open }) {
		return t, nil
	}
	return t.fill(nil)
}

// quotable returns source for an error message, or "..." if it is too long. Cutting it
// short might leave half a secret, which redaction would not find.
func quotable(source string) string {
	if len(source) > maxSource {
		return "..."
	}
	return source
}

func placeholder(source string, constants *Scope, later []string) (any, error) {
	e, err := Compile(source, append(constants.values.Keys(), later...))
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(e.names, func(name string) bool { return slices.Contains(later, name) }) {
		return e, nil
	}
	v, err := e.Value(constants)
	return filledPlaceholder{v}, err
}

// placeholderEnd finds the brace that closes a placeholder, past any dicts and strings in it.
func placeholderEnd(text string) int {
	depth, quote := 0, byte(0)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '{':
			depth++
		case c == '}' && depth == 0:
			return i
		case c == '}':
			depth--
		}
	}
	return -1
}

func (t *Template) fill(scope *Scope) (any, error) {
	var text strings.Builder
	for _, part := range t.parts {
		switch p := part.(type) {
		case filledPlaceholder:
			part = p.value
		case *Expr:
			var err error
			if part, err = p.Value(scope); err != nil {
				return nil, fmt.Errorf("${%s}: %w", p.Source, err)
			}
		}
		if len(t.parts) == 1 {
			return part, nil
		}
		text.WriteString(Text(part))
		if text.Len() > max(maxValue, len(t.Source)) {
			return nil, errLargeValue
		}
	}
	return text.String(), nil
}

// Known returns the values of the placeholders that are filled already.
func (t *Template) Known() (values []any) {
	for _, part := range t.parts {
		if k, ok := part.(filledPlaceholder); ok {
			values = append(values, k.value)
		}
	}
	return values
}

// MarshalJSON shows a template as it was written.
func (t *Template) MarshalJSON() ([]byte, error) { return json.Marshal(t.Source) }

// Text returns a value as it reads within text: a string as it is, and anything
// else as JSON.
func Text(v any) string {
	if text, ok := v.(string); ok {
		return text
	}
	return value.JSON(v)
}

// TextOrEmpty is like [Text], but gives "" for null.
func TextOrEmpty(v any) string {
	if v == nil {
		return ""
	}
	return Text(v)
}

// Texts returns the [Text] of each item, or nil if there is none.
func Texts(list []any) (texts []string) {
	for _, item := range list {
		texts = append(texts, Text(item))
	}
	return texts
}

// Escaped returns v as a scenario file must write it, so that no "${" in it is read as a placeholder.
func Escaped(v any) any {
	return walk.MapTexts(v, nil, func(text string) string { return strings.ReplaceAll(text, "${", `\${`) })
}

// Open reports whether v holds a Template at any depth.
func Open(v any) bool {
	return walk.Any(v, nil, func(leaf any) bool { _, ok := leaf.(*Template); return ok })
}

// Fill returns v with each Template in it filled. It asks for the scope only if
// there is one to fill.
func Fill(v any, scope func() *Scope) (any, error) {
	if !Open(v) {
		return v, nil
	}
	var err error
	filled := walk.Map(v, nil, func(leaf any) any {
		if t, ok := leaf.(*Template); ok && err == nil {
			leaf, err = t.fill(scope())
		}
		return leaf
	})
	if err != nil {
		return nil, err
	}
	return filled, nil
}
