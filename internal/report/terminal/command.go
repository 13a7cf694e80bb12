package terminal

import (
	"strings"

	"github.com/proctor/proctor/internal/sys/shell"
)

// Command returns a proctor command line, quoted so that a shell reads the words back unchanged.
func Command(words ...string) string {
	quoted := []string{"proctor"}
	for _, word := range words {
		quoted = append(quoted, shell.Quote(word))
	}
	return strings.Join(quoted, " ")
}
