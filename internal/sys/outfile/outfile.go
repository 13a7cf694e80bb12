// Package outfile writes the files that a user asks for. If writing fails, an existing file stays as it was.
package outfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Check makes sure that Replace can write the path, and leaves what is
// there as it is.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder", path)
	}
	if path == "" || writtenThrough(path) {
		return nil
	}
	file, err := createPart(path, 0o600)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

// writtenThrough reports whether path is a link, a pipe or a device, which is not replaced.
func writtenThrough(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.Mode().IsRegular()
}

// createPart creates the temporary file beside path that will be renamed to it.
func createPart(path string, mode fs.FileMode) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	return os.OpenFile(path+"."+rand.Text()[:8]+".part", os.O_CREATE|os.O_EXCL|os.O_WRONLY, mode)
}

// Replace replaces a file only once its new content is whole. It does nothing
// for the empty path.
func Replace(path string, write func(io.Writer) error) error {
	return ReplaceWithMode(path, 0o644, write)
}

// ReplaceWithMode is [Replace] for a file that needs the given permissions.
func ReplaceWithMode(path string, mode fs.FileMode, write func(io.Writer) error) (err error) {
	if path == "" {
		return nil
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot write %s: %w", path, err)
		}
	}()
	if writtenThrough(path) {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		return cmp.Or(Buffered(file, write), file.Close())
	}
	file, err := createPart(path, mode)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := cmp.Or(Buffered(file, write), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Buffered calls write with a buffered writer on to, and then flushes it.
func Buffered(to io.Writer, write func(io.Writer) error) error {
	w := bufio.NewWriter(to)
	return cmp.Or(write(w), w.Flush())
}

// Create writes a file that must not exist yet.
func Create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; name another file", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
