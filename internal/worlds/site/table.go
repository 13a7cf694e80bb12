package site

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// maxRows bounds a collection that is made of rows or of JSON.
const maxRows = 100_000

// entitiesIn reads an object of entities by id, or a list of entities with keys.
func entitiesIn(text []byte, p Part) (value.Object, error) {
	v, err := value.Parse(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if err != nil {
		// The error is not wrapped, because JSON that ends early would then look like a broken connection.
		return value.Object{}, fmt.Errorf("it gave no JSON: %s", err.Error())
	}
	switch v := v.(type) {
	case value.Object:
		if v.Len() > maxRows {
			return value.Object{}, errTooManyRows
		}
		return v, nil
	case []any:
		t := table{keys: p.keys()}
		for _, row := range walk.Objects(v) {
			if err := t.add(row); err != nil {
				return value.Object{}, err
			}
		}
		return t.rows.Object(), nil
	}
	return value.Object{}, errors.New("its JSON is neither an object nor a list")
}

var errTooManyRows = fmt.Errorf("it gave more than %d rows; select fewer", maxRows)

// A missingKey is the failure of a row that lacks a field of the key.
type missingKey struct{ error }

// A table builds a collection from rows.
type table struct {
	keys  []string
	rows  value.Builder
	count int
}

// add refuses two rows with one key, since a change to the first would go unseen.
func (t *table) add(row value.Object) error {
	t.count++
	if t.count > maxRows {
		return errTooManyRows
	}
	var parts []string
	for _, key := range t.keys {
		if !row.Has(key) {
			return missingKey{fmt.Errorf("row %d has no %q to be its `key`; %s", t.count, key, suggest.Hint(key, row.Keys()))}
		} else if row.Get(key) == nil {
			return fmt.Errorf("the key %q of row %d is null", key, t.count)
		}
		parts = append(parts, expr.TextOrEmpty(row.Get(key)))
	}
	if id := strings.Join(parts, "/"); !t.rows.Add(id, row) {
		return fmt.Errorf("two rows have the key %q; `key` must name fields that tell all rows apart", id)
	}
	return nil
}
