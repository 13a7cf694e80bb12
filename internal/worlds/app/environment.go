package app

import (
	"cmp"
	"embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/sys/repo"
	"github.com/proctor/proctor/internal/worlds/site"
	"github.com/proctor/proctor/value"
)

// runners holds the runners of functions, and the guards that Python and Node load as they start.
//
//go:embed runners/*.py runners/*.?js
var runners embed.FS

// runnersFolder is the placeholder for the folder in which a trial has a copy of runners.
const runnersFolder = "${runners}"

// proxyVariables send a program's HTTP clients to the site, which refuses other hosts.
var proxyVariables = strings.Fields("HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy")

// writeRunners fills the folder. The guards keep the named variables from being replaced.
func writeRunners(folder string, fixed []string) error {
	files, _ := fs.Sub(runners, "runners") // The name is valid.
	if err := os.CopyFS(folder, files); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "fixed.txt"), []byte(strings.Join(slices.Concat(fixed, proxyVariables), "\n")), 0o600)
}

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

// variablesIn lists the variables that the scenario sets, except the search paths, which programs add to.
func variablesIn(given value.Object) (names []string) {
	mapParts(given, func(part value.Object) value.Object {
		names = append(names, part.Object("env").Keys()...)
		return part
	})
	return slices.DeleteFunc(names, func(name string) bool { return name == "PATH" || name == "PYTHONPATH" })
}

// withEnvironment returns the settings with the guards in the environment of every command,
// and with the virtual environment's programs in place of those in PATH.
func withEnvironment(given value.Object, venv string) value.Object {
	if given.Get("env") == nil {
		given = given.With("env", value.Object{})
	}
	inherited := given.Object("env")
	return mapParts(given, func(part value.Object) value.Object {
		if command := slices.Clone(part.List("command")); len(command) > 0 {
			if name, ok := command[0].(string); ok {
				command[0] = inVirtualEnv(venv, name)
				part = part.With("command", command)
			}
		}
		if env, ok := part.Get("env").(value.Object); ok {
			before := func(name, first, separator string) string {
				return strings.TrimSuffix(first+separator+cmp.Or(env.Text(name), inherited.Text(name)), separator)
			}
			part = part.With("env", env.With(
				"PYTHONPATH", before("PYTHONPATH", runnersFolder, string(os.PathListSeparator)),
				"NODE_OPTIONS", before("NODE_OPTIONS", `--require "`+runnersFolder+`/guard.cjs"`, " ")))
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
