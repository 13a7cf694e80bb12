package site

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/proctor/proctor/value"
)

// maxEntries is a variable so that a test need not make so many files.
var maxEntries = 100_000

const (
	maxFolderBytes = 512 << 20
	// maxText is the size up to which a file's text is state.
	maxText = 1 << 20
)

// A node is what is remembered of one file or folder between two readings.
type node struct {
	name, path string
	// stamp is zero if the node has to be read again.
	stamp stamp
	size  int64
	// isFolder says that it is a folder whose content is observed. children are sorted by name.
	isFolder bool
	children []*node
	// ignored says that it fits a rule of .gitignore, or lies in a folder that does.
	ignored bool
}

func (n *node) key() string {
	if !utf8.ValidString(n.path) {
		return strconv.Quote(n.path)
	}
	return n.path
}

// A folderWalk is one reading of a folder.
type folderWalk struct {
	*folder
	root    *os.Root
	first   bool
	began   time.Time
	exclude []string

	fileChanges, ignoredChanges value.Builder
	entries                     int
	bytes                       int64
}

func (w *folderWalk) run(ctx context.Context) error {
	info, err := w.root.Stat(".")
	if err != nil {
		return err
	}
	w.fileChanges.Add(".", nil)
	if mode := w.modes.notable(".", info.Mode()); mode != "" {
		w.fileChanges.Add(".", value.NewObject("folder", true, "mode", mode))
	}
	_, err = w.enter(ctx, w.top, true)
	return err
}

// enter visits the entries of a folder. If list is set, it lists the folder again first, and
// reports whether it is empty.
func (w *folderWalk) enter(ctx context.Context, n *node, list bool) (empty bool, err error) {
	dir, err := w.open(n.path)
	if err != nil {
		return false, err
	}
	defer dir.Close()
	if list {
		// Read at most one name more than the limit, however large the folder is.
		names, err := dir.Readdirnames(maxEntries + 1)
		if err != nil && !errors.Is(err, io.EOF) {
			return false, err
		} else if len(names) > maxEntries {
			return false, errTooMany()
		}
		if w.first && w.rules != nil {
			if err := w.rules.learn(w.root, n.path, names); err != nil {
				return false, err
			}
		}
		empty = len(names) == 0
		w.setChildren(n, names)
	}
	for _, child := range n.children {
		if w.entries++; w.entries > maxEntries {
			return false, errTooMany()
		}
		if err := w.visit(ctx, n, child, stampOf(dir, child.name, w.began)); errors.Is(err, fs.ErrNotExist) {
			// A server's temporary file may be gone by now.
			w.forget(child)
		} else if err != nil {
			return false, err
		}
	}
	return empty, ctx.Err()
}

func errTooMany() error {
	return fmt.Errorf("the folder holds more than %d files and folders; observe a smaller one, or `exclude` some", maxEntries)
}

// open opens a file without blocking, in case it has just been replaced by a pipe.
func (w *folderWalk) open(name string) (*os.File, error) {
	return w.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (w *folderWalk) setChildren(n *node, names []string) {
	slices.Sort(names)
	old := make(map[string]*node, len(n.children))
	for _, child := range n.children {
		old[child.name] = child
		if _, stays := slices.BinarySearch(names, child.name); !stays {
			w.forget(child)
		}
	}
	n.children = nil
	for _, name := range names {
		if child := old[name]; child != nil {
			n.children = append(n.children, child)
		} else if inner := path.Join(n.path, name); w.rules != nil || !w.excludes(inner) {
			// With ignore rules, an excluded path needs a node too, so that it appears in the
			// ledger of ignored paths.
			n.children = append(n.children, &node{name: name, path: inner})
		}
	}
}

// forget removes a node, and all that is in it, from the state.
func (w *folderWalk) forget(n *node) {
	w.setChildren(n, nil)
	w.fileChanges.Add(n.key(), nil)
	w.ignoredChanges.Add(n.key(), nil)
	if w.emptyAtStart[n.path] && !w.listsEmptyFolders() {
		// An initially empty folder has no entity to remove, so its removal is recorded as `folder: false`.
		w.fileChanges.Add(n.key(), value.NewObject("folder", false))
	}
	n.stamp, n.size, n.isFolder = stamp{}, 0, false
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

// visit reads a node again unless its stamp shows that it has not changed. The stamp
// was taken first, so a change during the reading is noticed the next time.
func (w *folderWalk) visit(ctx context.Context, parent, n *node, now stamp) error {
	if now == n.stamp && now != (stamp{}) && !w.thorough {
		if n.isFolder {
			_, err := w.enter(ctx, n, false)
			return err
		}
		return w.count(n)
	}
	n.stamp = stamp{}
	info, err := w.root.Lstat(n.path)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	if n.isFolder && !info.IsDir() {
		w.forget(n)
	}
	if w.rules != nil {
		// Matching is slow, and makes no difference to a tracked file.
		n.ignored = parent.ignored || (info.IsDir() || !w.rules.keeps(n.path)) && w.rules.match(n.path, info.IsDir())
		if n.ignored && !w.rules.keeps(n.path) || w.excludes(n.path) {
			w.forget(n)
			w.ignoredChanges.Add(n.key(), true)
			n.stamp = now
			return nil
		} else if w.ignored.Has(n.key()) {
			w.ignoredChanges.Add(n.key(), nil)
		}
	}
	if n.isFolder, n.size = info.IsDir(), 0; n.isFolder {
		err = w.readFolder(ctx, n, info)
	} else {
		err = w.readFile(ctx, n, info)
	}
	if err == nil {
		n.stamp = now
	}
	return err
}

func (w *folderWalk) count(n *node) error {
	if w.bytes += n.size; w.bytes > maxFolderBytes {
		return fmt.Errorf("with %s the folder holds more than %d MiB; observe a smaller one, or `exclude` some", n.path, maxFolderBytes>>20)
	}
	return nil
}

// listsEmptyFolders reports whether the folders that are empty at the start are in the collection.
func (f *folder) listsEmptyFolders() bool { return f.Bool("folders") || f.rules != nil }

// readFolder visits a folder's entries. The folder gets an entity of its own only if `folders` asks
// for that, or if its files cannot show its state, as when it is new and empty.
func (w *folderWalk) readFolder(ctx context.Context, n *node, info fs.FileInfo) error {
	// Add the key now, so that the folder comes before its files.
	w.fileChanges.Add(n.key(), w.files.Get(n.key()))
	mode := w.modes.notable(n.path, info.Mode())
	empty, err := w.enter(ctx, n, true)
	if err != nil {
		return err
	}
	if w.first && empty {
		w.emptyAtStart[n.path] = true
	}
	isNew := !w.modes.start[n.path].IsDir()
	if w.Bool("folders") || mode != "" || empty && isNew && !n.ignored || w.emptyAtStart[n.path] && w.listsEmptyFolders() {
		w.add(n, value.NewObject("folder", true), mode)
	} else {
		w.fileChanges.Add(n.key(), nil)
	}
	return nil
}

func (w *folderWalk) add(n *node, entity value.Object, mode string) {
	if mode != "" {
		entity = entity.With("mode", mode)
	}
	w.fileChanges.Add(n.key(), entity)
}

func (w *folderWalk) readFile(ctx context.Context, n *node, info fs.FileInfo) error {
	mode := w.modes.notable(n.path, info.Mode())
	switch {
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := w.root.Readlink(n.path)
		if err == nil {
			w.add(n, value.NewObject("link", target), "")
		}
		return err
	case !info.Mode().IsRegular():
		// Reading a pipe would never end.
		w.add(n, value.NewObject("special", true), "")
		return nil
	}
	n.size = info.Size()
	if err := w.count(n); err != nil {
		return err
	}
	file, err := w.open(n.path)
	if err != nil {
		return err
	}
	defer file.Close()
	entity, err := contentOf(file, n.size)
	if err == nil {
		err = w.searcher.Search(ctx, n.key(), entity, io.NewSectionReader(file, 0, n.size))
	}
	if err == nil {
		w.add(n, entity, mode)
	}
	return err
}

// contentOf reads at most size bytes. The file may have been cut short meanwhile.
func contentOf(file io.Reader, size int64) (value.Object, error) {
	if size > maxText {
		hash := sha256.New()
		n, err := io.Copy(hash, io.LimitReader(file, size))
		return value.NewObject("size", n, "sha256", hex.EncodeToString(hash.Sum(nil))), err
	}
	content := make([]byte, size)
	n, err := io.ReadFull(file, content)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return value.Object{}, err
	} else if !isText(content[:n]) {
		return Summarize(content[:n]), nil
	}
	return value.NewObject("text", string(content[:n])), nil
}
