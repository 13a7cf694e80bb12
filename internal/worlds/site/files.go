package site

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// This file is about where things are: in the scratch folder, or beside the scenario.

var drive = regexp.MustCompile(`^[A-Za-z]:`)

// relative returns a place as a clean path from the scratch folder, which may lead out of it.
func relative(place string) string {
	if rest, ok := strings.CutPrefix(place, worldfile.Scratch); ok && (rest == "" || os.IsPathSeparator(rest[0]) || rest[0] == '/') {
		place = "." + rest
	}
	return path.Clean(strings.ReplaceAll(place, `\`, "/"))
}

// inScratch reports whether a path lies in the scratch folder. It gives the same answer on every
// operating system, so that scenarios are portable.
func inScratch(place string) bool {
	clean := relative(place)
	return fs.ValidPath(clean) && !drive.MatchString(clean) && !strings.Contains(clean, worldfile.Scratch) && !strings.Contains(clean, "\x00")
}

// within returns a path as seen from a folder, with slashes, and whether it lies in that folder.
func within(folder, name string) (string, bool) {
	way, err := filepath.Rel(folder, name)
	return filepath.ToSlash(way), err == nil && filepath.IsLocal(way)
}

// here returns the folder of the scenario file that states a setting.
func (r *reader) here(at []string) string {
	name := "."
	if folder, err := worldfile.Read(r.ctx, ".", at...); err == nil {
		name = folder.Name()
	}
	if absolute, err := filepath.Abs(name); err == nil {
		return absolute
	}
	return name
}

// fromHere includes any ../ after ${here}. Those are resolved as text, since the folder
// of a draft may not exist yet.
var fromHere = regexp.MustCompile(`\$\{here\}(?:/(?:\.\./)+)?`)

// fillHere replaces ${here} in the value of the setting at the given path.
func (r *reader) fillHere(v any, at ...string) any {
	return walk.MapTexts(v, nil, func(text string) string {
		return fromHere.ReplaceAllStringFunc(text, func(start string) string {
			way, slash := strings.TrimPrefix(start, worldfile.Here), ""
			if strings.HasSuffix(way, "/") {
				slash = "/"
			}
			return filepath.Join(r.here(at), way) + slash
		})
	})
}

// locate adds the world's variables to a part, and makes the paths of its code absolute. If hasDir
// is set, the part runs in its own `dir`, the world's `dir` or the scenario's folder. Otherwise it
// runs in the scratch folder.
func (r *reader) locate(at []string, spec value.Object, hasDir bool) value.Object {
	for key, v := range spec.All() {
		spec = spec.With(key, r.fillHere(v, append(at, key)...))
	}
	if !spec.Has("command") {
		return spec
	}
	command, here := Words(spec.Get("command")), r.here(append(at, "command"))
	if hasDir && !spec.Has("dir") && r.given.Has("dir") {
		spec = spec.With("dir", Dir(r.ctx, r.given, "dir"))
	} else if hasDir {
		spec = spec.With("dir", r.folder(spec.Text("dir"), at, "command"))
	}
	dir := spec.Text("dir")
	for i, name := range command {
		inFiles := slices.ContainsFunc(r.settings.files, func(f file) bool { return f.path == relative(name) })
		switch outside := filepath.IsAbs(dir); {
		case r.settings.untrusted && comesAfterAgent(at):
			// Such a command cannot see the scenario's folder.
		case outside && inFiles && isCode(i, name):
			command[i] = worldfile.Scratch + "/" + relative(name)
		case outside && IsCodeIn(dir, i, name):
			command[i] = filepath.Join(dir, name)
		case !outside && !inFiles && IsCodeIn(here, i, name):
			// The lookup names this word of the command, so that a draft can tell which one to rewrite.
			command[i] = filepath.Join(r.here(append(at, "command", strconv.Itoa(i))), name)
		}
	}
	return spec.With("command", command, "env", value.Merge(r.settings.env, spec.Object("env")))
}

// folder resolves the `dir` setting of the part at a path. If dir is empty, it returns the folder
// of the scenario file that states key.
func (r *reader) folder(dir string, at []string, key string) string {
	switch {
	case dir == "":
		return r.here(append(at, key))
	case filepath.IsAbs(dir) || strings.HasPrefix(dir, worldfile.Scratch):
		return dir
	}
	return filepath.Join(r.here(append(at, "dir")), dir)
}

func isScript(name string) bool {
	return slices.Contains(strings.Fields(".py .js .mjs .cjs .ts .sh .rb .php .pl .jar"), path.Ext(name))
}

// isCode reports whether a command's nth word is the path of a program or a script.
// A program with no folder in its name is looked up in PATH instead.
func isCode(n int, name string) bool {
	return n == 0 && filepath.Base(name) != name || n > 0 && isScript(name)
}

// IsCodeIn reports whether a command's nth word is a program or a script in the
// folder. Data is not looked for there, since a database beside the scenario would outlive the trial.
func IsCodeIn(folder string, n int, name string) bool {
	if !isCode(n, name) || filepath.IsAbs(name) {
		return false
	}
	info, err := os.Stat(filepath.Join(folder, name))
	return err == nil && !info.IsDir()
}
