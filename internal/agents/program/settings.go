package program

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/sys/suggest"
)

// Settings say what the program is. They name a Command, a URL or a Preset.
type Settings struct {
	// Command is a program and its arguments, which no shell reads. With a Preset,
	// it replaces the program that is looked for on the PATH.
	Command []string
	// URL is an HTTP endpoint that takes each turn as a POST.
	URL string
	// Preset is one of [Presets].
	Preset string

	// Model and BaseURL replace a preset's own. BaseURL is given with its /v1.
	Model, BaseURL string
	// KeyEnv names the variable that holds a key. A preset sends it to its model's
	// server, a command gets the variable, and a URL is sent it as a bearer token.
	// Without it a preset uses its vendor's variable, for the vendor's origin only.
	KeyEnv string
	// Env is added to the program's clean environment, as are the variables of
	// Proctor's own that PassEnv names.
	Env     map[string]string
	PassEnv []string
	// Headers go with each request to the URL, or to a preset's model.
	Headers map[string]string
	// Dir is where the program runs: by default the current folder, and for a
	// preset an empty one.
	Dir string
	// KeepAsking is passed on to the client of a preset's model.
	KeepAsking bool
}

// Presets lists the programs that need no settings but their name.
func Presets() []string { return slices.Sorted(maps.Keys(presets)) }

func (s *Settings) check() error {
	_, known := presets[s.Preset]
	switch {
	case s.Preset != "" && !known:
		return fmt.Errorf("there is no preset %q; %s", s.Preset, suggest.Hint(s.Preset, Presets()))
	case s.URL == "" && s.Preset == "" && len(s.Command) == 0:
		return errors.New("give a command, a url or a preset")
	case s.URL != "" && (s.Preset != "" || len(s.Command) > 0):
		return errors.New("give a url or a program to start, not both")
	case len(s.Command) > 0 && strings.TrimSpace(s.Command[0]) == "":
		return errors.New("the command's first word, its program, is empty")
	case s.Preset == "" && s.Model+s.BaseURL != "":
		return errors.New("model and base_url are for a preset; a program of your own chooses its model, perhaps from its env")
	case s.URL != "" && (len(s.Env)+len(s.PassEnv) > 0 || s.Dir != ""):
		return errors.New("env, pass_env and dir are for a program that Proctor starts, not for a url")
	case s.URL == "" && s.Preset == "" && len(s.Headers) > 0:
		return errors.New("headers are for a url or a preset, not for a command")
	}
	return nil
}

// environment returns the variables that the user lists. An unset variable is left out. An unset credential is an
// error, since its absence would look like the agent's failure.
func (s *Settings) environment(getenv func(string) string) (map[string]string, error) {
	env := map[string]string{}
	for _, name := range s.PassEnv {
		switch text := getenv(name); {
		case text != "":
			env[name] = text
		case !provider.VariableName.MatchString(name):
			return nil, errors.New("pass_env takes the names of variables; give values under env")
		case redact.IsCredentialSetting(name):
			return nil, fmt.Errorf("pass_env lists %s, which is not set", name)
		}
	}
	for name, text := range s.Env {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(text, "\x00") {
			name, _, _ = strings.Cut(name, "=")
			return nil, fmt.Errorf("the variable under env that starts %q has a character that no variable may have", name)
		}
		env[name] = text
	}
	return env, nil
}
