package cli

import (
	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/agents"
)

// agentFlags choose the agents of a run, the grader and the simulated user.
type agentFlags struct{ agents.Choice }

func (f *agentFlags) addFlags(c *cobra.Command) {
	c.Flags().StringArrayVar(&f.Specs, "agent", nil, "the agent to test, as `SPEC`: scripted (the default), PROVIDER/MODEL, codex, claude-code or a name from "+agents.ConfigName+" (repeatable)")
	c.Flags().StringVar(&f.BaseURL, "base-url", "", "the `URL` of the model's server, with its /v1")
	c.Flags().StringVar(&f.KeyEnv, "api-key-env", "", "the `NAME` of the environment variable that holds the server's key")
	c.Flags().StringVar(&f.Grader, "grader", "", "the model that grades rubrics, as `SPEC`")
	c.Flags().StringVar(&f.User, "user", "", "the model that plays a simulated user, as `SPEC`")
	c.Flags().StringVar(&f.Config, "config", "", "the `FILE` of named agents, prices and gates (default: the nearest "+agents.ConfigName+")")
}

func (a *App) roster(c agents.Choice, waiting func(string)) (*agents.Roster, error) {
	file, err := agents.ChooseConfig(c.Config)
	return &agents.Roster{Choice: c, File: file, Getenv: a.secret, Pool: a.pool, Waiting: waiting}, err
}
