package document

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/proctor/proctor/value"
)

// YAML writes v so that Parse reads the same value back. What fits in a short
// line is written in one.
func YAML(v any) (string, error) {
	w := &yamlWriter{marker: rand.Text()}
	n := w.node(v, 0)
	n.Style &^= yaml.FlowStyle
	var out bytes.Buffer
	enc := yaml.NewEncoder(&out)
	enc.SetIndent(2)
	if err := enc.Encode(n); err != nil {
		return "", err
	}
	err := enc.Close()
	return strings.NewReplacer(w.quoted...).Replace(out.String()), err
}

// A yamlWriter quotes text with unprintable characters itself. The library would
// leave those raw that reorder text on a screen, and write others with escapes
// such as \b, which a scenario may not use.
type yamlWriter struct {
	marker string
	// quoted holds pairs of a placeholder that is given to the library and the quoted text that replaces it in the output.
	quoted []string
}

func unprintable(r rune) bool { return r != '\n' && !strconv.IsPrint(r) }

var byNumber = strings.NewReplacer(`\\`, `\\`, `\a`, `\x07`, `\b`, `\x08`, `\v`, `\x0b`, `\f`, `\x0c`)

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
		return byNumber.Replace(strconv.Quote(strings.ToValidUTF8(v, "\uFFFD")))
	}
	return value.JSON(v)
}

var (
	plainWord    = regexp.MustCompile(`^[A-Za-z_$][\w.$/-]*$`)
	reservedWord = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`)
)

func isPlain(text string) bool { return plainWord.MatchString(text) && !reservedWord.MatchString(text) }

func (w *yamlWriter) node(v any, depth int) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode}
	switch v := v.(type) {
	case []any:
		n.Kind = yaml.SequenceNode
		for _, item := range v {
			n.Content = append(n.Content, w.node(item, depth+1))
		}
	case value.Object:
		n.Kind = yaml.MappingNode
		for key, item := range v.All() {
			n.Content = append(n.Content, w.node(key, depth+1), w.node(item, depth+1))
		}
	case string:
		n.Tag, n.Value = "!!str", strings.ToValidUTF8(v, "\uFFFD")
		if strings.ContainsFunc(v, unprintable) {
			n.Value = fmt.Sprintf("text%d%s", len(w.quoted), w.marker)
			w.quoted = append(w.quoted, n.Value, Line(v))
		} else if yamlNumber.MatchString(v) || lookalike(v) != "" || v == "<<" || strings.TrimLeft(v, " \n") != v {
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
