package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
)

func writeZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}

// writeTarball does without tar's AddFS, which records the builder's user name.
func writeTarball(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := fs.ReadFile(files, path)
		if err == nil {
			err = archive.WriteHeader(&tar.Header{Name: path, Size: info.Size(), Mode: int64(info.Mode().Perm()), ModTime: info.ModTime()})
		}
		if err == nil {
			_, err = archive.Write(content)
		}
		return err
	})
	return errors.Join(err, archive.Close(), compressed.Close())
}
