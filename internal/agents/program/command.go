// Package program is the agent that is a program: a command, an HTTP endpoint, or
// a preset for Codex or Claude Code. The program gets each turn's message from
// Proctor, and reaches the tools over MCP. In a workspace, a preset runs its own tools.
package program

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/mcpserver"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/world"
)

// An Agent is one program. Each trial gets a process, a home and a token of its own.
type Agent struct {
	settings Settings
	// command starts with the program's absolute path, unless the program was not found.
	command []string
	missing *world.Unavailable
	// listed holds the variables that the user lists. env holds those, the inherited ones and the API key.
	listed, env map[string]string
	secrets     []world.Secret
	routes      []route
}

// New checks the settings, reads the key and looks for the program. It starts
// nothing. A program that is not installed is no error: its trials are skipped.
func New(settings Settings, getenv func(string) string) (_ *Agent, err error) {
	a := &Agent{settings: settings, env: map[string]string{}}
	if err := cmp.Or(settings.check(), provider.SetHeaders(http.Header{}, settings.Headers)); err != nil {
		return nil, err
	}
	if a.listed, err = settings.environment(getenv); err != nil {
		return nil, err
	}
	for _, name := range child.Inherited {
		if text := getenv(name); text != "" {
			a.env[name] = text
		}
	}
	maps.Copy(a.env, a.listed)
	a.secrets = slices.Concat(provider.Credentials(a.listed), provider.Credentials(settings.Headers), redact.InSetting("url", settings.URL),
		redact.InCommand(settings.Command))
	if settings.URL != "" {
		_, err = provider.ParseURL("url", settings.URL)
	} else {
		err = a.locate()
	}
	switch p := presets[settings.Preset]; {
	case err != nil:
		return nil, err
	case p != nil:
		return a, a.routePreset(p, getenv)
	case a.missing != nil:
		// A user who has not installed the program may have no key either, and should first be told to install it.
		return a, nil
	}
	key, err := provider.ReadKey("it", settings.KeyEnv, getenv)
	if err != nil {
		return nil, err
	}
	if key.Name != "" {
		a.env[key.Name], a.secrets = key.Value, slices.Insert(a.secrets, 0, key)
	}
	return a, a.findRoutes()
}

// locate finds the program as a shell would, using the agent's folder and PATH.
func (a *Agent) locate() error {
	s := &a.settings
	if s.Dir != "" {
		if info, err := os.Stat(s.Dir); err != nil || !info.IsDir() {
			return fmt.Errorf("dir is %s, which is not a folder", s.Dir)
		}
	}
	a.command = slices.Clone(s.Command)
	advice := "install it, or give its path as the command's first word"
	if p := presets[s.Preset]; p != nil {
		advice = p.install
		if len(a.command) == 0 {
			a.command = []string{p.program}
		}
	}
	name, folders := a.command[0], filepath.SplitList(a.env["PATH"])
	if filepath.Base(name) != name {
		folders = []string{""}
	}
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(s.Dir, path))
		}
		if found, err := exec.LookPath(path); err == nil {
			a.command[0] = found
			return nil
		}
		if _, err := os.Stat(path); err == nil && folder == "" {
			return fmt.Errorf("%s is not a program that can be run: make it executable, or put its interpreter before it", name)
		}
	}
	if len(a.command) == 1 && strings.Contains(name, " ") {
		return fmt.Errorf("there is no program %q: no shell reads the command, so give its words as a list", strings.Fields(name)[0]+" ...")
	}
	a.missing = &world.Unavailable{Missing: "the program " + name, Advice: advice}
	return nil
}

// Secrets returns what must be redacted: the key, and any credential among the
// variables, the headers and the URL.
func (a *Agent) Secrets() []world.Secret { return a.secrets }

// Missing says what this machine lacks to run the program, or is nil.
func (a *Agent) Missing() *world.Unavailable { return a.missing }

// Start implements [agent.Agent].
func (a *Agent) Start(ctx context.Context, brief agent.Brief, gate agent.Gate) (agent.Session, error) {
	if a.missing != nil {
		return nil, a.missing
	}
	if a.settings.Preset != "" {
		// Codex and Claude Code would keep retrying a rejected key, in every trial.
		if err := a.routes[0].client.Stopped(); err != nil {
			return nil, err
		}
	}
	host, err := mcpserver.NewHost(gate, brief.Instructions)
	if err != nil {
		return nil, err
	}
	s := newSession(a, brief, gate, host)
	s.proxy, err = proxy.Listen()
	switch p := presets[a.settings.Preset]; {
	case err != nil:
	case a.settings.URL != "":
		s.driver = newEndpoint(s)
	case p != nil:
		s.driver, err = newPresetDriver(ctx, s, p)
	default:
		s.driver, err = newProgram(s)
	}
	if err != nil {
		s.driver = nil
		_ = s.Close() // err says more
		return nil, err
	}
	if brief.ToolChoice != "" {
		gate.Note("tool_choice_dropped", "tool_choice was not applied, since a program makes its own requests to its model.")
	}
	return s, nil
}
