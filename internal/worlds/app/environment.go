package app

import (
	"embed"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/proctor/proctor/internal/sys/repo"
	"github.com/proctor/proctor/internal/worlds/site"
	"github.com/proctor/proctor/value"
)

// runners holds the programs that call a user's function.
//
//go:embed runners/*.py runners/*.mjs
var runners embed.FS

// runnersFolder is the placeholder for the folder in which a trial has a copy of runners.
const runnersFolder = "${runners}"

// mapParts calls f for each step, service and observer, and for the settings themselves.
func mapParts(given value.Object, f func(value.Object) value.Object) value.Object {
	visit := func(v any) any {
		if part, ok := v.(value.Object); ok {
			return f(part)
		}
		return v
	}
	for _, key := range []string{"setup", "teardown"} {
		if steps := slices.Clone(given.List(key)); steps != nil {
			for i, step := range steps {
				steps[i] = visit(step)
			}
			given = given.With(key, steps)
		}
	}
	for _, key := range []string{"services", "observe"} {
		for name, part := range given.Object(key).All() {
			given = given.With(key, given.Object(key).With(name, visit(part)))
		}
	}
	return f(given)
}

// withVirtualEnv returns the settings with the virtual environment's programs in place of those in PATH.
func withVirtualEnv(given value.Object, venv string) value.Object {
	return mapParts(given, func(part value.Object) value.Object {
		if command := slices.Clone(part.List("command")); len(command) > 0 {
			if name, ok := command[0].(string); ok {
				command[0] = inVirtualEnv(venv, name)
				part = part.With("command", command)
			}
		}
		return part
	})
}

// virtualEnv returns the folder with the programs of the nearest .venv, from dir up to the
// root of its repository. It returns "" if one is active, since PATH leads to that one.
func virtualEnv(dir string) string {
	if os.Getenv("VIRTUAL_ENV") != "" {
		return ""
	}
	for dir := range repo.Upward(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".venv", "pyvenv.cfg")); err == nil {
			if runtime.GOOS == "windows" {
				return filepath.Join(dir, ".venv", "Scripts")
			}
			return filepath.Join(dir, ".venv", "bin")
		}
	}
	return ""
}

func inVirtualEnv(venv, program string) string {
	if venv != "" && filepath.Base(program) == program {
		if path, err := exec.LookPath(filepath.Join(venv, program)); err == nil {
			return path
		}
	}
	return program
}

// interpreter returns the command that runs a runner.
func interpreter(given value.Object, form, venv string) []string {
	words := site.Words(given.Get("interpreter"))
	if words == nil {
		words = []string{form}
		if form == "python" && runtime.GOOS != "windows" {
			words[0] = "python3"
		}
	}
	words[0] = inVirtualEnv(venv, words[0])
	return words
}
