// Package inert keeps text that others wrote from acting on a terminal.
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

// obeyed reports whether a terminal would act on r, and not just show it.
func obeyed(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Is reports whether text is UTF-8 with nothing in it that a terminal would obey.
func Is(text string) bool { return utf8.ValidString(text) && !strings.ContainsFunc(text, obeyed) }

// Text returns text on one line, with each character that a terminal would obey
// written as an escape. A model or a tool can then neither move the cursor nor
// forge a line of the report.
func Text(text string) string {
	if Is(text) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if quoted := strconv.QuoteRune(r); obeyed(r) {
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// JSON passes JSON on with the same meaning, and with nothing in its strings
// that a terminal would obey. Encoders leave DEL, C1 and bidi controls as they are.
func JSON(w io.Writer) io.Writer { return &escaper{to: w, escape: `\u%04x`} }

// XML is [JSON] for XML.
func XML(w io.Writer) io.Writer { return &escaper{to: w, escape: "&#x%X;"} }

// An escaper leaves C0 to the encoder, which alone knows its own line breaks.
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
		if obeyed(r) || size == 1 {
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
