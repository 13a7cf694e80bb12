package site

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/value"
)

// This file reads the setting `files`, and writes those files into a folder.

// A file is one that each trial starts with, or that an observer brings.
type file struct {
	// path is relative to the scratch folder, with slashes.
	path    string
	content []byte
	link    string
	// inline says that the content stood in the scenario, and so may hold placeholders.
	inline, folder, executable bool
	// whole says that a folder is a copy, and takes the place of whatever was at its path.
	whole bool
}

// readFiles reads the `files` setting at the given path. Copied folders come first, so that a
// single file can be put into one.
func (r *reader) readFiles(given value.Object, at ...string) []file {
	var copied, files []file
	taken := map[string]string{}
	for name, v := range given.All() {
		at := append(slices.Clip(at), name)
		f := file{path: relative(name), folder: strings.HasSuffix(name, "/")}
		source, named := v.(value.Object)
		if !inScratch(name) || f.path == "." && !named {
			r.report(at, "%q is not inside the scratch folder; a file's path must be relative, and must not lead out by ..", name)
			continue
		}
		if other, ok := taken[f.path]; ok {
			r.report(at, "%q and %q are the same file", other, name)
		}
		taken[f.path] = name
		switch from := strings.TrimPrefix(source.Text("from"), worldfile.Here+"/"); {
		case !named && f.folder && expr.TextOrEmpty(v) != "":
			r.report(at, "%q ends in a slash, so it is a folder and takes no content", name)
		case !named:
			f.content, f.inline = []byte(expr.TextOrEmpty(v)), true
		case from != "":
			at = append(at, "from")
			if listing, err := worldfile.Read(r.ctx, from+"/", at...); err == nil {
				copied = append(copied, r.readFolder(at, f.path, listing)...)
				taken[f.path] += "/"
				continue
			} else if f.folder || f.path == "." || errors.Is(err, worldfile.ErrTooManyFiles) {
				r.report(at, "%v", err)
			} else if read, err := worldfile.Read(r.ctx, from, at...); err != nil {
				r.report(at, "%v", err)
			} else {
				f.content = read.Content()
				r.noteSource(at, read)
			}
		}
		files = append(files, f)
	}
	for _, inner := range slices.Sorted(maps.Keys(taken)) {
		for parent := path.Dir(inner); parent != "."; parent = path.Dir(parent) {
			if name, ok := taken[parent]; ok && !strings.HasSuffix(name, "/") {
				r.report(append(slices.Clip(at), taken[inner]), "%q is a file, so it cannot hold %q", name, taken[inner])
			}
		}
	}
	// In this order, a folder comes before what is inside it.
	slices.SortStableFunc(copied, func(a, b file) int { return strings.Compare(a.path, b.path) })
	return append(copied, files...)
}

func (r *reader) readFolder(at []string, to string, listing worldfile.File) []file {
	r.noteSource(at, listing)
	var entries []worldfile.Entry
	if err := json.Unmarshal(listing.Content(), &entries); err != nil {
		r.report(at, "the stored list of the files in %s is damaged", listing.Name())
	}
	files := []file{{path: to, folder: true, whole: to != "."}}
	for _, entry := range entries {
		f := file{path: path.Join(to, entry.Path), link: entry.Link, folder: entry.Folder, executable: entry.Executable}
		if !f.folder && f.link == "" {
			read, err := listing.Beside(entry.Path)
			if err != nil {
				r.report(at, "%v", err)
				break
			}
			f.content = read.Content()
		}
		files = append(files, f)
	}
	return files
}

// noteSource hides the source of an observer's files from an untrusted agent, and refuses to copy
// the scenario's own file into the workspace.
func (r *reader) noteSource(at []string, f worldfile.File) {
	source, err := filepath.Abs(f.Name())
	if err != nil || !r.settings.untrusted {
		return
	}
	holds := func(file string) bool {
		_, inside := within(source, file)
		return inside
	}
	if at[0] != "files" {
		r.settings.hidden = append(r.settings.hidden, source)
	} else if slices.ContainsFunc(worldfile.Sources(r.ctx), holds) {
		r.report(at, "this would copy the scenario's own file, in which the agent could read what is expected; give the workspace's files a folder of their own")
	}
}

// layOut writes the files into a folder, in place of whatever is in their way. It
// follows no link. A file that begins with #! can be run.
func layOut(files []file, folder string, placeholders *strings.Replacer) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range files {
		content, mode := f.content, os.FileMode(0o644)
		if f.inline {
			content = []byte(placeholders.Replace(string(content)))
		}
		if f.executable || bytes.HasPrefix(content, []byte("#!")) {
			mode = 0o755
		}
		err := makeFolder(root, path.Dir(f.path))
		if err == nil && (f.whole || !f.folder) {
			err = root.RemoveAll(f.path)
		}
		switch {
		case err != nil:
		case f.folder:
			err = makeFolder(root, f.path)
		case f.link != "":
			err = root.Symlink(f.link, f.path)
		default:
			err = root.WriteFile(f.path, content, mode)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// makeFolder replaces each link or file on the way with a folder.
func makeFolder(root *os.Root, name string) error {
	if name == "." {
		return nil
	}
	if err := makeFolder(root, path.Dir(name)); err != nil {
		return err
	}
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		return nil
	}
	return errors.Join(root.RemoveAll(name), root.Mkdir(name, 0o755))
}
