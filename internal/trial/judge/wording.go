package judge

import (
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// quoteLimit limits the length of each value that a check quotes. The events hold the full value.
const quoteLimit = 200

// show formats a redacted value for a message. field does the same, but also redacts by the field's name.
func (j *judge) show(v any) string { return j.field("", v) }

func (j *judge) field(key string, v any) string {
	return phrase.Value(j.redactor.Field(key, v), quoteLimit)
}

func (j *judge) changes(diff world.Diff) string {
	var parts []string
	for _, c := range diff {
		parts = append(parts, phrase.Change(j.redactor.Change(c), quoteLimit/3))
	}
	return phrase.Some(parts, "; ")
}

func (j *judge) with(spec value.Object, key string) string {
	if !spec.Has(key) {
		return ""
	}
	return " with " + key + " " + j.show(spec.Get(key))
}

func either(names []any) string { return joined(names, " or ") }

func joined(items []any, separator string) string { return strings.Join(expr.Texts(items), separator) }

// only returns o with only the keys that pattern has.
func only(o, pattern value.Object) value.Object {
	var b value.Builder
	for key := range pattern.All() {
		if v, ok := o.Lookup(key); ok {
			b.Add(key, v)
		}
	}
	return b.Object()
}
