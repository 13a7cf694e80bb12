package report

import (
	"fmt"
	"io"
	"regexp"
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

func isInert(text string) bool { return utf8.ValidString(text) && !strings.ContainsFunc(text, obeyed) }

// Inert returns text on one line, with each character that a terminal would obey
// written as an escape. A model or a tool can then neither move the cursor nor
// forge a line of the report.
func Inert(text string) string {
	if isInert(text) {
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

// A foreign is an argument of any type whose printed form is made [Inert].
type foreign struct{ arg any }

func (f foreign) Format(to fmt.State, verb rune) {
	fmt.Fprint(to, Inert(fmt.Sprintf(fmt.FormatString(to, verb), f.arg)))
}

// InertJSON passes JSON on with the same meaning, and with nothing in its strings
// that a terminal would obey. Encoders leave DEL, C1 and bidi controls as they are.
func InertJSON(w io.Writer) io.Writer { return &escaper{to: w, escape: `\u%04x`} }

// InertXML is [InertJSON] for XML.
func InertXML(w io.Writer) io.Writer { return &escaper{to: w, escape: "&#x%X;"} }

// An escaper leaves C0 to the encoder, which alone knows its own line breaks.
type escaper struct {
	to     io.Writer
	escape string
	// begun is the start of a character that the last write cut short.
	begun []byte
}

func (e *escaper) Write(p []byte) (int, error) {
	text := p
	if len(e.begun) > 0 {
		text, e.begun = append(e.begun, p...), nil
	}
	var out []byte
	copied := 0
	for i := 0; i < len(text); {
		if text[i] < 0x7f {
			i++
			continue
		}
		if !utf8.FullRune(text[i:]) {
			text, e.begun = text[:i], append(e.begun, text[i:]...)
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

var shellSafe = regexp.MustCompile(`^[\w./:@,+-][\w./:@=,+-]*$`)

// Command writes a command of ours so that a shell reads its words back unchanged.
func Command(words ...string) string {
	quoted := []string{"proctor"}
	for _, word := range words {
		switch {
		case !isInert(word):
			word = dollarQuoted(word)
		case !shellSafe.MatchString(word):
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted = append(quoted, word)
	}
	return strings.Join(quoted, " ")
}

// dollarQuoted spells out a quote too, so that the word stays one word in a shell
// that lacks $'...'.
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
