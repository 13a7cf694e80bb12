package agents

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/agents/program"
	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// settings describe an agent. Either Model or Program is set.
type settings struct {
	Model   *provider.Settings
	Program *program.Settings
	// Live is true if the user declares that a real model answers, even if the server is not the vendor's.
	Live bool
	// Secrets are the values that the file took from the environment.
	Secrets []world.Secret
}

// settings returns the named agent, which must be among Names. The environment is
// read only now, so an agent that is not used needs none of its variables.
func (c *Config) settings(name string, getenv func(string) string) (*settings, error) {
	o := c.data.Object("agents").Object(name)
	a := &settings{Live: o.Bool("live")}
	headers, err := a.texts(o.Object("headers"), getenv)
	if err != nil {
		return nil, err
	}
	if !isProgram(o) {
		a.Model = modelSettings(o)
		a.Model.Headers = headers
		return a, nil
	}
	a.Program = &program.Settings{
		Command: expr.Texts(o.List("command")), URL: o.Text("url"), Preset: o.Text("preset"),
		Model: o.Text("model"), BaseURL: o.Text("base_url"), KeyEnv: o.Text("api_key_env"),
		PassEnv: expr.Texts(o.List("pass_env")), Headers: headers, Dir: o.Text("dir"),
	}
	// Paths are relative to the file, wherever Proctor is started.
	if p := a.Program; !filepath.IsAbs(p.Dir) && (p.Dir != "" || p.Preset+p.URL == "") {
		p.Dir = filepath.Join(filepath.Dir(c.path), cmp.Or(p.Dir, "."))
	}
	a.Program.Env, err = a.texts(o.Object("env"), getenv)
	return a, err
}

func modelSettings(o value.Object) *provider.Settings {
	s := &provider.Settings{
		BaseURL: o.Text("base_url"), KeyEnv: o.Text("api_key_env"), System: o.Text("system"),
		Effort: o.Text("reasoning_effort"), MaxTokens: int(o.Int("max_tokens")), Body: o.Object("body"),
		NoImages: o.Get("images") == false,
	}
	s.Provider, s.Model, _ = strings.Cut(o.Text("model"), "/")
	if o.Has("temperature") {
		s.Temperature = new(number(o, "temperature"))
	}
	retry := o.Object("retry")
	wait := func(key string) time.Duration {
		d, _ := time.ParseDuration(retry.Text(key)) // none leaves the default
		return d
	}
	s.Retry = provider.Retry{Attempts: int(retry.Int("attempts")), Backoff: wait("backoff"), MaxWait: wait("max_wait"), Idle: wait("idle")}
	return s
}

// texts reads a mapping whose values are text, or {env: VARIABLE}.
func (a *settings) texts(o value.Object, getenv func(string) string) (map[string]string, error) {
	if o.Len() == 0 {
		return nil, nil
	}
	texts := map[string]string{}
	for key, v := range o.All() {
		from, ok := v.(value.Object)
		if !ok {
			texts[key] = expr.Text(v)
			continue
		}
		variable := from.Text("env")
		texts[key] = getenv(variable)
		if texts[key] == "" {
			return nil, fmt.Errorf("%s is read from the environment variable %s, which is not set", key, variable)
		}
		a.Secrets = append(a.Secrets, world.Secret{Name: variable, Value: texts[key]})
	}
	return texts, nil
}
