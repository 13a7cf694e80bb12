package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

const (
	// MaxFile bounds a file that people write, and MaxDump one that a program wrote.
	MaxFile = 64 << 20
	MaxDump = 256 << 20
	// maxDepth bounds the nesting of a file.
	maxDepth = 200
	// A parsed value can take a hundred times the memory of its text, so the number of values is
	// estimated before parsing, by counting separators.
	maxJSONValues = 5_000_000
	maxYAMLMarks  = 2_000_000
)

// Open opens a file to read. It refuses a pipe or a device, which might never
// answer or never end.
func Open(path string) (*os.File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, cannotRead(path, err)
	case info.IsDir():
		return nil, cannotRead(path, errors.New("it is a folder"))
	case !info.Mode().IsRegular() && path != os.DevNull:
		return nil, cannotRead(path, errors.New("it is a pipe or a device; save its content to a file"))
	}
	file, err := os.Open(path)
	return file, cannotRead(path, err)
}

// Read returns the content of a file that has at most so many bytes.
func Read(path string, most int64) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, cannotRead(path, err)
	}
	var content bytes.Buffer
	if info.Size() <= most {
		content.Grow(int(info.Size()) + bytes.MinRead)
		// The file may have grown since Stat.
		_, err = content.ReadFrom(io.LimitReader(file, most+1))
	}
	if max(info.Size(), int64(content.Len())) > most {
		return nil, cannotRead(path, fmt.Errorf("it is larger than %d MiB", most>>20))
	}
	return content.Bytes(), cannotRead(path, err)
}

func cannotRead(path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "cannot read", Path: path, Err: Cause(err)}
}

// Cause returns a file's error without its operation and path, for a message that gives those itself.
func Cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// FitsJSON reports whether JSON text has few enough values to be parsed, and
// adds the mistake if not.
func FitsJSON(file string, text []byte, problems *Problems) bool {
	values, quoted := 0, false
	for i := 0; i < len(text) && len(text) > maxJSONValues; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == '[' || c == '{'):
			values++
			if values > maxJSONValues {
				problems.Add(Pos{File: file}, "the file has more than %d values", maxJSONValues)
				return false
			}
		}
	}
	return true
}

// fitsYAML also counts the marks inside strings, since only a parser could tell those apart.
func fitsYAML(file string, text []byte, problems *Problems) bool {
	marks := 0
	for _, mark := range []string{"\n", ",", "[", "{", "- ", "? ", "\u0085", "\u2028", "\u2029"} {
		marks += bytes.Count(text, []byte(mark))
	}
	if marks > maxYAMLMarks {
		problems.Add(Pos{File: file}, "the file has more than %d lines, commas and brackets; data of this size belongs in a JSON file", maxYAMLMarks)
	}
	return marks <= maxYAMLMarks
}
