package bundle

import (
	"path"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/redact"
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
		// A hole or a marker refers to a secret, and holds none.
		if text, _ := item.(string); text != "" && !strings.Contains(text, "${") && !strings.Contains(text, redact.MarkerPrefix) {
			found = append(found, world.Secret{Name: name, Value: text})
		}
	}
	for _, item := range o.All() {
		found = append(found, declared(item, false)...)
	}
	return found
}

// inProgram returns the credentials that a Starlark file spells out. A value with a
// space or no digit is likelier to be an argument's type or description.
func inProgram(name string, content []byte) []world.Secret {
	if !strings.EqualFold(path.Ext(name), ".star") {
		return nil
	}
	return slices.DeleteFunc(redact.InSettings(string(content)), func(s world.Secret) bool {
		return strings.ContainsAny(s.Value, " =") || !strings.ContainsAny(s.Value, "0123456789")
	})
}
