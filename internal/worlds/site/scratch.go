package site

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/loopback"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func (s *Site) makeFolders() (err error) {
	for _, name := range []string{"scratch", "home"} {
		if err := os.Mkdir(filepath.Join(s.folder.Path, name), 0o700); err != nil {
			return err
		}
	}
	s.tmp, err = s.folder.MakeTemp()
	return err
}

// takePort returns a free port, which no other trial gets until the site is closed.
func (s *Site) takePort() (string, error) {
	port, err := loopback.TakePort()
	if err == nil {
		s.ports = append(s.ports, port)
	}
	return port.Number, err
}

// public returns the placeholders that any part of a scenario may use, each followed by its value.
func (s *Site) public() []string {
	pairs := []string{worldfile.Scratch, s.scratch}
	for _, f := range s.fronts {
		pairs = append(pairs, worldfile.ServiceURL(f.Name), f.url)
	}
	return pairs
}

// direct returns the placeholder of each service, followed by the service's own address.
func (s *Site) direct() (pairs []string) {
	for _, f := range s.fronts {
		pairs = append(pairs, worldfile.ServiceURL(f.Name), f.own)
	}
	return pairs
}

// fill returns a part with this trial's values in place of its placeholders. The given pairs of a
// placeholder and its value take precedence. Placeholders within a value are not expanded.
func (s *Site) fill(p Part, pairs ...string) Part {
	pairs = slices.Concat(pairs, s.public(), []string{worldfile.Unique, s.unique, worldfile.Port, s.port})
	for placeholder, text := range s.extras.Placeholders {
		pairs = append(pairs, placeholder, text)
	}
	p.Object = replace(p.Object, pairs).(value.Object)
	return p
}

func replace(v any, pairs []string) any {
	r := strings.NewReplacer(pairs...)
	return walk.MapTexts(v, r.Replace, r.Replace)
}

// Expand puts this trial's values in place of ${scratch}, ${unique} and the addresses
// of services, in a value that goes into the world.
func (s *Site) Expand(v any) any {
	return replace(v, append(s.public(), worldfile.Unique, s.unique))
}

// Abbreviate undoes Expand, in a value that comes out of the world. Agents and records
// see only the placeholders, so that the records of all trials read the same.
// Keys are rewritten too, since a result may be keyed by path.
func (s *Site) Abbreviate(v any) any {
	// A text may itself hold JSON, in which each backslash of a Windows path is doubled.
	escaped := strings.ReplaceAll(s.scratch, `\`, `\\`)
	pairs := []string{s.scratch, worldfile.Scratch, escaped, worldfile.Scratch, s.unique, worldfile.Unique}
	// A stack trace may pass through a guard.
	pairs = append(pairs, s.guardsFolder(), "${guards}")
	for _, f := range s.fronts {
		pairs = append(pairs, f.url, worldfile.ServiceURL(f.Name))
		if f.port != "" && strings.Contains(f.own, f.port) {
			pairs = append(pairs, f.own, worldfile.ServiceURL(f.Name))
		}
	}
	for placeholder, text := range s.extras.Placeholders {
		pairs = append(pairs, text, placeholder)
	}
	return replace(v, pairs)
}

// AbbreviateError is Abbreviate for the text of an error.
func (s *Site) AbbreviateError(err error) error {
	if _, missing := errors.AsType[*world.Unavailable](err); missing || err == nil {
		return err
	}
	if text := s.Abbreviate(err.Error()).(string); text != err.Error() {
		return errors.New(text)
	}
	return err
}

// path resolves a path that may be relative to the scratch folder.
func (s *Site) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.scratch, name)
}
