package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/model"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/world"
)

// agentFlags choose the agents of a run.
type agentFlags struct {
	specs           []string
	baseURL, keyEnv string
}

func (f *agentFlags) addFlags(c *cobra.Command) {
	c.Flags().StringArrayVar(&f.specs, "agent", nil, "the agent to test, as `SPEC`: scripted (the default) or PROVIDER/MODEL (repeatable)")
	c.Flags().StringVar(&f.baseURL, "base-url", "", "the `URL` of the model's server, with its /v1")
	c.Flags().StringVar(&f.keyEnv, "api-key-env", "", "the `NAME` of the environment variable that holds the server's key")
}

// agents finds out all that is wrong with the choice before any trial starts.
// waiting is told what holds a model's requests up.
func (a *App) agents(f agentFlags, pool *provider.Pool, waiting func(string)) ([]run.Agent, error) {
	var agents []run.Agent
	models := 0
	for i, spec := range f.specs {
		name, id, isModel := strings.Cut(spec, "/")
		switch {
		case slices.Contains(f.specs[:i], spec):
			return nil, fmt.Errorf("--agent %s is given twice; --trials N runs it N times", spec)
		case spec == "scripted":
			agents = append(agents, run.Scripted())
			continue
		case !isModel:
			return nil, fmt.Errorf("unknown agent %q; give scripted, or PROVIDER/MODEL such as anthropic/claude-sonnet-4-6", spec)
		}
		m, err := model.New(model.Settings{Provider: name, Model: id, BaseURL: f.baseURL, KeyEnv: f.keyEnv, Pool: pool, Waiting: waiting}, a.Getenv)
		if err != nil {
			return nil, fmt.Errorf("--agent %s: %w", spec, err)
		}
		models++
		agents = append(agents, run.Agent{Name: spec, Secrets: m.Secrets(), For: func(*scenario.Scenario) agent.Agent { return m }})
	}
	if models == 0 && f.baseURL+f.keyEnv != "" {
		// The script would pass, and be taken for the model.
		return nil, fmt.Errorf("--base-url and --api-key-env are for a model; name one, as in --agent chat/MODEL")
	}
	if agents == nil {
		agents = []run.Agent{run.Scripted()}
	}
	return agents, nil
}

// rerun returns the flags that a rerun needs, without any credential in the URL.
func (f agentFlags) rerun(agents []run.Agent) []string {
	var secrets []world.Secret
	for _, a := range agents {
		secrets = append(secrets, a.Secrets...)
	}
	var flags []string
	if f.baseURL != "" {
		flags = append(flags, "--base-url", redact.New(secrets...).Text(f.baseURL))
	}
	if f.keyEnv != "" {
		flags = append(flags, "--api-key-env", f.keyEnv)
	}
	return flags
}
