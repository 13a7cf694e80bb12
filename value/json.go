package value

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Parse reads exactly one JSON value. Where a key is repeated the last value
// counts, and bytes that are not UTF-8 become U+FFFD, as in encoding/json.
func Parse(text []byte) (any, error) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	v, err := read(dec)
	if err != nil {
		return nil, syntaxError(err)
	}
	end := dec.InputOffset()
	if _, err := dec.ReadToken(); err != io.EOF { //nolint:errorlint // a wrapped EOF would be a second, unfinished value
		return nil, fmt.Errorf("more text follows the JSON value at byte %d", end)
	}
	return v, nil
}

func syntaxError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON ends too early")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%w at byte %d", syntax.Err, syntax.ByteOffset)
	}
	return err
}

func read(dec *jsontext.Decoder) (any, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case 'n':
		return nil, nil
	case 't', 'f':
		return token.Bool(), nil
	case '"':
		return token.String(), nil
	case '0':
		return Number(token.String()), nil
	case '[':
		list := []any{}
		for dec.PeekKind() != ']' {
			item, err := read(dec)
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		_, err = dec.ReadToken()
		return list, err
	}
	var b Builder
	for dec.PeekKind() != '}' {
		if token, err = dec.ReadToken(); err != nil {
			return nil, err
		}
		key := token.String()
		item, err := read(dec)
		if err != nil {
			return nil, err
		}
		b.Add(key, item)
	}
	_, err = dec.ReadToken()
	return b.Object(), err
}

// JSON returns v as compact JSON.
func JSON(v any) string { return string(AppendJSON(nil, v)) }

// AppendJSON appends v to text as compact JSON.
func AppendJSON(text []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(text, "null"...)
	case bool:
		return strconv.AppendBool(text, v)
	case Number:
		return append(text, v...)
	case string:
		// The only error is for invalid UTF-8, which it has then replaced.
		text, _ = jsontext.AppendQuote(text, v)
		return text
	case []any:
		text = append(text, '[')
		for i, item := range v {
			if i > 0 {
				text = append(text, ',')
			}
			text = AppendJSON(text, item)
		}
		return append(text, ']')
	case Object:
		text = append(text, '{')
		start := len(text)
		for key, item := range v.All() {
			if len(text) > start {
				text = append(text, ',')
			}
			text, _ = jsontext.AppendQuote(text, key)
			text = AppendJSON(append(text, ':'), item)
		}
		return append(text, '}')
	}
	return AppendJSON(text, From(v))
}

// String returns o as compact JSON.
func (o Object) String() string { return JSON(o) }

// MarshalJSON implements json.Marshaler.
func (o Object) MarshalJSON() ([]byte, error) { return AppendJSON(nil, o), nil }

// UnmarshalJSON implements json.Unmarshaler. Null gives the empty object.
func (o *Object) UnmarshalJSON(text []byte) error {
	v, err := Parse(text)
	if err != nil {
		return err
	}
	parsed, ok := v.(Object)
	if !ok && v != nil {
		return errors.New("the JSON value is not an object")
	}
	*o = parsed
	return nil
}
