package site

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// maxCopyBytes limits the size of a copy, since an agent can create a huge sparse file at no cost.
const maxCopyBytes = 8 << 30

// copyFolder keeps modes and times, on which build tools rely. It copies a link as a
// link, and leaves out pipes, sockets and the named files.
func copyFolder(ctx context.Context, from, to string, leaveOut []string) error {
	source, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer source.Close()
	room, leaveOut := int64(maxCopyBytes), slices.Sorted(slices.Values(leaveOut))
	var visit func(name string) error
	visit = func(name string) error {
		if _, found := slices.BinarySearch(leaveOut, name); found {
			return nil
		}
		info, err := source.Lstat(name)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		target := filepath.Join(to, name)
		if info.Mode().Type() == fs.ModeSymlink {
			destination, err := source.Readlink(name)
			return cmp.Or(err, os.Symlink(destination, target))
		}
		if !info.IsDir() && !info.Mode().IsRegular() {
			return nil
		}
		if room -= info.Size(); room < 0 {
			return fmt.Errorf("with %s the workspace holds more than %d GiB, which is too much to copy", name, maxCopyBytes>>30)
		}
		original, err := source.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer original.Close()
		if !info.IsDir() {
			return copyFile(original, info, target)
		}
		names, err := original.Readdirnames(0)
		err = cmp.Or(err, os.Mkdir(target, info.Mode().Perm()|0o700))
		for _, inner := range names {
			if err == nil {
				err = visit(filepath.Join(name, inner))
			}
		}
		return err
	}
	return visit(".")
}

func copyFile(original *os.File, info fs.FileInfo, target string) error {
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, io.LimitReader(original, info.Size()))
	return errors.Join(err, file.Close(), os.Chtimes(target, info.ModTime(), info.ModTime()))
}
