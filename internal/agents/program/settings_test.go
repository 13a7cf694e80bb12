package program_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents/program"
)

func TestMistakesAreNamedWithoutQuotingASecret(t *testing.T) {
	t.Parallel()
	type S = program.Settings
	self := puppet(t).Command
	for want, settings := range map[string]S{
		"give a command, a url or a preset": {},
		"codex":                             {Preset: "codx"},
		"not both":                          {URL: "http://localhost", Command: self},
		"is empty":                          {Command: []string{""}},
		"give its words as a list":          {Command: []string{"python agent.py --key " + key}},
		"make it executable":                {Command: []string{"./settings.go"}},
		"are for a preset":                  {Command: self, Model: "m"},
		"not for a url":                     {URL: "http://localhost", Dir: "."},
		"not for a command":                 {Command: self, Headers: map[string]string{"A": "b"}},
		"not a folder":                      {Command: self, Dir: "nowhere"},
		"not an http":                       {URL: "localhost:80/?key=" + key},
		"user name or password":             {URL: "http://me:" + key + "@localhost"},
		"has a query":                       {Preset: "codex", BaseURL: "http://localhost/v1?key=" + key},
		"OPENAI_API_KEY is not set":         {Preset: "codex", Command: self},
		"ANTHROPIC_API_KEY is not set":      {Preset: "claude-code", Command: self, BaseURL: "https://API.anthropic.com:443/v1"},
		"not the key itself":                {Command: self, KeyEnv: key},
		"lists GITHUB_TOKEN":                {Command: self, PassEnv: []string{"GITHUB_TOKEN"}},
		"give values under env":             {Command: self, PassEnv: []string{"KEY=" + key}},
		`starts "KEY"`:                      {Command: self, Env: map[string]string{"KEY=" + key: ""}},
		`starts "X-Key"`:                    {URL: "http://localhost", Headers: map[string]string{"X-Key: " + key: ""}},
		"line break":                        {URL: "http://localhost", Headers: map[string]string{"X-Key": key + "\nX: y"}},
	} {
		if _, err := program.New(settings, getenv); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
			t.Errorf("%+v gives %v, want %q", settings, err, want)
		}
	}
}

func TestAVendorsKeyIsReadOnlyForItsOwnOrigin(t *testing.T) {
	t.Parallel()
	for base, want := range map[string]int{
		"": 1, "https://api.openai.com/v1": 1,
		"http://api.openai.com/v1": 0, "https://api.openai.com.example.test/v1": 0, "https://api.openai.com:8443": 0,
	} {
		a, err := program.New(program.Settings{Preset: "codex", Command: puppet(t).Command, BaseURL: base}, func(string) string { return key })
		if err != nil || len(a.Secrets()) != want {
			t.Errorf("for %q: %v, want %d keys", base, err, want)
		}
	}
}

func TestSecrets(t *testing.T) {
	t.Parallel()
	settings := puppet(t)
	settings.Command = append(settings.Command, "--api-key", "in-a-flag")
	settings.PassEnv = []string{"TEST_KEY", "REGION"}
	settings.Env = map[string]string{
		"MAX_TOKENS": "100000", "GIT_AUTHOR_NAME": "Test Runner", "TOKEN_FILE": "/run/token",
		"DATABASE_URL": "postgres://app:hunter22@localhost/db", "PGPASSWORD": "two words",
	}
	const want = "[{password hunter22} {PGPASSWORD two words} {TEST_KEY " + key + "} {api-key in-a-flag}]"
	if got := fmt.Sprint(newAgent(t, settings).Secrets()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	remote := program.Settings{URL: "http://localhost/?v=2&api_key=in-the-url", Headers: map[string]string{"Authorization": "Bearer in-a-header", "X-Team": "blue"}}
	if got := fmt.Sprint(newAgent(t, remote).Secrets()); got != "[{Authorization in-a-header} {api_key in-the-url}]" {
		t.Errorf("got %s", got)
	}
}
