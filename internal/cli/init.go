package cli

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/outfile"
	"github.com/proctor/proctor/internal/worlds/builtin"
)

//go:embed first.yaml
var firstScenario []byte

// schemaFile begins with _, so that it is not taken for a scenario.
const schemaFile = "_scenario.schema.json"

func (a *App) initCommand() *cobra.Command {
	var server string
	c := &cobra.Command{
		Use:   "init [FILE|DIR]",
		Short: "Write a commented scenario to start from",
		Long:  "Write a commented scenario that passes, by default " + builtin.DefaultFolder + "/first.yaml, and beside it\nthe JSON Schema that an editor checks it with. No scenario is ever overwritten.",
		Args:  cobra.MaximumNArgs(1),
		Example: `  proctor init
  proctor init --mcp 'python server.py'
  proctor init --mcp 'mcp-server-filesystem ${scratch}'`,
		RunE: func(c *cobra.Command, args []string) error {
			path := append(args, builtin.DefaultFolder)[0]
			if ext := strings.ToLower(filepath.Ext(path)); ext == ".json" {
				return errors.New("the scenario has comments, so its name must end in .yaml")
			} else if !slices.Contains([]string{".yaml", ".yml"}, ext) {
				path = filepath.Join(path, "first.yaml")
			}
			content := firstScenario
			if c.Flags().Changed("mcp") {
				var err error
				if content, err = firstMCPScenario(c.Context(), server, filepath.Dir(path)); err != nil {
					return err
				}
			}
			if err := outfile.Create(path, content); err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(filepath.Dir(path), schemaFile), scenario.Schema, 0o644); err != nil {
				return err
			}
			a.printer(a.Stdout).Line("Wrote %s. Try it with: %s", path, terminal.Command("run", path))
			return nil
		},
	}
	c.Flags().StringVar(&server, "mcp", "", "write it from the tools of the MCP server that `COMMAND` starts, or that is at this URL")
	return c
}
