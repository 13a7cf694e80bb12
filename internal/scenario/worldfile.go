package scenario

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/scenario/worldfile"
)

// A worldFile is a file as a world's Kind sees it.
type worldFile struct {
	loader *Loader
	*file
}

// A parsed is the cached result of a Kind's parsing of a file, with the other files that the parsing read.
type parsed struct {
	form any
	err  error
	used []*file
}

// reader reads the files that are named under settings, the `world:` key.
func (l *Loader) reader(settings *node) worldfile.Reader {
	own := slices.Clone(l.used)
	return func(name string, setting ...string) (worldfile.File, error) {
		at := settings.Locate(setting...)
		i := slices.IndexFunc(own, func(f *file) bool { return f.source.name() == at.File })
		return worldFile{l, own[max(i, 0)]}.Beside(name)
	}
}

func (f worldFile) Name() string    { return f.source.name() }
func (f worldFile) Content() []byte { return f.content }

func (f worldFile) Beside(name string) (worldfile.File, error) {
	source := f.source.beside(name)
	if name == "." {
		// The programs beside a stored scenario were not stored, so they are looked for beside its original.
		if old := filepath.Join(f.loader.origin, source.Path); source.Suite == "" && !filepath.IsAbs(source.Path) && !exists(f.source.Path) && exists(old) {
			source.Path = old
		}
		return worldFile{f.loader, &file{source: source}}, nil
	}
	if strings.HasSuffix(name, "/") {
		source.Path = strings.TrimSuffix(source.Path, "/") + "/"
	}
	if _, err := f.loader.read(source); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", source.name(), document.Cause(err))
	}
	return worldFile{f.loader, f.loader.files[source]}, nil
}

// sourcePaths returns where the files of the scenario that is being loaded are on this machine.
func (l *Loader) sourcePaths() (paths []string) {
	for _, f := range l.used {
		folder, _ := worldFile{l, f}.Beside(".") // A folder is not read, so this cannot fail.
		if path, err := filepath.Abs(filepath.Join(folder.Name(), filepath.Base(f.source.Path))); err == nil && f.source.Suite == "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (f worldFile) Keep(key any, parse func() (any, error)) (any, error) {
	l := f.loader
	p, ok := f.parsed[key]
	if !ok {
		outer := l.used
		l.used = nil
		p.form, p.err = parse()
		p.used, l.used = l.used, outer
		if f.parsed == nil {
			f.parsed = map[any]parsed{}
		}
		f.parsed[key] = p
	}
	l.use(p.used...)
	return p.form, p.err
}
