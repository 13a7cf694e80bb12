// Package starlark is the world that a user writes in a Starlark file: tools and
// acts as functions over a JSON state.
package starlark

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var (
	settingNames = []string{"kind", "file", "seed", "clock", "max_steps"}
	defaultClock = time.Date(2026, time.January, 1, 9, 0, 0, 0, time.UTC)
)

// A setup reads the settings of one scenario.
type setup struct {
	settings value.Object
	mistakes world.SettingErrors
}

func (s *setup) refuse(path []string, format string, args ...any) {
	s.mistakes = append(s.mistakes, world.SettingError{Path: path, Message: fmt.Sprintf(format, args...)})
}

// Define is the [world.Kind].
func Define(ctx context.Context, settings value.Object) (*world.Definition, error) {
	s := &setup{settings: settings}
	for key := range settings.All() {
		if !slices.Contains(settingNames, key) {
			s.refuse([]string{key}, "unknown key %q in a starlark world; %s", key, suggest.Hint(key, settingNames))
		}
	}
	p, layers := s.program(ctx), s.layers(ctx)
	fresh := instance{program: p, clock: s.clock(), maxSteps: s.maxSteps()}
	if p == nil || layers == nil {
		return nil, s.mistakes
	}
	fresh.state = s.seed(p, layers)
	def := &world.Definition{
		Tools: describe(p.tools), Acts: describe(p.acts), Secrets: p.secrets, Ledgers: p.ledgers, ContextTool: p.contextTool,
		Words: p.words, Codes: p.codes,
		Collections: slices.DeleteFunc(fresh.state.Keys(), func(name string) bool { return slices.Contains(p.ledgers, name) }),
		Open:        func(context.Context) (world.World, error) { return new(fresh), nil },
	}
	if s.mistakes != nil {
		return def, s.mistakes
	}
	return def, nil
}

func (s *setup) program(ctx context.Context) *program {
	at := []string{"file"}
	if s.settings.Text("file") == "" {
		s.refuse(at, "a starlark world needs `file: NAME.star`, which defines its tools")
		return nil
	}
	file, err := worldfile.Read(ctx, s.settings.Text("file"), at...)
	if err != nil {
		s.refuse(at, "%v", err)
		return nil
	}
	p, err := keep(file, programKey{}, func() (*program, error) { return readProgram(ctx, file) })
	if err != nil {
		s.refuse(at, "%v", err)
	}
	return p
}

func (s *setup) clock() time.Time {
	given := s.settings.Get("clock")
	if given == nil {
		return defaultClock
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if t, err := time.ParseInLocation(layout, s.settings.Text("clock"), time.UTC); err == nil {
			return t
		}
	}
	s.refuse([]string{"clock"}, "clock must be a time such as 2026-01-01T09:00:00Z, not %s", value.JSON(given))
	return defaultClock
}

func (s *setup) maxSteps() uint64 {
	if s.settings.Get("max_steps") == nil {
		return defaultSteps
	}
	n := s.settings.Int("max_steps")
	if n < 1 {
		s.refuse([]string{"max_steps"}, "max_steps must be a whole number, 1 or more, with no quotes")
	}
	return uint64(max(n, 1))
}

// keep is [worldfile.File.Keep] with a type.
func keep[T any](file worldfile.File, key any, parse func() (T, error)) (T, error) {
	kept, err := file.Keep(key, func() (any, error) { return parse() })
	return kept.(T), err
}
