package bundle

import "github.com/proctor/proctor/world"

// Secrets returns the credentials that Keep would find in a file that holds v.
func Secrets(v any) []world.Secret {
	var found finder
	found.search(nil, v)
	return found
}
