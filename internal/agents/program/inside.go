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
// The commands that the preset runs can reach the proxy too, and can read the preset's files and variables. So the preset reads its
// key from a file that is deleted before the model's first reply, and the proxy refuses requests without that key.

const keyFile = "key"

// OwnTools is the code of the note which says that a record's calls were run by a preset, and not by the world.
const OwnTools = "own_tools"

// An authenticator is the [proxy.Model] of a sandboxed preset. It accepts only requests with the preset's key.
type authenticator struct{ *session }

// enter prepares the preset to run in the workspace, where the proxy submits its calls to the gate.
func (v *presetDriver) enter() {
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
		// Codex's settings are in its home folder. They are read-only, so that they are the same in the next turn.
		Read:  []string{s.command[0], installation(s.command[0]), s.scratch.Path, s.path("home", ".codex", "config.toml")},
		Write: []string{s.path("home"), s.path("tmp")},
		Reach: []string{s.proxy.URL()},
	})
	if err != nil {
		return nil, err
	}
	return started.Process, nil
}

// installation returns the path that a program must be able to read to run. For one from npm, that is all of node_modules.
func installation(program string) string {
	target, _ := filepath.EvalSymlinks(program) // It has been found.
	if prefix, _, found := strings.Cut(target, "/node_modules/"); found {
		return prefix + "/node_modules"
	}
	return target
}
