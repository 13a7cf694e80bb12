package site

import (
	"context"

	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file is for a world that gives the user's message to a program of its own.

// Dir returns the folder in which a program runs: the world's `dir`, or else that of the
// file which states the setting with the given key. It is absolute, or begins with ${scratch}.
func Dir(ctx context.Context, given value.Object, key string) string {
	r := &reader{ctx: ctx}
	return r.folder(r.fillHere(given.Text("dir"), "dir").(string), nil, key)
}

// ReadProgram returns the part for a program that the setting with the given key names.
// It must be called before [Settings.Definition], since the program may name a shared place.
func (s *Settings) ReadProgram(ctx context.Context, given value.Object, key string, command []string) Part {
	r := &reader{ctx: ctx, given: given, settings: *s}
	spec := value.NewObject("command", r.fillHere(value.From(command), key), "dir", Dir(ctx, given, key))
	s.learnEnvFiles(spec.Text("dir"))
	return s.addProgram(r, Part{Object: spec, Label: "the program"})
}

// ReadRequest returns the part for the setting with the given key, which has a `url`.
func (s *Settings) ReadRequest(ctx context.Context, given value.Object, key string) (Part, world.SettingErrors) {
	r := &reader{ctx: ctx, given: given, settings: *s}
	p := s.addProgram(r, Part{Object: given.Object(key), Label: "the " + key, at: []string{key}})
	return p, r.problems
}

// addProgram checks a program's part, and notes the shared places that it names.
func (s *Settings) addProgram(r *reader, p Part) Part {
	p.role = programRole
	if p = r.part(p); !r.given.Bool("fresh") {
		s.shared = append(s.shared, s.placesOf(p)...)
	}
	return p
}

// Start starts a part from [Settings.ReadProgram], which the caller must stop.
// The message takes the place of ${message} just as it is.
func (s *Site) Start(p Part, message string, spec child.Spec) (*child.Process, error) {
	spec.Folder = s.folder
	return s.start(s.fill(p, worldfile.Message, message), spec)
}

// Direct fills in the placeholders of a part from [Settings.ReadRequest]. The addresses bypass the
// fronts, so a request to one is not recorded and gets no injected fault.
func (s *Site) Direct(p Part, message string) Part {
	return s.fill(p, append(s.direct(), worldfile.Message, message)...)
}
