package value

import (
	"errors"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON returns v as compact JSON.
func JSON(v any) string { return string(AppendJSON(make([]byte, 0, 512), v)) }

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
		// The only possible error is invalid UTF-8, which AppendQuote replaces anyway.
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
