package scenario

import (
	"context"
	"path/filepath"

	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/value"
)

// Written returns a file as data, with all that it extends merged in. It need not be a whole scenario.
func (l *Loader) Written(path string) (value.Object, error) {
	var problems document.Problems
	written, _ := l.root(Source{Path: filepath.Clean(path)}, &problems).Data().(value.Object)
	return written, problems.Err()
}

// LoadCases is [Loader.Load] for a file that may have several cases.
func (l *Loader) LoadCases(ctx context.Context, source Source) ([]*Scenario, error) {
	scenarios, problems := l.loadFile(ctx, source)
	return scenarios, problems.Err()
}
