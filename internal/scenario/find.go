package scenario

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/sys/suggest"
)

// LoadAll reads every scenario that the targets name, in order. A target is a
// file, a folder or a built-in suite. If the error is a [document.Problems], it
// has the mistakes of all the files, and the sound ones are returned with it.
func (l *Loader) LoadAll(ctx context.Context, targets []string) ([]*Scenario, error) {
	var scenarios []*Scenario
	var found []Source
	mistakes, files := map[Source]document.Problems{}, map[string]string{}
	named, data := map[Source]bool{}, map[Source]bool{}
	for _, target := range targets {
		sources, err := l.find(target)
		if err != nil {
			return nil, err
		}
		for _, source := range sources {
			named[source] = named[source] || source.Path == filepath.Clean(target)
			if _, read := mistakes[source]; read {
				continue
			}
			loaded, problems := l.loadFile(ctx, source)
			for _, f := range l.used {
				_, extended := l.bases[f.source]
				data[f.source] = data[f.source] || f.source != source && !extended
			}
			for _, s := range loaded {
				if first, taken := files[s.ID]; taken {
					problems.Add(document.Pos{File: s.File, Line: 1}, "%s has the id %q too; give one of them another `id:`", first, s.ID)
					continue
				}
				files[s.ID] = s.File
				scenarios = append(scenarios, s)
			}
			found, mistakes[source] = append(found, source), problems
		}
	}
	var problems document.Problems
	for _, source := range found {
		// A data file, such as a seed, may be in a folder of scenarios. Its failure to load as a
		// scenario is reported only if the user named it.
		if named[source] || !data[source] {
			problems = append(problems, mistakes[source]...)
		}
	}
	return scenarios, problems.Err()
}

// SuiteNames lists the built-in suites.
func (l *Loader) SuiteNames() []string {
	if l.Suites == nil {
		return nil
	}
	var names []string
	entries, _ := fs.ReadDir(l.Suites, ".") // an embedded folder can always be read
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// find returns the scenario files of a target. A suite's name means the suite even if a folder
// has that name too, so that a command means the same everywhere. ./NAME is the folder.
func (l *Loader) find(target string) ([]Source, error) {
	var sources []Source
	if slices.Contains(l.SuiteNames(), target) {
		err := fs.WalkDir(l.Suites, target, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || name == target:
			case entry.IsDir() && skippedInSearch(entry.Name(), true):
				return fs.SkipDir
			case !entry.IsDir() && !skippedInSearch(entry.Name(), false):
				sources = append(sources, Source{Path: name, Suite: target})
			}
			return err
		})
		return sources, err
	}
	info, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%q is no file, folder or built-in suite%s", target, l.hint(target))
	case err != nil:
		return nil, err
	case !info.IsDir():
		return []Source{{Path: filepath.Clean(target)}}, nil
	}
	err = EachFile(target, skippedInSearch, func(file string) { sources = append(sources, Source{Path: file}) })
	if err == nil && sources == nil {
		err = fmt.Errorf("the folder %q holds no .yaml, .yml or .json scenario; `proctor init` writes one", target)
	}
	return sources, err
}

func (l *Loader) hint(target string) string {
	names := l.SuiteNames()
	entries, _ := os.ReadDir(filepath.Dir(target)) // no folder, no more names
	for _, entry := range entries {
		names = append(names, filepath.Join(filepath.Dir(target), entry.Name()))
	}
	if name := suggest.Nearest(target, names); name != "" {
		return fmt.Sprintf("; did you mean %q?", name)
	}
	return ""
}

// skippedInSearch reports whether a search for scenarios leaves out a file or a folder of this
// name. It leaves out shared and hidden files, Proctor's own settings, and other kinds of file.
func skippedInSearch(name string, isFolder bool) bool {
	name = strings.ToLower(name)
	return name[0] == '_' || name[0] == '.' || name == "node_modules" || name == "proctor.yaml" || name == "proctor.yml" || strings.HasSuffix(name, ".schema.json") ||
		!isFolder && !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}
