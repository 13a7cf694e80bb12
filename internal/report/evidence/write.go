package evidence

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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
