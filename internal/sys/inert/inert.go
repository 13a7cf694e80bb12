// Package inert escapes control characters in untrusted text, so that it is safe to print to a terminal.
package inert

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isControl reports whether a terminal would act on r, and not just show it.
func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Is reports whether text is valid UTF-8 with no control characters.
func Is(text string) bool { return utf8.ValidString(text) && !strings.ContainsFunc(text, isControl) }

// Text returns text on one line, with each control character escaped. A model or a tool can
// then neither move the cursor nor forge a line of the report.
func Text(text string) string {
	if Is(text) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if quoted := strconv.QuoteRune(r); isControl(r) {
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// JSON returns a writer that escapes the DEL, C1 and bidi controls in encoded JSON, which
// encoders leave as they are. The JSON keeps its meaning.
func JSON(w io.Writer) io.Writer { return &escaper{to: w, escape: `\u%04x`} }

// XML is [JSON] for XML.
func XML(w io.Writer) io.Writer { return &escaper{to: w, escape: "&#x%X;"} }

// An escaper escapes control characters from DEL upwards. It leaves C0 controls to the
// encoder, since only that can tell its own line breaks from those in the data.
type escaper struct {
	to     io.Writer
	escape string
	// partial is the start of a character that the last write cut short.
	partial []byte
}

func (e *escaper) Write(p []byte) (int, error) {
	text := p
	if len(e.partial) > 0 {
		text, e.partial = slices.Concat(e.partial, p), nil
	}
	var out []byte
	copied := 0
	for i := 0; i < len(text); {
		if text[i] < 0x7f {
			i++
			continue
		}
		if !utf8.FullRune(text[i:]) {
			text, e.partial = text[:i], append(e.partial, text[i:]...)
			break
		}
		r, size := utf8.DecodeRune(text[i:])
		if isControl(r) || size == 1 {
			out, copied = fmt.Appendf(append(out, text[copied:i]...), e.escape, r), i+size
		}
		i += size
	}
	if out != nil {
		text = append(out, text[copied:]...)
	}
	if _, err := e.to.Write(text); err != nil {
		return 0, err
	}
	return len(p), nil
}
