package match

import (
	"golang.org/x/text/unicode/norm"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// Normal returns text in Unicode's composed form (NFC). An accented letter can be
// written as one character or as two, and the two must not compare as different.
func Normal(text string) string { return norm.NFC.String(text) }

// Normalized returns v with every text and key in it made [Normal].
func Normalized(v any) any { return walk.MapTexts(v, Normal, Normal) }

// lookup finds a key of o in either of its Unicode forms, and returns it as o has it.
func lookup(o value.Object, key string) (found string, v any, ok bool) {
	for _, form := range []func(string) string{func(s string) string { return s }, Normal, norm.NFD.String} {
		if v, ok := o.Lookup(form(key)); ok {
			return form(key), v, true
		}
	}
	return key, nil, false
}
