package cli

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/agents/survey"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/outfile"
	"github.com/proctor/proctor/internal/worlds/builtin"
	"github.com/proctor/proctor/internal/worlds/mcp"
)

//go:embed first.yaml
var firstScenario []byte

// schemaFile begins with _, so that it is not taken for a scenario.
const schemaFile = "_scenario.schema.json"

func (a *App) initCommand() *cobra.Command {
	var variables []string
	c := &cobra.Command{
		Use:   "init [FILE|DIR]",
		Short: "Write a commented scenario to start from",
		Long:  "Write a commented scenario that passes, by default " + builtin.DefaultFolder + "/first.yaml, and beside it\nthe JSON Schema that an editor checks it with. No scenario is ever overwritten.",
		Args:  cobra.MaximumNArgs(1),
		Example: `  proctor init
  proctor init --app 'python3 agent.py'
  proctor init --python shop.agent:answer
  proctor init --mcp 'python server.py'
  proctor init --mcp 'mcp-server-filesystem ${scratch}'`,
		RunE: func(c *cobra.Command, args []string) error {
			path := append(args, builtin.DefaultFolder)[0]
			if ext := strings.ToLower(filepath.Ext(path)); ext == ".json" {
				return errors.New("the scenario has comments, so its name must end in .yaml")
			} else if !slices.Contains([]string{".yaml", ".yml"}, ext) {
				path = filepath.Join(path, "first.yaml")
			}
			content, failure, err := a.firstScenario(c, path, variables)
			if err != nil {
				return err
			}
			if err := outfile.Create(path, content); err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(filepath.Dir(path), schemaFile), scenario.Schema, 0o644); err != nil {
				return err
			}
			if failure != "" {
				return fmt.Errorf("wrote %s, but it does not pass yet; check what its script and its answers say. %s", path, failure)
			}
			a.printer(a.Stdout).Line("Wrote %s. Try it with: %s", path, terminal.Command("run", path))
			return nil
		},
	}
	c.Flags().String("app", "", "write it for the agent that `COMMAND` runs, which prints its reply to one message")
	c.Flags().String("python", "", "write it for the agent that is the Python function `MODULE:FUNCTION`")
	c.Flags().String("node", "", "write it for the agent that is the JavaScript function `FILE#FUNCTION`")
	c.Flags().StringArrayVar(&variables, "env", nil, "give that agent the variable `NAME=VALUE`")
	c.Flags().String("mcp", "", "write it from the tools of the MCP server that `COMMAND` starts, or that is at this URL")
	c.MarkFlagsMutuallyExclusive(initSources...)
	return c
}

// initSources are the flags that say what the scenario is to test.
var initSources = []string{"app", "python", "node", "mcp"}

// firstScenario returns the scenario that the flags ask for, and why it does not pass, if it does not.
func (a *App) firstScenario(c *cobra.Command, path string, variables []string) (content []byte, failure string, err error) {
	at := slices.IndexFunc(initSources, c.Flags().Changed)
	if variables != nil && (at < 0 || initSources[at] == "mcp") {
		return nil, "", errors.New("--env goes only with --app, --python or --node")
	}
	if at < 0 {
		return firstScenario, "", nil
	}
	var draft survey.Draft
	flag := c.Flag(initSources[at])
	var command []string
	if flag.Name != "mcp" {
		draft, err = survey.ForProgram(c.Context(), a.loader(), flag.Name, flag.Value.String(), variables, path)
	} else if command, err = survey.Words(flag.Value.String()); err == nil {
		draft.Text, err = mcp.FirstScenario(c.Context(), command, filepath.Dir(path))
	}
	if err != nil {
		return nil, "", fmt.Errorf("--%s: %w", flag.Name, err)
	}
	return []byte("# yaml-language-server: $schema=" + schemaFile + "\n" + draft.Text), draft.Failure, nil
}
