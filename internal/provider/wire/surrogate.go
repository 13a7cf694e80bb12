package wire

import (
	"bytes"
	"regexp"
)

// JSON writes a character such as an emoji as two escapes, and a server that cuts its text
// in JavaScript may send them in different chunks. Read alone, each would become U+FFFD.
var (
	firstHalfAtEnd    = regexp.MustCompile(`([^\\](?:\\\\)*)(\\u[dD][89abAB][[:xdigit:]]{2})"`)
	secondHalfAtStart = regexp.MustCompile(`"(\\u[dD][c-fC-F])`)
)

// A heldHalf is the escape with which an earlier chunk's string ended, if that was the first half of a character.
type heldHalf string

// join moves such a half out of its chunk, and into the next one that begins with a second half.
func (h *heldHalf) join(text []byte) []byte {
	if !bytes.Contains(text, []byte(`\ud`)) && !bytes.Contains(text, []byte(`\uD`)) {
		return text
	}
	if *h != "" && secondHalfAtStart.Match(text) {
		text, *h = secondHalfAtStart.ReplaceAll(text, []byte(`"`+*h+`$1`)), ""
	}
	if m := firstHalfAtEnd.FindSubmatch(text); m != nil {
		text, *h = firstHalfAtEnd.ReplaceAll(text, []byte(`$1"`)), heldHalf(m[2])
	}
	return text
}
