package evidence

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/proctor/proctor/internal/document"
)

// CheckPath says why a report could not be written to path, and leaves nothing there.
func CheckPath(path string) error {
	return withDraft(path, func(*os.File, string) error { return nil })
}

// Write puts a whole report at path, where only its owner can read it. It
// replaces an earlier report or an empty file, and nothing else.
func (r *Report) Write(path string) error {
	return withDraft(path, func(draft *os.File, final string) error {
		err := json.MarshalWrite(draft, r, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
		if err == nil {
			_, err = draft.WriteString("\n")
		}
		if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
			return err
		}
		return os.Rename(draft.Name(), final)
	})
}

// withDraft gives use a new file, with the mode 0600, beside the final one.
func withDraft(path string, use func(draft *os.File, final string) error) error {
	final, err := replaceable(path)
	var draft *os.File
	if err == nil {
		draft, err = os.CreateTemp(filepath.Dir(final), ".evidence-*")
	}
	if err == nil {
		defer os.Remove(draft.Name())
		defer draft.Close()
		err = use(draft, final)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no folder %s", filepath.Dir(final))
	}
	if err != nil {
		return fmt.Errorf("cannot write the evidence to %s: %w", path, cause(err))
	}
	return nil
}

// replaceable returns the file that path stands for.
func replaceable(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return path, nil
	case err != nil:
		return path, err
	case !info.Mode().IsRegular():
		return path, errors.New("it is not a regular file")
	case info.Size() > 0:
		if _, err := Read(path); err != nil {
			return path, errors.New("the file there is not a report that could be replaced; remove it, or choose another name")
		}
	}
	return filepath.EvalSymlinks(path)
}

func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// Read refuses a file that has any field beyond the allowlist.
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
	// Only a file that gets as far as its schema is worth a complaint in detail.
	if _ = json.Unmarshal(text, &head); head.Schema != schema {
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
