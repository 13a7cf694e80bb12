package site

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/proctor/proctor/value"
)

const (
	maxEntries     = 10_000
	maxFolderBytes = 64 << 20
	// maxText is the size up to which a file's text is state. Each change to a
	// file is recorded with its whole text, before and after.
	maxText = 1 << 20
)

// fileFields are all that an entity of a folder can have.
var fileFields = []string{"text", "size", "sha256", "link", "folder", "special", "mode"}

type folder struct {
	Part
	site *Site
	// existed says that the folder has been seen, and wasFolder that it was not a link then.
	existed, wasFolder bool
	modes              *modes
}

// read reads every file every time. Times and sizes would miss a quick change.
func (f *folder) read(ctx context.Context) (value.Object, error) {
	if f.modes == nil {
		f.modes = newModes(f.site)
		defer f.modes.seal()
	}
	root, err := f.root()
	if root == nil {
		return value.Object{}, err
	}
	defer root.Close()
	w := folderWalk{root: root, exclude: Words(f.Get("exclude")), folders: f.Bool("folders"), modes: f.modes}
	info, err := root.Stat(".")
	if err != nil {
		return value.Object{}, err
	}
	if mode := f.modes.notable(".", info.Mode()); mode != "" {
		w.files.Add(".", value.NewObject("folder", true, "mode", mode))
	}
	err = w.enter(ctx, ".")
	return w.files.Object(), err
}

// root gives nil and no error for a part of the scratch folder that has been
// removed, with all its files. It follows no link out of the scratch folder.
func (f *folder) root() (*os.Root, error) {
	target := f.site.path(f.Text("folder"))
	if info, err := os.Lstat(target); err == nil {
		if f.wasFolder && !info.IsDir() {
			return nil, errors.New("the folder has been replaced by a link or a file")
		}
		f.wasFolder = info.IsDir()
	}
	inside, err := filepath.Rel(f.site.scratch, target)
	if err != nil || !filepath.IsLocal(inside) {
		return os.OpenRoot(target)
	}
	base, err := os.OpenRoot(f.site.folder.Path)
	if err != nil {
		return nil, err
	}
	defer base.Close()
	root, err := base.OpenRoot(filepath.Join(filepath.Base(f.site.scratch), inside))
	switch {
	case err == nil:
		f.existed = true
	case !errors.Is(err, fs.ErrNotExist):
	case f.existed:
		err = nil
	default:
		err = errAbsent
	}
	return root, err
}

type folderWalk struct {
	root           *os.Root
	exclude        []string
	folders        bool
	modes          *modes
	files          value.Builder
	entries, bytes int64
}

func (w *folderWalk) enter(ctx context.Context, name string) error {
	dir, err := w.root.Open(name)
	if err != nil {
		return err
	}
	// Only one more than fits is asked for, however many there are.
	list, err := dir.ReadDir(maxEntries + 1)
	dir.Close()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	slices.SortFunc(list, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	for _, entry := range list {
		inner := path.Join(name, entry.Name())
		if len(list) <= maxEntries && w.excludes(inner) {
			continue
		}
		w.entries++
		if w.entries > maxEntries || len(list) > maxEntries {
			return fmt.Errorf("the folder holds more than %d files and folders; observe a smaller one, or `exclude` some", maxEntries)
		}
		// A server's temporary file may be gone by now.
		if err := errors.Join(ctx.Err(), w.visit(ctx, inner, entry)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// excludes matches a pattern with a slash against the path, and any other against the name.
func (w *folderWalk) excludes(name string) bool {
	return slices.ContainsFunc(w.exclude, func(pattern string) bool {
		pattern, subject := strings.TrimSuffix(pattern, "/"), name
		if !strings.Contains(pattern, "/") {
			subject = path.Base(name)
		}
		fits, _ := path.Match(path.Clean(pattern), subject) // the settings were checked
		return fits
	})
}

func (w *folderWalk) visit(ctx context.Context, name string, entry fs.DirEntry) error {
	key := name
	if !utf8.ValidString(key) {
		key = strconv.Quote(key)
	}
	info, err := w.root.Lstat(name)
	if err != nil {
		return err
	}
	mode := w.modes.notable(name, info.Mode())
	add := func(entity value.Object) {
		if mode != "" {
			entity = entity.With("mode", mode)
		}
		w.files.Add(key, entity)
	}
	switch {
	case entry.IsDir():
		if w.folders || mode != "" {
			add(value.NewObject("folder", true))
		}
		return w.enter(ctx, name)
	case entry.Type() == fs.ModeSymlink:
		target, err := w.root.Readlink(name)
		if err == nil {
			w.files.Add(key, value.NewObject("link", target))
		}
		return err
	case !entry.Type().IsRegular():
		// Reading a pipe would never end.
		w.files.Add(key, value.NewObject("special", true))
		return nil
	}
	content, err := w.content(name)
	switch {
	case err != nil:
	case len(content) <= maxText && isText(content):
		add(value.NewObject("text", string(content)))
	default:
		add(Summarize(content))
	}
	return err
}

func (w *folderWalk) content(name string) ([]byte, error) {
	file, err := w.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	w.bytes += info.Size()
	if w.bytes > maxFolderBytes {
		return nil, fmt.Errorf("with %s the folder holds more than %d MiB; observe a smaller one, or `exclude` some", name, maxFolderBytes>>20)
	}
	content := make([]byte, info.Size())
	n, err := io.ReadFull(file, content)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		// It was cut short meanwhile.
		err = nil
	}
	return content[:n], err
}

func isText(content []byte) bool { return utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 }

// Summarize returns the size and the hash that stand in a record for bytes that are not text.
func Summarize(content []byte) value.Object {
	sum := sha256.Sum256(content)
	return value.NewObject("size", len(content), "sha256", hex.EncodeToString(sum[:]))
}
