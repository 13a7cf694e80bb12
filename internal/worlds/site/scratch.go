package site

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func (s *Site) makeFolders() error {
	for _, name := range []string{"scratch", "home", "tmp"} {
		if err := os.Mkdir(filepath.Join(s.folder.Path, name), 0o700); err != nil {
			return err
		}
	}
	return nil
}

// ports holds the ports that trials have taken. Without it, the system could give
// out a port again while the server that is to listen on it is still starting.
var ports sync.Map

func (s *Site) takePort() error {
	for s.port == "" {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close()
		port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
		if _, taken := ports.LoadOrStore(port, true); !taken {
			s.port = port
		}
	}
	return nil
}

// fill returns a part with this trial's values in place of its placeholders.
func (s *Site) fill(p Part) Part {
	r := strings.NewReplacer(worldfile.Scratch, s.scratch, worldfile.Unique, s.unique, worldfile.Port, s.port)
	p.Object = walk.MapTexts(p.Object, r.Replace, r.Replace).(value.Object)
	return p
}

// Expand puts this trial's values in place of ${scratch} and ${unique}, in a value
// that goes into the world.
func (s *Site) Expand(v any) any {
	r := strings.NewReplacer(worldfile.Scratch, s.scratch, worldfile.Unique, s.unique)
	return walk.MapTexts(v, r.Replace, r.Replace)
}

// Abbreviate undoes Expand, in a value that comes out of the world. Agents and records
// see only the placeholders, so that the records of all trials read the same.
// Keys are rewritten too, since a result may be keyed by path.
func (s *Site) Abbreviate(v any) any {
	// A text may itself hold JSON, in which each backslash of a Windows path is doubled.
	escaped := strings.ReplaceAll(s.scratch, `\`, `\\`)
	r := strings.NewReplacer(s.scratch, worldfile.Scratch, escaped, worldfile.Scratch, s.unique, worldfile.Unique)
	return walk.MapTexts(v, r.Replace, r.Replace)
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
