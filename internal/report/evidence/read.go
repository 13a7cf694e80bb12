package evidence

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/proctor/proctor/internal/scenario/document"
)

// Read reads a report. It refuses a file that has any field outside the allowlist.
func Read(path string) (*Report, error) {
	content, err := document.Read(path, document.MaxDump)
	if err != nil {
		return nil, err
	}
	var problems document.Problems
	text := document.Decode(path, content, &problems)
	if text == nil {
		return nil, problems
	}
	var head struct {
		Schema any `json:"schema"`
	}
	// Detailed errors are given only for a file that names the right schema.
	_ = json.Unmarshal(text, &head)
	if head.Schema != schema {
		return nil, fmt.Errorf("%s is not a report in the format %s, which `proctor run --evidence FILE` writes", path, schema)
	}
	r := &Report{}
	if err = json.Unmarshal(text, r, json.RejectUnknownMembers(true)); err == nil {
		return r, nil
	}
	offset, what := int64(0), err.Error()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, what = syntax.ByteOffset, "this is not JSON: "+syntax.Err.Error()
	} else if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		offset, what = meaning.ByteOffset, string(meaning.JSONPointer)+" has a value of the wrong kind"
		if errors.Is(err, json.ErrUnknownName) {
			what = string(meaning.JSONPointer) + " is not a field that evidence may have"
		}
	}
	return nil, fmt.Errorf("%s:%d: %s", path, 1+bytes.Count(text[:min(int(offset), len(text))], []byte("\n")), what)
}
