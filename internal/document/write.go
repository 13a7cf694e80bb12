package document

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/proctor/proctor/value"
)

// YAML writes v so that Parse reads the same value back. What fits in a short
// line is written in one.
func YAML(v any) (string, error) {
	n := yamlNode(v, 0)
	n.Style &^= yaml.FlowStyle
	var out bytes.Buffer
	enc := yaml.NewEncoder(&out)
	enc.SetIndent(2)
	if err := enc.Encode(n); err != nil {
		return "", err
	}
	err := enc.Close()
	return bidi.ReplaceAllStringFunc(out.String(), func(c string) string { return strings.Trim(strconv.QuoteToASCII(c), `"`) }), err
}

// bidi fits the controls that reorder text on a screen. The encoder escapes all
// others, and yamlNode puts these in quotes, where an escape is read.
var bidi = regexp.MustCompile(`[\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// Line writes v as one line of YAML.
func Line(v any) string {
	var parts []string
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			parts = append(parts, Line(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case value.Object:
		for key, item := range v.All() {
			parts = append(parts, Line(key)+": "+Line(item))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case string:
		if isPlain(v) {
			return v
		}
		// Go's escapes are YAML's too, and cover what YAML may not hold raw.
		return strconv.Quote(strings.ToValidUTF8(v, "\uFFFD"))
	}
	return value.JSON(v)
}

var (
	plainWord    = regexp.MustCompile(`^[A-Za-z_$][\w.$/-]*$`)
	reservedWord = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`)
)

func isPlain(text string) bool { return plainWord.MatchString(text) && !reservedWord.MatchString(text) }

func yamlNode(v any, depth int) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode}
	switch v := v.(type) {
	case []any:
		n.Kind = yaml.SequenceNode
		for _, item := range v {
			n.Content = append(n.Content, yamlNode(item, depth+1))
		}
	case value.Object:
		n.Kind = yaml.MappingNode
		for key, item := range v.All() {
			n.Content = append(n.Content, yamlNode(key, depth+1), yamlNode(item, depth+1))
		}
	case string:
		n.Tag, n.Value = "!!str", strings.ToValidUTF8(v, "\uFFFD")
		if yamlNumber.MatchString(v) || lookalike(v) != "" || bidi.MatchString(v) || v == "<<" || strings.ContainsAny(v, "\t\r\u0085\u2028\u2029") || strings.TrimLeft(v, " \n") != v {
			n.Style = yaml.DoubleQuotedStyle
		}
		return n
	default:
		n.Value = value.JSON(v)
		return n
	}
	// A list of mappings reads better with an item on each line.
	if line := Line(v); len(line)+2*depth < 90 && !strings.Contains(line, `\n`) && !strings.Contains(line, "[{") {
		n.Style = yaml.FlowStyle
	}
	return n
}
