package proctor

import (
	textual "encoding"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// This file uses reflection to work out how encoding/json treats a Go type.

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

// hasCustomJSON reports whether a type implements its own JSON or text unmarshalling.
func hasCustomJSON(t reflect.Type) bool {
	return implements[json.Unmarshaler](t) || implements[textual.TextUnmarshaler](t)
}

func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// members returns a struct's fields by their JSON names, with those of embedded
// structs. Any other type has none.
func members(t reflect.Type) (names []string, fields []reflect.StructField) {
	t = pointee(t)
	if t.Kind() != reflect.Struct || hasCustomJSON(t) {
		return nil, nil
	}
	seen := map[reflect.Type]bool{}
	var gather func(reflect.Type)
	gather = func(t reflect.Type) {
		seen[t] = true
		for f := range t.Fields() {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			switch inner := pointee(f.Type); {
			case f.Tag.Get("json") == "-" || f.Name == "_" || inner.PkgPath() == "sync":
			case name != "":
				names, fields = append(names, name), append(fields, f)
			case !f.Anonymous || inner.Kind() != reflect.Struct:
				names, fields = append(names, f.Name), append(fields, f)
			case !seen[inner]:
				gather(inner)
			}
		}
	}
	gather(t)
	return names, fields
}

// visitTypes visits t, and each type that its JSON can hold, once.
func visitTypes(t reflect.Type, seen map[reflect.Type]bool, visit func(reflect.Type)) {
	t = pointee(t)
	if seen[t] {
		return
	}
	seen[t] = true
	visit(t)
	if hasCustomJSON(t) {
		return
	}
	if kind := t.Kind(); kind == reflect.Map || kind == reflect.Slice || kind == reflect.Array {
		visitTypes(t.Elem(), seen, visit)
	}
	_, fields := members(t)
	for _, f := range fields {
		if f.IsExported() {
			visitTypes(f.Type, seen, visit)
		}
	}
}

// checkFieldsExported rejects a state type with an unexported field, which each call would silently reset.
func checkFieldsExported(state reflect.Type) (err error) {
	visitTypes(state, map[reflect.Type]bool{}, func(t reflect.Type) {
		_, fields := members(t)
		for _, f := range fields {
			if !f.IsExported() && !f.Anonymous && err == nil {
				err = fmt.Errorf("the field %s of %s would not last, since the state is kept as JSON; export it, or tag it `json:\"-\"`", f.Name, t)
			}
		}
	})
	return err
}

// entityFields lists the fields of each collection that is a map or a list of structs.
func entityFields(state reflect.Type) map[string][]string {
	all := map[string][]string{}
	names, fields := members(state)
	for i, f := range fields {
		if t := pointee(f.Type); (t.Kind() == reflect.Map || t.Kind() == reflect.Slice) && !hasCustomJSON(t) && !implements[json.Marshaler](pointee(t.Elem())) {
			all[names[i]], _ = members(t.Elem())
		}
	}
	return all
}

// schemaOf returns the JSON Schema of what encoding/json can decode into an A. Types with a special JSON
// form get their schema here, because the library would describe their Go structure and reject valid calls.
func schemaOf[A any]() (*jsonschema.Schema, error) {
	own := map[reflect.Type]*jsonschema.Schema{}
	visitTypes(reflect.TypeFor[A](), map[reflect.Type]bool{}, func(t reflect.Type) {
		switch {
		case t == reflect.TypeFor[json.Number]():
			own[t] = &jsonschema.Schema{Type: "number"}
		case t == reflect.TypeFor[big.Int]():
			own[t] = &jsonschema.Schema{Type: "integer"}
		case t == reflect.TypeFor[time.Time]():
			own[t] = &jsonschema.Schema{Type: "string", Format: "date-time"}
		case t == pointee(reflect.TypeFor[A]()):
		case implements[json.Unmarshaler](t):
			own[t] = &jsonschema.Schema{}
		case hasCustomJSON(t):
			own[t] = &jsonschema.Schema{Type: "string"}
		case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
			own[t] = &jsonschema.Schema{Type: "string", ContentEncoding: "base64"}
		}
	})
	schema, err := jsonschema.ForType(pointee(reflect.TypeFor[A]()), &jsonschema.ForOptions{TypeSchemas: own})
	if err != nil {
		return nil, err
	} else if schema.Type != "object" {
		return nil, fmt.Errorf("its arguments are a %T, and must be a struct", *new(A))
	}
	names, fields := members(reflect.TypeFor[A]())
	for i, f := range fields {
		if p := schema.Properties[names[i]]; p != nil && slices.Contains(strings.Split(f.Tag.Get("json"), ",")[1:], "string") {
			*p = jsonschema.Schema{Type: "string", Description: p.Description}
		}
	}
	return schema, nil
}
