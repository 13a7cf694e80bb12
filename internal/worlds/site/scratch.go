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
	p.Object = rewrite(p.Object, strings.NewReplacer(worldfile.Scratch, s.scratch, worldfile.Unique, s.unique, worldfile.Port, s.port)).(value.Object)
	return p
}

// Expand puts this trial's values in place of ${scratch} and ${unique}, in a value
// that goes into the world.
func (s *Site) Expand(v any) any {
	return rewrite(v, strings.NewReplacer(worldfile.Scratch, s.scratch, worldfile.Unique, s.unique))
}

// Abbreviate undoes Expand, in a value that comes out of the world. Agents and records
// see only the placeholders, so that the records of all trials read the same.
func (s *Site) Abbreviate(v any) any {
	return rewrite(v, strings.NewReplacer(s.scratch, worldfile.Scratch, s.unique, worldfile.Unique))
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

// rewrite replaces in keys too, since a result may be keyed by path.
func rewrite(v any, r *strings.Replacer) any {
	switch v := v.(type) {
	case string:
		return r.Replace(v)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = rewrite(item, r)
		}
		return list
	case value.Object:
		var b value.Builder
		for key, item := range v.All() {
			b.Add(r.Replace(key), rewrite(item, r))
		}
		return b.Object()
	}
	return v
}

// path resolves a path that may be relative to the scratch folder.
func (s *Site) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.scratch, name)
}
