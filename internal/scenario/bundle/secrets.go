package bundle

import (
	"path"
	"regexp"
	"strings"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// secretsOf returns the secrets that a file's data declares, and its other credentials.
func secretsOf(v any) []world.Secret {
	return append(declared(v, true), redact.InSettings(v)...)
}

// declared returns what stands under `secrets`: at the top of a scenario the values
// themselves, and in a world's seed each entry's `value`.
func declared(v any, top bool) (found []world.Secret) {
	o, _ := v.(value.Object)
	secrets, _ := o.Get("secrets").(value.Object)
	for name, item := range secrets.All() {
		if entry, ok := item.(value.Object); ok {
			item = entry.Get("value")
		} else if !top {
			continue
		}
		if number, ok := item.(value.Number); ok {
			item = string(number)
		}
		// A placeholder or a marker refers to a secret, and holds none.
		if text, _ := item.(string); text != "" && !strings.Contains(text, "${") && !strings.Contains(text, redact.MarkerPrefix) {
			found = append(found, world.Secret{Name: name, Value: text})
		}
	}
	for _, item := range o.All() {
		found = append(found, declared(item, false)...)
	}
	return found
}

// literal fits a string or a comment of Starlark.
var literal = regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#[^\n]*`)

// inText returns the credentials that a file spells out, and that its data may not show: those
// of a Starlark file, and those of a table whose headings are not on its first line.
func inText(name string, content []byte) (found []world.Secret) {
	switch strings.ToLower(path.Ext(name)) {
	case ".csv", ".tsv", ".txt":
		return redact.InSettings(string(document.Decode(name, content, new(document.Problems))))
	case ".star":
		// A comparison with a password reveals it just as an assignment does, so both are searched alike.
		text := strings.NewReplacer(" == ", " =  ", " != ", " =  ").Replace(string(content))
		literals := strings.Join(literal.FindAllString(text, -1), "\n")
		// A match counts only if it is inside a string or a comment. For a short password the match
		// includes the name before it, so only the part from its last quote on is checked.
		for _, s := range redact.InSettings(text) {
			if strings.Contains(literals, s.Value[max(strings.LastIndexAny(s.Value, `"'`), 0):]) {
				found = append(found, world.Secret{Name: s.Name, Value: string(content[strings.Index(text, s.Value):][:len(s.Value)])})
			}
		}
	}
	return found
}
