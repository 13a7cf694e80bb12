// Package shell writes words for a POSIX shell.
package shell

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/proctor/proctor/internal/sys/inert"
)

var plain = regexp.MustCompile(`^[\w./:@,+-][\w./:@=,+-]*$`)

// Quote returns a word in a form that Bash reads back unchanged, and that is safe to print.
func Quote(word string) string {
	switch {
	case plain.MatchString(word):
		return word
	case inert.Is(word):
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	// A single quote is written in octal too, so that the word stays one word in a shell
	// that does not know the form $'...'.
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
