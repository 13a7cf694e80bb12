package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/world"
)

// A file is one that a Loader has read.
type file struct {
	source  Source
	content []byte
	// parsed caches what worlds have parsed from the file, by the key given to Keep.
	parsed map[any]parsed
}

// read returns a file's content, which must not be changed, and notes that the
// scenario being loaded needs it. Only what is read this way reaches a resumed run
// or a worker, so it must be called for each scenario: a second call costs nothing.
func (l *Loader) read(source Source) ([]byte, error) {
	f := l.files[source]
	if f == nil {
		if l.sealed {
			return nil, errors.New("it is not among the files that were stored with the run")
		}
		content, err := l.fetch(source)
		if err != nil {
			return nil, err
		}
		if l.files == nil {
			l.files = map[Source]*file{}
		}
		f = &file{source: source, content: content}
		l.files[source] = f
	}
	l.use(f)
	return f.content, nil
}

func (l *Loader) use(files ...*file) {
	for _, f := range files {
		if !slices.Contains(l.used, f) {
			l.used = append(l.used, f)
		}
	}
}

// Bundle returns the files of each scenario, with its own secrets and the given others blanked out.
func Bundle(scenarios []*Scenario, others ...world.Secret) []bundle.Scenario {
	type key struct {
		*file
		secrets string
	}
	kept := map[key]bundle.File{}
	dir, _ := os.Getwd() // without it, originals are looked for in the current folder alone
	bundles := make([]bundle.Scenario, len(scenarios))
	for i, s := range scenarios {
		var files []bundle.File
		secrets := slices.Concat(s.Secrets, others)
		for _, f := range s.files {
			k := key{f, fmt.Sprint(s.Secrets)}
			stored, ok := kept[k]
			if !ok {
				stored = bundle.Keep(f.source.Path, f.content, secrets...)
				stored.Suite = f.source.Suite
				kept[k] = stored
			}
			files = append(files, stored)
		}
		bundles[i] = bundle.Scenario{ID: s.ID, Hash: bundle.Meaning(s.Source, files[s.sources:], secrets...), Dir: dir, Files: files}
	}
	return bundles
}

// Restore loads scenarios from the bundles of one run. It looks at an original
// file only for the secrets that were blanked out of it.
func (l *Loader) Restore(ctx context.Context, bundles ...bundle.Scenario) ([]*Scenario, error) {
	return l.RestoreOrReload(ctx, nil, bundles...)
}

// RestoreOrReload is like Restore, but if a stored copy fails to load, it uses the current file
// on disk and calls reloaded with its name. If reloaded is nil, there is no such fallback.
func (l *Loader) RestoreOrReload(ctx context.Context, reloaded func(file string), bundles ...bundle.Scenario) ([]*Scenario, error) {
	sealed := *l
	sealed.bases, sealed.files, sealed.sealed = nil, map[Source]*file{}, true
	var ids []string
	for _, b := range bundles {
		ids = append(ids, b.ID)
	}
	ctx = ToPlay(ctx, ids...)
	var scenarios []*Scenario
	loaded := map[Source]map[string]*Scenario{}
	for _, b := range bundles {
		if len(b.Files) == 0 {
			return nil, fmt.Errorf("no file of the scenario %s was stored", b.ID)
		}
		for _, f := range b.Files {
			if source := (Source{Path: f.Path, Suite: f.Suite}); sealed.files[source] == nil {
				content, err := l.restoreFile(b.Dir, f)
				if err != nil {
					return nil, err
				}
				sealed.files[source] = &file{source: source, content: content}
			}
		}
		// A file with cases gives many scenarios, and is loaded once for all.
		source := Source{Path: b.Files[0].Path, Suite: b.Files[0].Suite}
		if loaded[source] == nil {
			sealed.origin = b.Dir
			list, problems := sealed.loadFile(ctx, source)
			if problems != nil && reloaded != nil {
				if list = l.reload(ctx, b.Dir, b.Files[0], bundles); list != nil {
					reloaded(source.name())
				}
			}
			if problems != nil && list == nil {
				for i := range problems {
					problems[i].Message = "in the copy that is stored with the run: " + problems[i].Message
				}
				return nil, problems.Err()
			}
			loaded[source] = map[string]*Scenario{}
			for _, s := range list {
				loaded[source][s.ID] = s
			}
		}
		if loaded[source][b.ID] == nil {
			return nil, fmt.Errorf("the stored files no longer give the scenario %s", b.ID)
		}
		scenarios = append(scenarios, loaded[source][b.ID])
	}
	return scenarios, nil
}

// reload returns the scenarios of the current file on disk. It returns nil if the file fails
// to load, or lacks a scenario that the run had from it.
func (l *Loader) reload(ctx context.Context, dir string, f bundle.File, bundles []bundle.Scenario) []*Scenario {
	for _, source := range l.originalLocations(dir, f) {
		list, problems := l.loadFile(ctx, source)
		ids := map[string]bool{}
		for _, s := range list {
			ids[s.ID] = true
		}
		lost := func(b bundle.Scenario) bool { return len(b.Files) > 0 && b.Files[0].Path == f.Path && !ids[b.ID] }
		if problems == nil && !slices.ContainsFunc(bundles, lost) {
			return list
		}
	}
	return nil
}

// restoreFile returns a stored file with its secrets put back. They come from an unchanged
// original, or else from environment variables, or else from an original that has been edited.
func (l *Loader) restoreFile(dir string, f bundle.File) ([]byte, error) {
	if f.Whole() {
		return f.Text, nil
	}
	var originals [][]byte
	var found map[string]string
	for _, source := range l.originalLocations(dir, f) {
		if content, err := l.fetch(source); err == nil {
			originals = append(originals, content)
			if len(found) == 0 {
				found = f.SecretsIn(content)
			}
		}
	}
	return f.Restore(func(name string) string { return cmp.Or(l.Getenv(name), found[name]) }, originals...)
}

// originalLocations returns where to look for a stored file's original: relative to the run's folder, and to the current one.
func (l *Loader) originalLocations(dir string, f bundle.File) []Source {
	here := Source{Path: f.Path, Suite: f.Suite}
	switch {
	case f.Suite == "" && l.NoOriginals:
		return nil
	case f.Suite != "" || filepath.IsAbs(f.Path):
		return []Source{here}
	}
	return []Source{{Path: filepath.Join(dir, f.Path)}, here}
}
