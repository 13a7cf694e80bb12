package proctor

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// encoding is that of encoding/json, but writes a nil map or slice as an empty
// one. A collection then has a count of 0, and a tool can add to it at once.
var encoding = json.JoinOptions(
	jsonv1.DefaultOptionsV1(), json.FormatNilMapAsNull(false), json.FormatNilSliceAsNull(false), jsontext.EscapeForHTML(false),
	// Without this, the v2 encoder would write a json.Number as a string.
	json.WithMarshalers(json.MarshalFunc(func(n stdjson.Number) ([]byte, error) { return stdjson.Marshal(n) })),
)

func encode(data any) (any, error) {
	text, err := json.Marshal(data, encoding)
	if err != nil {
		return nil, err
	}
	return value.Parse(text)
}

func snapshot[S any](state *S) (world.State, error) {
	v, err := encode(state)
	o, ok := v.(value.Object)
	if err == nil && !ok {
		err = fmt.Errorf("the world's state is a %T, and must be a struct of collections", *state)
	}
	// Restore the collections that omitempty dropped, so that an empty one still has a count of 0.
	names, fields := members(reflect.TypeFor[S]())
	for i, f := range fields {
		switch kind := f.Type.Kind(); {
		case o.Has(names[i]) || hasCustomJSON(f.Type):
		case kind == reflect.Map:
			o = o.With(names[i], value.Object{})
		case kind == reflect.Slice:
			o = o.With(names[i], []any{})
		default:
			zero, _ := encode(reflect.Zero(f.Type).Interface()) // omitted because it had its zero value
			o = o.With(names[i], zero)
		}
	}
	return o, err
}

// checkNameCase rejects a key that matches a field only if case is ignored. encoding/json
// would accept it, and overwrite the value that it should have been merged with.
func checkNameCase[S any](v any) error {
	anyNumber := json.UnmarshalFunc(func([]byte, *stdjson.Number) error { return nil })
	err := json.Unmarshal(value.AppendJSON(nil, v), new(S), jsonv1.DefaultOptionsV1(), json.WithUnmarshalers(anyNumber),
		json.MatchCaseInsensitiveNames(false), json.RejectUnknownMembers(true), jsonv1.ReportErrorsWithLegacySemantics(false))
	if unknown, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, json.ErrUnknownName) {
		return fmt.Errorf("unknown field %q; write it in the case of its JSON name", unknown.JSONPointer.LastToken())
	}
	return nil
}

// decode unmarshals a value strictly. A number stored in an `any` keeps its digits, because
// rounding it would show up as a change that no tool made.
func decode(v, into any) error {
	dec := stdjson.NewDecoder(bytes.NewReader(value.AppendJSON(nil, v)))
	dec.DisallowUnknownFields()
	dec.UseNumber()
	return dec.Decode(into)
}

// normalizeIntegers writes 3.0 as 3. JSON Schema takes it for an integer, and
// encoding/json does not.
func normalizeIntegers(v any) any {
	return walk.Map(v, nil, func(leaf any) any {
		if i, ok := value.Int(leaf); ok {
			return value.From(i)
		}
		return leaf
	})
}
