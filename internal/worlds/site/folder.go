package site

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
	"unicode/utf8"

	"github.com/proctor/proctor/internal/scenario/unread"
	"github.com/proctor/proctor/value"
)

// fileFields lists the fields that an entity of a folder observer can have.
var fileFields = []string{"text", "size", "sha256", "link", "folder", "special", "mode"}

// A folder is an observer that remembers what it has read, and reads again only what has changed.
type folder struct {
	Part
	site *Site
	// existed says that the folder has been seen, and wasFolder that it was not a link then.
	existed, wasFolder bool
	modes              *modes
	// rules is nil unless the observer honours .gitignore.
	rules *ignoreRules

	// emptyAtStart has the paths of the folders that held nothing at the first reading.
	emptyAtStart map[string]bool

	// searcher is nil unless an expectation looks for something in the texts of the files.
	searcher *unread.Searcher

	top *node
	// files is the collection, and ignored has the paths that exist but that the rules leave out of it.
	files, ignored value.Object
	// thorough makes the next reading ignore the stamps. A write through a memory map may leave a
	// file's stamp unchanged.
	thorough bool
}

// read returns the collection, already abbreviated. Unchanged entities are shared with the previous result.
func (f *folder) read(ctx context.Context) (value.Object, error) {
	w := folderWalk{folder: f, first: f.top == nil, began: time.Now(), exclude: Words(f.Get("exclude"))}
	if w.first {
		f.top, f.modes, f.emptyAtStart = &node{path: "."}, newModes(f.site), map[string]bool{}
		defer f.modes.seal()
		if f.Bool("gitignore") {
			f.rules = newIgnoreRules(Words(f.Get("include")), f.supplied())
		}
	}
	var err error
	if w.root, err = f.root(); w.root == nil {
		f.searcher.Update(f.files, value.Object{})
		f.top.children, f.files, f.ignored = nil, value.Object{}, value.Object{}
		return f.files, err
	}
	defer w.root.Close()
	err = w.run(ctx)
	was := f.files
	// The nodes already know of these changes, so they are kept even if the walk failed later.
	f.files, f.ignored = f.updated(f.files, w.fileChanges.Object()), f.updated(f.ignored, w.ignoredChanges.Object())
	f.searcher.Update(was, f.files)
	f.thorough = f.thorough && err != nil
	return f.files, err
}

// supplied returns the paths of the scenario's own files within the folder.
func (f *folder) supplied() (names []string) {
	for _, file := range f.site.settings.files {
		if name, inside := within(f.site.path(f.Text("folder")), f.site.path(file.path)); inside {
			names = append(names, name)
		}
	}
	return names
}

// updated applies changes to a collection. A nil value removes its key.
func (f *folder) updated(collection, changes value.Object) value.Object {
	for key, entity := range f.site.Abbreviate(changes).(value.Object).All() {
		if entity == nil {
			collection = collection.Without(key)
		} else if !value.Equal(entity, collection.Get(key)) {
			collection = collection.With(key, entity)
		}
	}
	return collection
}

// root opens the observed folder, without following a link out of the scratch folder. It returns
// nil and no error if the folder was inside the scratch folder and has been removed.
func (f *folder) root() (*os.Root, error) {
	target := f.site.path(f.Text("folder"))
	if info, err := os.Lstat(target); err == nil {
		if f.wasFolder && !info.IsDir() {
			return nil, errors.New("the folder has been replaced by a link or a file")
		}
		f.wasFolder = info.IsDir()
	}
	name, inside := within(f.site.scratch, target)
	if !inside {
		return os.OpenRoot(target)
	}
	base, err := os.OpenRoot(f.site.folder.Path)
	if err != nil {
		return nil, err
	}
	defer base.Close()
	root, err := base.OpenRoot(filepath.Join(filepath.Base(f.site.scratch), name))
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

func isText(content []byte) bool { return utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 }

// Summarize returns the size and the hash that stand in a record for bytes that are not text.
func Summarize(content []byte) value.Object {
	sum := sha256.Sum256(content)
	return value.NewObject("size", len(content), "sha256", hex.EncodeToString(sum[:]))
}
