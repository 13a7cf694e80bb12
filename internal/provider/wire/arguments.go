package wire

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proctor/proctor/value"
)

// Arguments gathers the fragments of one call's arguments.
type Arguments struct {
	text []byte
	// last is where the latest fragment starts.
	last int
	// unchained is true if some fragment did not start with the previous one, so the fragments are not cumulative.
	unchained bool
}

// Fragment returns v as text. It should be a string of JSON, but some servers send the JSON value itself.
func Fragment(v any, reply *Reply) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	}
	reply.Tolerate(ObjectArguments)
	return value.JSON(v)
}

// Add appends a fragment.
func (a *Arguments) Add(fragment string) {
	if fragment == "" {
		return
	}
	end := len(a.text)
	a.text = append(a.text, fragment...)
	a.unchained = a.unchained || !bytes.HasPrefix(a.text[end:], a.text[a.last:end])
	a.last = end
}

// Blank reports whether nothing but white space has come.
func (a *Arguments) Blank() bool { return len(bytes.TrimSpace(a.text)) == 0 }

// Whole reports whether what has come is a whole object.
func (a *Arguments) Whole() bool {
	return isObject(a.text) || a.restated()
}

// restated reports whether the latest fragment is the whole object. Some servers repeat all earlier text in each
// fragment, and others send the pieces and then the whole.
func (a *Arguments) restated() bool {
	last := a.text[a.last:]
	return (!a.unchained || bytes.Equal(a.text[:a.last], last)) && isObject(last)
}

// Empty reports whether what has come is exactly {}.
func (a *Arguments) Empty() bool { return string(a.text) == "{}" }

// Text returns the arguments. It undoes what a server did to them on the way,
// but never repairs the model's own text.
func (a *Arguments) Text(reply *Reply) string {
	switch rest, placeholder := bytes.CutPrefix(a.text, []byte("{}")); {
	case a.last == 0 || isObject(a.text):
	case a.restated():
		reply.Tolerate(Cumulative)
		return string(a.text[a.last:])
	case placeholder && isObject(rest):
		reply.Tolerate(Placeholder)
		return string(rest)
	}
	return string(a.text)
}

func isObject(text []byte) bool {
	text = bytes.Trim(text, " \t\r\n")
	return bytes.HasSuffix(text, []byte("}")) && jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Whole reports whether the call's arguments are a JSON object.
func (c Call) Whole() bool { return isObject([]byte(c.Arguments)) }

// Input returns the arguments as the history holds them. Text that is not a JSON object is wrapped in one. Servers
// would otherwise reject the history, and the model's mistake would look like the provider's error.
func (c Call) Input() value.Object {
	if strings.TrimSpace(c.Arguments) == "" {
		return value.Object{}
	}
	if v, err := value.Parse([]byte(c.Arguments)); err == nil {
		if input, ok := v.(value.Object); ok {
			return input
		}
	}
	return value.NewObject("invalid_arguments", c.Arguments)
}

// InputText is [Call.Input] as a string, with the model's own spacing.
func (c Call) InputText() string {
	if c.Whole() {
		return c.Arguments
	}
	return c.Input().String()
}
