package site

import (
	"embed"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/sys/child"
)

// This file gives each command its variables.

// guards holds the code that Python and Node load as they start. It makes their HTTP clients
// obey the proxy variables, and keeps a .env file from replacing the variables of the trial.
//
//go:embed guards/*.py guards/*.cjs
var guards embed.FS

// guardsFolder is where a site that has a fence keeps its copy of the guards.
func (s *Site) guardsFolder() string { return filepath.Join(s.folder.Path, "guards") }

// environment returns all the variables of a part's command.
func (s *Site) environment(p Part, home, tmp string) map[string]string {
	fenced, agentsCode := s.extras.Fenced || p.role == serviceRole, s.runsAgentsCode(p)
	ofTrial := map[string]string{}
	if agentsCode || p.role != stepRole && p.role != observerRole {
		maps.Copy(ofTrial, s.extras.Env)
		if fenced {
			maps.Copy(ofTrial, s.fence.variables())
		}
	}
	for name, v := range p.Object.Object("env").All() {
		ofTrial[name] = expr.TextOrEmpty(v)
	}
	env := cleanEnv(home, tmp)
	maps.Copy(env, ofTrial)
	// The sandbox stops the agent's code by itself, and the guards could change what its tests do.
	if fenced && !agentsCode {
		s.addGuards(env, slices.Sorted(maps.Keys(ofTrial)))
	}
	return env
}

// addGuards makes Python and Node load the guards, which keep the named variables as they are.
func (s *Site) addGuards(env map[string]string, fixed []string) {
	// Programs must be able to add to the search paths.
	fixed = slices.DeleteFunc(fixed, func(name string) bool { return name == "PATH" || name == "PYTHONPATH" })
	// An equals sign is the one character that cannot be part of a name.
	env["PROCTOR_FIXED_VARIABLES"] = strings.Join(fixed, "=")
	prepend := func(name, first, separator string) {
		env[name] = strings.TrimSuffix(first+separator+env[name], separator)
	}
	// Node would read the backslashes of a Windows path as escapes.
	folder := filepath.ToSlash(s.guardsFolder())
	prepend("PYTHONPATH", folder, string(os.PathListSeparator))
	prepend("NODE_OPTIONS", `--require "`+folder+`/guard.cjs"`, " ")
}

func cleanEnv(home, tmp string) map[string]string {
	env := child.CleanEnv(home, tmp)
	// A __pycache__ would be a change to an observed folder.
	env["PYTHONDONTWRITEBYTECODE"] = "1"
	for _, name := range child.Inherited {
		if text, ok := os.LookupEnv(name); ok {
			env[name] = text
		}
	}
	// Windows programs need these two, but the user's own folders hold credentials and state.
	for _, name := range []string{"APPDATA", "LOCALAPPDATA"} {
		if _, ok := os.LookupEnv(name); ok {
			env[name] = env["HOME"]
		}
	}
	return env
}
