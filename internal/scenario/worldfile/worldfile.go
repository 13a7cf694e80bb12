// Package worldfile lets a kind of world read the files that its settings name.
package worldfile

import (
	"context"
	"errors"
)

// A File is a file that a world's settings name. Only what a world.Kind reads as a File is stored with the run, and
// so reaches a resumed run or a worker. Its methods may be called until the Kind returns, and not concurrently.
type File interface {
	// Name returns the file's name for messages.
	Name() string
	// Content returns the file's bytes, which the caller must not change.
	Content() []byte
	// Beside reads another file, whose name is relative to this file's folder.
	Beside(name string) (File, error)
	// Keep calls parse once for this file and key, and caches the result for all the scenarios
	// of the run. The key must be comparable, and of a type that the caller defines. Files that
	// parse reads are stored with every scenario that uses the result.
	Keep(key any, parse func() (any, error)) (any, error)
}

// A Reader reads the named file. setting is the path from `world:` to the key that gives the
// name, and the name is relative to the scenario file that holds that key. The name "."
// gives that file's folder, as a File with a Name and no content.
type Reader func(name string, setting ...string) (File, error)

type readerKey struct{}

// WithReader returns the context in which a world.Kind is called.
func WithReader(ctx context.Context, read Reader) context.Context {
	return context.WithValue(ctx, readerKey{}, read)
}

// Read is the [Reader] of the scenario that a world.Kind was called for. Its
// error names the file and the cause.
func Read(ctx context.Context, name string, setting ...string) (File, error) {
	read, ok := ctx.Value(readerKey{}).(Reader)
	if !ok {
		return nil, errors.New("cannot read " + name + ": no scenario file is being loaded")
	}
	return read(name, setting...)
}

type sourcesKey struct{}

// WithSources returns a context in which [Sources] gives the paths.
func WithSources(ctx context.Context, paths []string) context.Context {
	return context.WithValue(ctx, sourcesKey{}, paths)
}

// Sources returns the absolute paths of the scenario's file, of those that it extends, and of its cases.
func Sources(ctx context.Context) []string {
	paths, _ := ctx.Value(sourcesKey{}).([]string)
	return paths
}

type onlyReadKey struct{}

// OnlyRead returns the context in which a world.Kind is called for a scenario that
// will not be played. The Kind must then change nothing that outlasts the call.
func OnlyRead(ctx context.Context) context.Context {
	return context.WithValue(ctx, onlyReadKey{}, true)
}

// IsOnlyRead reports whether the context comes from [OnlyRead].
func IsOnlyRead(ctx context.Context) bool { return ctx.Value(onlyReadKey{}) != nil }
