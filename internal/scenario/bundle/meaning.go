package bundle

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Meaning computes a Scenario's Hash from its parsed source and the files that its world
// read. Those files are hashed as text, since only the world knows what in them matters. The
// order of keys affects the hash, because a state preserves it.
func Meaning(source value.Object, worldFiles []File, known ...world.Secret) string {
	redactor := redact.New(slices.Concat(known, secretsOf(source))...)
	return hash(value.JSON(redactor.Value(source.Without("$schema"))) + hashes(worldFiles))
}

// Revision changes with the text of any file, even where the Hash does not.
func (s Scenario) Revision() string { return hash(hashes(s.Files)) }

func hashes(files []File) string {
	var all strings.Builder
	for _, f := range files {
		all.WriteString(f.Hash)
	}
	return all.String()
}
