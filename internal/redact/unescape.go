package redact

import (
	"html"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode"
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

// escapeSigns begin percent escapes, HTML entities and backslash escapes.
const escapeSigns = `%&\`

// markup matches styling that can appear inside a word: a terminal's colour code, or an inline HTML tag.
var markup = regexp.MustCompile(`^(?:\x1b\[[\d;:]*[mK]|</?(?i:[abisuq]|em|strong|span|code|mark|font|small|su[bp]|wbr|kbd|tt|del|ins)(?:[ /][^<>]*)?>)`)

// unescape undoes one level of the escapes that begin with one of the signs.
func unescape(text, signs string) (u unescaped) {
	var out []byte
	done := 0
	for i := 0; ; {
		skip := strings.IndexAny(text[i:], signs)
		if skip < 0 {
			break
		}
		i += skip
		plain, size := readEscape(text[i:])
		if size > 0 {
			out = append(out, text[done:i]...)
			u.escapes = append(u.escapes, escape{span{start: i, end: i + size}, span{start: len(out), end: len(out) + len(plain)}})
			out, done = append(out, plain...), i+size
		}
		i += max(size, 1)
	}
	if u.escapes != nil {
		u.text = string(append(out, text[done:]...))
	}
	return u
}

// readEscape returns what the first size bytes of text stand for.
func readEscape(text string) (plain string, size int) {
	switch text[0] {
	case '\\':
		return backslashEscape(text)
	case '&':
		return entity(text)
	case '<', '\x1b':
		return "", len(markup.FindString(text))
	}
	// Quoted-printable writes = where a URL writes %, and also puts it where it breaks a line.
	if n, ok := number(text, 1, 2); ok {
		return string([]byte{byte(n)}), 3
	}
	if strings.HasPrefix(text, "=\n") || strings.HasPrefix(text, "=\r\n") {
		return "", strings.IndexByte(text, '\n') + 1
	}
	return "", 0
}

// search runs find on the unescaped text, and maps the spans that it returns back to the original.
func (u unescaped) search(find func(string) []span) []span {
	if u.escapes == nil {
		return nil
	}
	found := find(u.text)
	for i, s := range found {
		found[i].start, found[i].end = u.source(s.start).start, u.source(s.end-1).end
	}
	return found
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
	if at+digits > len(text) || !unicode.Is(unicode.ASCII_Hex_Digit, rune(text[at])) {
		return 0, false
	}
	n, err := strconv.ParseUint(text[at:at+digits], 16, 31)
	return rune(n), err == nil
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

// inUTF8Sequence reports whether a \x escape is a byte, as in Go's "\xc3\xa9", and not a
// character, as in Python's "\xe9".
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
