package terminal

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/proctor/proctor/internal/sys/inert"
)

var shellSafe = regexp.MustCompile(`^[\w./:@,+-][\w./:@=,+-]*$`)

// Command returns a proctor command line, quoted so that a shell reads the words back unchanged.
func Command(words ...string) string {
	quoted := []string{"proctor"}
	for _, word := range words {
		switch {
		case !inert.Is(word):
			word = dollarQuoted(word)
		case !shellSafe.MatchString(word):
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted = append(quoted, word)
	}
	return strings.Join(quoted, " ")
}

// dollarQuoted quotes a word as $'...'. It writes a single quote in octal too, so that the word
// stays one word in a shell that does not know this form.
func dollarQuoted(word string) string {
	var b strings.Builder
	for _, c := range []byte(word) {
		if c < ' ' || c >= 0x7f || c == '\'' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return "$'" + b.String() + "'"
}
