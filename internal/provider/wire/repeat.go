package wire

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proctor/proctor/value"
)

// A stream has a chunk for every token, and each chunk is nearly the same as the one
// before. This file avoids parsing what they repeat.

// A PieceTaker is an [Assembler] that can take a piece of a text without the event around it.
type PieceTaker interface {
	// Piece is given an event that Event has just taken. If the event only added a piece of text, Piece
	// returns the key of that string, and a function that does what the same event would do with another piece.
	Piece(data value.Object) (key string, add func(piece string))
}

// A template is the text of a chunk without its piece.
type template struct {
	before, after []byte
	padded        bool
	add           func(piece string)
}

// newTemplate returns the zero template, which nothing fits, unless it is certain where the key's string stands in text.
func newTemplate(text []byte, key string, add func(string)) template {
	text, padded := withoutPadding(text)
	quoted := []byte(`"` + key + `"`)
	before, rest, _ := bytes.Cut(text, quoted)
	rest = bytes.TrimLeft(rest, ": ")
	if !bytes.HasPrefix(rest, []byte(`"`)) {
		return template{}
	}
	end := 1
	for ; end < len(rest) && rest[end] != '"'; end++ {
		if rest[end] == '\\' {
			end++
		}
	}
	if end >= len(rest) {
		return template{}
	}
	// With an escape, the real key could be spelled in another way, and the one that was found be a different one.
	after := rest[end+1:]
	if bytes.Contains(after, quoted) || bytes.IndexByte(before, '\\') >= 0 || bytes.IndexByte(after, '\\') >= 0 {
		return template{}
	}
	return template{bytes.Clone(text[:len(text)-len(rest)]), bytes.Clone(after), padded, add}
}

// take adds the piece of a chunk that fits the template, and reports whether it did.
func (m *template) take(text []byte) bool {
	if m.add == nil {
		return false
	}
	text, padded := withoutPadding(text)
	text, begins := bytes.CutPrefix(text, m.before)
	text, ends := bytes.CutSuffix(text, m.after)
	if !begins || !ends || padded != m.padded {
		return false
	}
	piece, err := jsontext.AppendUnquote(make([]byte, 0, 64), text)
	if err == nil {
		m.add(string(piece))
	}
	return err == nil
}

// withoutPadding cuts off the random letters with which OpenAI ends a chunk to hide its length.
func withoutPadding(text []byte) (rest []byte, padded bool) {
	rest, closed := bytes.CutSuffix(text, []byte(`"}`))
	if closed {
		rest = bytes.TrimRightFunc(rest, func(c rune) bool { return c >= '0' && c <= '9' || c >= 'A' && c <= 'Z' || c >= 'a' && c <= 'z' })
		if rest, padded = bytes.CutSuffix(rest, []byte(`,"obfuscation":"`)); padded {
			return rest, true
		}
	}
	return text, false
}
