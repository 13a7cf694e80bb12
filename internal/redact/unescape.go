package redact

import (
	"html"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// An unescaped is a text with one level of its escapes undone. It remembers where
// they stood, so that a secret that is found in it can be cut out of the original.
type unescaped struct {
	text    string
	escapes []escape
}

// An escape is a span of the original, and the span of the text that it became.
type escape struct{ from, to span }

// unescape undoes percent escapes, backslash escapes and HTML entities. It reports
// whether there were any.
func unescape(text string) (unescaped, bool) {
	if !strings.Contains(text, `\`) && !strings.Contains(text, "%") && !strings.Contains(text, "&") {
		return unescaped{}, false
	}
	return replaceEach(text, func(rest string) (plain string, size int) {
		switch rest[0] {
		case '%':
			return percentEscape(rest)
		case '\\':
			return backslashEscape(rest)
		case '&':
			return entity(rest)
		}
		return "", 0
	})
}

// markup fits what styles a part of a word: a terminal's colour code, or an inline tag of HTML.
var markup = regexp.MustCompile(`^(?:\x1b\[[\d;:]*[mK]|</?(?i:[abisuq]|em|strong|span|code|mark|font|small|su[bp]|wbr|kbd|tt|del|ins)(?:[ /][^<>]*)?>)`)

// withoutMarkup removes markup, and reports whether there was any.
func withoutMarkup(text string) (unescaped, bool) {
	if !strings.Contains(text, "<") && !strings.Contains(text, "\x1b") {
		return unescaped{}, false
	}
	return replaceEach(text, func(rest string) (plain string, size int) {
		if rest[0] != '<' && rest[0] != '\x1b' {
			return "", 0
		}
		return "", len(markup.FindString(rest))
	})
}

// replaceEach calls read at each byte of text, and puts plain in place of the next size bytes.
func replaceEach(text string, read func(rest string) (plain string, size int)) (unescaped, bool) {
	var out []byte
	var escapes []escape
	done := 0
	for i := 0; i < len(text); i++ {
		plain, size := read(text[i:])
		if size == 0 {
			continue
		}
		out = append(out, text[done:i]...)
		escapes = append(escapes, escape{span{start: i, end: i + size}, span{start: len(out), end: len(out) + len(plain)}})
		out, done = append(out, plain...), i+size
		i = done - 1
	}
	if escapes == nil {
		return unescaped{}, false
	}
	return unescaped{string(append(out, text[done:]...)), escapes}, true
}

// original returns the span of the original text that s came from.
func (u unescaped) original(s span) span {
	s.start, s.end = u.source(s.start).start, u.source(s.end-1).end
	return s
}

func (u unescaped) source(at int) span {
	if i := sort.Search(len(u.escapes), func(i int) bool { return u.escapes[i].to.start > at }); i > 0 {
		e := u.escapes[i-1]
		if at < e.to.end {
			return e.from
		}
		at += e.from.end - e.to.end
	}
	return span{start: at, end: at + 1}
}

// number reads a number with the given count of hex digits at text[at:].
func number(text string, at, digits int) (rune, bool) {
	if at+digits > len(text) || hexDigits.values[text[at]] < 0 {
		return 0, false
	}
	n, err := strconv.ParseUint(text[at:at+digits], 16, 31)
	return rune(n), err == nil
}

func percentEscape(text string) (plain string, size int) {
	if n, ok := number(text, 1, 2); ok {
		return string([]byte{byte(n)}), 3
	}
	return "", 0
}

// backslashEscape reads the escapes of JSON, Go, Python, JavaScript, Markdown and shells.
func backslashEscape(text string) (plain string, size int) {
	if len(text) < 2 || text[1] == 'a' {
		return "", 0
	}
	if c := text[1]; c < utf8.RuneSelf && !isAlphanumeric(rune(c)) {
		return text[1:2], 2
	}
	if n, isCharacter, rest, err := strconv.UnquoteChar(text, 0); err == nil {
		if isCharacter || text[1] == 'x' && !inUTF8Sequence(text, n) {
			return string(n), len(text) - len(rest)
		}
		return string([]byte{byte(n)}), len(text) - len(rest)
	}
	// Go has neither JSON's surrogate pairs nor JavaScript's \u{1F600}.
	if n, ok := number(text, 2, 4); ok && text[1] == 'u' {
		if low, ok := number(text, 8, 4); ok && text[6:8] == `\u` {
			return string(utf16.DecodeRune(n, low)), 12
		}
		return string(n), 6
	}
	if end := strings.IndexByte(text[:min(len(text), 10)], '}'); end > 3 && text[1:3] == "u{" {
		if n, ok := number(text, 3, end-3); ok {
			return string(n), end + 1
		}
	}
	return "", 0
}

// inUTF8Sequence tells the byte in Go's "\xc3\xa9" from the character in Python's "\xe9".
func inUTF8Sequence(text string, n rune) bool {
	next, ok := number(text, 6, 2)
	return n < 0xc0 || ok && text[4:6] == `\x` && next&0xc0 == 0x80
}

const longestEntity = 34

func entity(text string) (plain string, size int) {
	size = strings.IndexAny(text[1:min(len(text), longestEntity)], "; &") + 2
	if size < 4 || text[size-1] != ';' {
		return "", 0
	}
	// UnescapeString also reads the start of "&copyright;" as an entity, and leaves the rest.
	if plain = html.UnescapeString(text[:size]); utf8.RuneCountInString(plain) > 2 {
		return "", 0
	}
	return plain, size
}
