package controlplane

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A path leads to a value inside settings or arguments.
type path []string

func (p path) to(keys ...string) path { return append(slices.Clip(p), keys...) }

// A checker gathers every way in which values do not fit their fields.
type checker struct {
	problems world.SettingErrors
	// known holds the entities that ids may name. If it is empty, ids are not checked.
	known world.State
}

func (c *checker) report(at path, format string, args ...any) {
	c.problems = append(c.problems, world.SettingError{Path: at, Message: fmt.Sprintf(format, args...)})
}

var kindWords = map[string]string{
	"string": "text", "integer": "a whole number", "boolean": "true or false", "array": "a list", "object": "a map",
}

func kindOf(v any) string {
	switch v.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case value.Object:
		return "object"
	}
	if _, ok := value.Int(v); ok {
		return "integer"
	}
	return ""
}

func (c *checker) check(f field, v any, at path) {
	if f.kind == "" || v == nil && f.nullable {
		return
	}
	if kind := kindOf(v); kind != f.kind {
		got := value.JSON(v)
		if kind == "array" || kind == "object" {
			got = kindWords[kind]
		}
		c.report(at, "must be %s, not %s", kindWords[f.kind], got)
		return
	}
	switch v := v.(type) {
	case string:
		c.checkText(f, v, at)
	case value.Number:
		if n, _ := value.Int(v); n < f.least || n > f.most {
			c.report(at, "must be from %d to %d, not %d", f.least, f.most, n)
		}
	case []any:
		for i, item := range v {
			c.check(*f.item, item, at.to(strconv.Itoa(i)))
		}
	case value.Object:
		if f.fields != nil {
			c.checkMembers(f, v, at)
		}
	}
}

func (c *checker) checkText(f field, v string, at path) {
	switch {
	case f.enum != nil && !slices.Contains(f.enum, v):
		c.report(at, "unknown value %q; %s", v, suggest.Hint(v, f.enum))
	case !f.mayBeBlank && strings.TrimSpace(v) == "":
		c.report(at, "must not be blank")
	case f.isTime:
		if _, err := time.Parse(time.RFC3339, v); err != nil {
			c.report(at, "%q is not a time; write it like %s", v, stamp(epoch))
		}
	case f.target != "" && c.known.Len() > 0:
		if ids := c.known.Object(string(f.target)); !ids.Has(v) {
			c.report(at, "%s has no %q; %s", f.target, v, suggest.Hint(v, ids.Keys()))
		}
	}
}

func (c *checker) checkMembers(f field, o value.Object, at path) {
	for key, v := range o.All() {
		if m, ok := f.member(key); ok {
			c.check(m, v, at.to(key))
		} else {
			c.report(at.to(key), "unknown key %q; %s", key, suggest.Hint(key, f.names()))
		}
	}
	for _, m := range f.fields {
		if m.required && !o.Has(m.name) {
			c.report(at, "%s is required", m.name)
		}
	}
}

// validate checks arguments, including what the gate's schema check misses: blank texts, and
// payloads whose shape depends on another argument.
func validate(f field, args value.Object, at ...string) error {
	var c checker
	c.check(f, args, at)
	if c.problems == nil {
		return nil
	}
	parts := make([]string, len(c.problems))
	for i, p := range c.problems {
		parts[i] = strings.TrimPrefix(strings.Join(p.Path, ".")+": "+p.Message, ": ")
	}
	return invalid("%s", strings.Join(parts, ". "))
}

func invalid(format string, args ...any) error {
	return world.Refuse("input_invalid", format, args...)
}
