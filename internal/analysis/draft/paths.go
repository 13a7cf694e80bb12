package draft

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/tree"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// relocate rewrites the file names in the world's settings to be relative to the draft's folder.
//
// Only a world knows which of its settings are files, and each is relative to the scenario file
// that states it, which may be a base file. So relocate loads the trial's scenario file and notes
// which files the world reads. It then loads the draft at that file's path, in case the file has
// changed or gone. It ignores errors, which are reported later when the draft is loaded.
func (f *file) relocate(ctx context.Context, loader *scenario.Loader) {
	if f.record.Suite != "" || f.record.File == "" {
		return
	}
	found := map[string]worldfile.File{}
	find := func(ctx context.Context, name string, setting []string) (worldfile.File, error) {
		key := strings.Join(append(slices.Clip(setting), name), "\x00")
		if file, ok := found[key]; ok {
			return file, nil
		}
		file, err := worldfile.Read(ctx, name, setting...)
		if err == nil {
			found[key] = file
		}
		return file, err
	}
	_, _ = reading(loader, find).LoadAll(ctx, []string{f.record.File})

	there := *f
	there.path = f.record.File
	_, _ = there.load(ctx, reading(loader, func(ctx context.Context, name string, setting []string) (worldfile.File, error) {
		file, err := find(ctx, name, setting)
		if err == nil && name == "." {
			f.moveFolder(setting, relative(f.path, file.Name()))
		} else if err == nil && !filepath.IsAbs(name) {
			f.world = tree.With(f.world, setting, expr.Escaped(relative(f.path, file.Name())))
		}
		return file, err
	}))
}

// moveFolder rewrites a setting that depends on the folder of its scenario file. way is the path
// from the draft to that folder. It is inserted after each ${here} in the setting. A text without
// ${here} gets both as a prefix.
func (f *file) moveFolder(setting []string, way string) {
	const here = worldfile.Here
	stated := tree.At(f.record.Source.Get("world"), setting)
	if way == "." || stated == nil {
		return
	}
	if text, ok := stated.(string); ok && !strings.Contains(text, here) {
		stated = here + "/" + text
	}
	f.world = tree.With(f.world, setting, walk.MapTexts(stated, nil, func(text string) string {
		return strings.ReplaceAll(text, here, here+"/"+way)
	}))
}

// reading returns a loader like l, whose worlds get their files through read.
func reading(l *scenario.Loader, read func(ctx context.Context, name string, setting []string) (worldfile.File, error)) *scenario.Loader {
	kinds := map[string]world.Kind{}
	for name, kind := range l.Kinds {
		kinds[name] = func(ctx context.Context, settings value.Object) (*world.Definition, error) {
			return kind(worldfile.WithReader(ctx, func(name string, setting ...string) (worldfile.File, error) { return read(ctx, name, setting) }), settings)
		}
	}
	return &scenario.Loader{Kinds: kinds, Suites: l.Suites, Getenv: l.Getenv}
}

// relative returns the path of the file `to` as seen from the folder of the file `from`.
func relative(from, to string) string {
	// Without a current folder, the paths are used as they are.
	if absolute, err := filepath.Abs(to); err == nil {
		to = absolute
	}
	if dir, err := filepath.Abs(filepath.Dir(from)); err == nil {
		if near, err := filepath.Rel(dir, to); err == nil {
			to = near
		}
	}
	return filepath.ToSlash(to)
}
