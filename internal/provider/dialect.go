package provider

import (
	"fmt"
	"regexp"
	"regexp/syntax"

	"github.com/proctor/proctor/value"
)

// modernize rewrites the keywords of one schema from older drafts into those of
// 2020-12. Anthropic refuses the whole request if a schema is not valid there.
func modernize(node value.Object) value.Object {
	if tuple, ok := node.Get("items").([]any); ok {
		rest, limited := node.Lookup("additionalItems")
		node = node.Without("items").Without("additionalItems")
		if len(tuple) > 0 {
			node = node.With("prefixItems", tuple)
		}
		if limited {
			node = node.With("items", rest)
		}
	}
	// OpenAI takes only an object for the items.
	if allowed, ok := node.Get("items").(bool); ok {
		node = node.With("items", value.Object{})
		if !allowed {
			node = node.With("maxItems", len(node.List("prefixItems")))
		}
	}
	for _, pair := range [][2]string{{"exclusiveMinimum", "minimum"}, {"exclusiveMaximum", "maximum"}} {
		flag, bound := pair[0], pair[1]
		if exclusive, ok := node.Get(flag).(bool); ok && exclusive && node.Has(bound) {
			node = node.With(flag, node.Get(bound)).Without(bound)
		} else if ok {
			node = node.Without(flag)
		}
	}
	if _, ok := node.Get("required").(bool); ok {
		node = node.Without("required")
	}
	return node
}

// portablePatterns moves into the description each pattern that a provider might
// refuse. OpenAI compiles patterns with Python's re, which lacks much of ECMA-262.
func (s *schema) portablePatterns(node value.Object) value.Object {
	const change = "a pattern that providers refuse is given in the description"
	if pattern, ok := node.Get("pattern").(string); ok && !plainPattern(pattern) {
		s.change(change)
		node = describe(node.Without("pattern"), fmt.Sprintf("It must match the regular expression /%s/.", pattern))
	}
	rules := node.Object("patternProperties")
	for pattern := range rules.All() {
		if !plainPattern(pattern) {
			s.change(change)
			// Without its patterns, additionalProperties would forbid what they allow.
			node = node.Without("patternProperties").Without("additionalProperties")
			return describe(node, fmt.Sprintf("It must also fit %s.", value.NewObject("patternProperties", rules)))
		}
	}
	return node
}

// notInPython matches the syntax that Go reads and Python does not: Unicode classes,
// named groups, a few escapes, flags, and a range that starts at a class.
var notInPython = regexp.MustCompile(`\\[pPzQC]|\\x\{|\(\?[^:]|\\[dDsSwW]-[^\]]`)

// plainPattern reports whether a pattern keeps to the syntax that all engines share.
func plainPattern(pattern string) bool {
	_, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil && !notInPython.MatchString(pattern)
}
