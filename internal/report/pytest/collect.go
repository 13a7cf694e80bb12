package pytest

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
)

// A Plan is what pytest has selected.
type Plan struct {
	// Files have the selected scenarios, and Only their ids, unless all in those files are selected.
	Files, Only []string
	// Collected has every file of scenarios, and Markers the names by which -m chose among them.
	Collected, Markers []string
}

// Check refuses a choice by marker that leaves out a scenario whose tag is misspelt.
func (p Plan) Check(loader *scenario.Loader, config string) error {
	if len(p.Markers) == 0 {
		return nil
	}
	var globs []string
	for _, name := range p.Markers {
		globs = append(globs, "tag:"+name)
	}
	return run.CheckChoice(slices.Collect(loader.Survey(p.Collected)), globs, config)
}

// Collects reports whether pytest is to load a file. The folder, unless it is "", holds the file
// and is kept for scenarios. There, a file that `proctor run` would refuse is loaded too, so that
// its mistakes are shown, unless it plainly belongs to another tool.
func Collects(ctx context.Context, loader *scenario.Loader, file, folder string) bool {
	if loader.Recognizes(file) {
		return true
	} else if folder == "" || isForeign(file) {
		return false
	}
	// Only loading the whole folder shows whether some scenario reads the file as its seed.
	_, err := loader.LoadAll(scenario.ToPlay(ctx), []string{folder})
	problems, _ := errors.AsType[document.Problems](err)
	return slices.ContainsFunc(problems, func(p document.Problem) bool { return p.File == filepath.Clean(file) })
}

// isForeign reports whether a file is well formed and has content, but nothing like a scenario's key.
func isForeign(file string) bool {
	content, _ := document.Read(file, document.MaxFile) // A file that cannot be read has no content.
	var problems document.Problems
	root := document.Parse(file, content, &problems)
	if root == nil || len(problems) > 0 {
		return false
	}
	schema, _ := value.Parse(scenario.Schema) // It is embedded, and is valid JSON.
	keys := schema.(value.Object).Object("properties").Keys()
	mappings, isList := root.Data().([]any)
	if !isList {
		mappings = []any{root.Data()}
	}
	return len(mappings) > 0 && !slices.ContainsFunc(mappings, func(item any) bool {
		mapping, _ := item.(value.Object)
		return !isList && mapping.Len() == 0 || slices.ContainsFunc(mapping.Keys(), func(typed string) bool {
			return slices.ContainsFunc(keys, func(key string) bool { return suggest.Obvious(typed, key) })
		})
	})
}
