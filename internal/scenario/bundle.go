package scenario

import (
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
	// parsed has the forms that worlds keep of it.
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

// Bundle returns the files of each scenario, without its own secrets or the others.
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
				content, err := f.Restore(l.Getenv, l.originals(b.Dir, f)...)
				if err != nil {
					return nil, err
				}
				sealed.files[source] = &file{source: source, content: content}
			}
		}
		// A file with cases gives many scenarios, and is loaded once for all.
		source := Source{Path: b.Files[0].Path, Suite: b.Files[0].Suite}
		if loaded[source] == nil {
			list, problems := sealed.loadFile(ctx, source)
			if problems != nil {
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

// originals reads what now lies where a file was, and at the same path from here.
func (l *Loader) originals(dir string, f bundle.File) (contents [][]byte) {
	if f.Whole() || l.NoOriginals && f.Suite == "" {
		return nil
	}
	paths := []string{f.Path}
	if f.Suite == "" && !filepath.IsAbs(f.Path) {
		paths = []string{filepath.Join(dir, f.Path), f.Path}
	}
	for _, path := range paths {
		if content, err := l.fetch(Source{Path: path, Suite: f.Suite}); err == nil {
			contents = append(contents, content)
		}
	}
	return contents
}
