package starlark

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/value"
)

// A seed has no schema, so this file finds typing mistakes in one by comparing its
// values with each other.

// A seedMistake is a value in a layer that the world's code would misread.
type seedMistake struct {
	path    []string
	message string
}

// caseClash finds a key of over that differs from one of under only in case. It
// would be added beside that key, where the author meant to replace it.
func caseClash(under, over value.Object, path ...string) *seedMistake {
	// Do not scan the keys of a large collection, since each of many cases may add to it.
	var few []string
	if under.Len() <= 100 && over.Len() > 0 {
		few = slices.Grow(under.Keys(), 2)
	}
	for key, v := range over.All() {
		at := append(slices.Clip(path), key)
		if below, ok := under.Lookup(key); ok {
			if message := typeClash(key, below, v); message != "" {
				return &seedMistake{at, message}
			}
			if found := caseClash(under.Object(key), over.Object(key), at...); found != nil {
				return found
			}
			continue
		}
		for _, twin := range append(few, strings.ToLower(key), strings.ToUpper(key)) {
			if strings.EqualFold(key, twin) && under.Has(twin) && !over.Has(twin) {
				return &seedMistake{at, fmt.Sprintf("%q differs only in case from %q, which the state has already; spell them alike, or give both here", key, twin)}
			}
		}
	}
	return nil
}

// inconsistentField finds a field that two entities of a collection spell differently, or in
// YAML, type differently.
func inconsistentField(seed value.Object, yaml bool) *seedMistake {
	type sample struct {
		id, name string
		value    any
	}
	for collection := range seed.All() {
		entities, first := seed.Object(collection), map[string]sample{}
		for id, entity := range entities.All() {
			fields, _ := entity.(value.Object)
			for name, v := range fields.All() {
				folded := strings.ToLower(name)
				s, seen := first[folded]
				message := ""
				switch {
				case !seen || s.value == nil && s.name == name:
					first[folded] = sample{id, name, v}
				case s.name != name && !fields.Has(s.name) && !entities.Object(s.id).Has(name):
					message = fmt.Sprintf("%q differs only in case from %q in %s; spell them alike", name, s.name, s.id)
				case s.name == name && yaml:
					message = typeClash(name, s.value, v)
				}
				if message != "" {
					return &seedMistake{[]string{collection, id, name}, message}
				}
			}
		}
	}
	return nil
}

var (
	yesOrNo = regexp.MustCompile(`(?i)^(yes|no|on|off)$`)
	padded  = regexp.MustCompile(`^0\d+$`)
)

// typeClash returns a message if two values of one field differ in type in a way that suggests a YAML typing mistake.
func typeClash(field string, a, b any) string {
	for _, pair := range [][2]any{{a, b}, {b, a}} {
		text, _ := pair[0].(string)
		switch other := pair[1].(type) {
		case bool:
			if yesOrNo.MatchString(text) {
				return fmt.Sprintf("%s is given as %t and as %s, which is text and so counts as true; write true or false", field, other, text)
			}
		case value.Number:
			if padded.MatchString(text) {
				// The values are not quoted: either may be a secret.
				return field + " is given as a number and as text with a leading zero; put the number in quotes, or drop the zero"
			}
		}
	}
	return ""
}
