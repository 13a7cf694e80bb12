package program

import (
	"crypto/rand"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/sys/sandbox"
	"github.com/proctor/proctor/world"
)

// This file runs a preset inside a workspace's sandbox, with its own tools.
//
// Its commands can reach the proxy too, and can read its files and its variables. So it
// reads its key from a file that is gone before the model has first replied, and the
// proxy serves nobody without that key.

const keyFile = "key"

// OwnTools is the code of the note which says that a record's calls were run by a preset, and not by the world.
const OwnTools = "own_tools"

// An authenticator is the model of a preset that is inside a sandbox.
type authenticator struct{ *session }

// enter has the proxy put the program's calls before the gate.
func (v *vendor) enter() {
	v.gate.Note(OwnTools, v.settings.Preset+" runs its own tools in the workspace, so their results are in its words.")
	v.standIn = rand.Text()
	v.system, _ = v.workspace.Expand(v.system).(string)
	v.model = v.proxy.Attach(authenticator{v.session}, v.gate, translator{v.recorder, v.preset.tools, v.workspace.Folder()})
}

// Admits implements [proxy.Authenticator].
func (d authenticator) Admits(r *http.Request) bool {
	if r.Header.Get("Authorization") != "Bearer "+d.standIn && r.Header.Get("X-Api-Key") != d.standIn {
		return false
	}
	err := os.Remove(d.path(keyFile))
	return err == nil || os.IsNotExist(err)
}

// startInside gives the program the variables of the world's commands. Those that the user
// lists override them, and env overrides both. A listed variable that holds a credential is left out.
func (s *session) startInside(spec child.Spec, env map[string]string) (*child.Process, error) {
	all := maps.Clone(s.listed)
	maps.DeleteFunc(all, func(_, text string) bool {
		return slices.ContainsFunc(s.secrets, func(secret world.Secret) bool { return strings.Contains(text, secret.Value) })
	})
	maps.Copy(all, env)
	spec.Env = child.EnvList(all)
	started, err := s.workspace.StartInside(spec, sandbox.Access{
		// Codex's settings lie in its home, and must be the same in the next turn.
		Read:  []string{s.command[0], installation(s.command[0]), s.scratch.Path, s.path("home", ".codex", "config.toml")},
		Write: []string{s.path("home"), s.path("tmp")},
		Reach: []string{s.proxy.URL()},
	})
	if err != nil {
		return nil, err
	}
	return started.Process, nil
}

// installation returns what a program needs to read of itself. One from npm needs the packages beside its own.
func installation(program string) string {
	target, _ := filepath.EvalSymlinks(program) // It has been found.
	if prefix, _, found := strings.Cut(target, "/node_modules/"); found {
		return prefix + "/node_modules"
	}
	return target
}
