package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// checkFile makes sure that writeFile can write the path, and leaves what is
// there as it is.
func checkFile(path string) error {
	if info, err := os.Stat(path); path == "" || err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil
	} else if err == nil && info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder", path)
	}
	file, err := draftOf(path)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

func draftOf(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	return os.OpenFile(fmt.Sprintf("%s.%d.part", path, os.Getpid()), os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o644)
}

// writeFile replaces a file only once its new content is whole. It does nothing
// for the empty path.
func writeFile(path string, write func(io.Writer) error) (err error) {
	if path == "" {
		return nil
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot write %s: %w", path, err)
		}
	}()
	// A link, a pipe or a device is written through, not replaced.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		return cmp.Or(buffered(file, write), file.Close())
	}
	file, err := draftOf(path)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := cmp.Or(buffered(file, write), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func buffered(to io.Writer, write func(io.Writer) error) error {
	w := bufio.NewWriter(to)
	return cmp.Or(write(w), w.Flush())
}
