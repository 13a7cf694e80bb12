package value

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// decoders are pooled, because every chunk of a model's stream is parsed.
var decoders = sync.Pool{New: func() any { return new(decoder) }}

type decoder struct {
	jsontext.Decoder
	input bytes.Buffer
}

// Parse reads exactly one JSON value. Where a key is repeated the last value
// counts, and bytes that are not UTF-8 become U+FFFD, as in encoding/json.
func Parse(text []byte) (any, error) {
	r := reader{dec: decoders.Get().(*decoder), text: string(text), isUTF8: utf8.Valid(text)}
	defer decoders.Put(r.dec)
	r.dec.input = *bytes.NewBuffer(text)
	r.dec.Reset(&r.dec.input, lenient...)
	v := r.value(r.token())
	if errors.Is(r.err, io.EOF) || errors.Is(r.err, io.ErrUnexpectedEOF) {
		return nil, errors.New("the JSON ends too early")
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](r.err); ok {
		return nil, fmt.Errorf("%w at byte %d", syntax.Err, syntax.ByteOffset)
	}
	if end := r.dec.InputOffset(); strings.Trim(r.text[end:], " \t\r\n") != "" {
		return nil, fmt.Errorf("more text follows the JSON value at byte %d", end)
	}
	return v, r.err
}

// A reader builds values from the decoder's tokens. Keys, strings and numbers are
// slices of its one copy of the text, where the decoder would copy each of them.
type reader struct {
	dec    *decoder
	text   string
	isUTF8 bool
	err    error
}

// token returns the next token as it is written. After an error it returns "]",
// which ends every list and object that is open.
func (r *reader) token() string {
	start := r.dec.InputOffset()
	if r.err == nil {
		_, r.err = r.dec.ReadToken()
	}
	if r.err != nil {
		return "]"
	}
	for r.text[start] <= ' ' || r.text[start] == ',' || r.text[start] == ':' {
		start++
	}
	return r.text[start:r.dec.InputOffset()]
}

// value reads the value that begins with the given token.
func (r *reader) value(first string) any {
	switch first[0] {
	case '{':
		// The members are gathered on the stack, so that the object takes no more memory than it needs.
		list := make([]member, 0, 8)
		for key := r.token(); key[0] == '"'; key = r.token() {
			list = append(list, member{key: r.unquote(key), value: r.value(r.token())})
		}
		return Object{}.put(list)
	case '[':
		list := []any{}
		for item := r.token(); item != "]"; item = r.token() {
			list = append(list, r.value(item))
		}
		return list
	case '"':
		return r.unquote(first)
	case 'n':
		return nil
	case 't', 'f':
		return first == "true"
	}
	return Number(first)
}

func (r *reader) unquote(quoted string) string {
	if r.isUTF8 && !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	// The only possible error is invalid Unicode, which AppendUnquote replaces anyway.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, 64), quoted)
	return string(text)
}
