package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// Command returns the tree of commands.
func (a *App) Command() *cobra.Command {
	root := &cobra.Command{
		Use:   "proctor",
		Short: "Test agents that act",
		Long: `Proctor puts an agent in a world, passes every call through one gate, records each
turn, and judges what happened to the world.

Exit status: 0 the run passed; 1 the agent failed, or a gate broke; 2 bad usage or a bad
file; 3 the result is not known, as after an error or a skipped trial; 130 interrupted.`,
		Example: `  proctor init
  proctor run --agent anthropic/claude-sonnet-4-6 --trials 5
  proctor audit
  proctor view`,
		Version:      version(),
		SilenceUsage: true, SilenceErrors: true,
	}
	root.PersistentFlags().StringVar(&a.storeFlag, "store", "", "the `PATH` or postgres:// URL of the store (default $PROCTOR_STORE, or "+defaultStore+")")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, c := range commands {
			c.GroupID = title
			root.AddCommand(c)
			a.complete(c)
			addUsageToErrors(c)
		}
	}
	group("Write scenarios:", a.initCommand(), a.checkCommand(), a.listCommand(), a.auditCommand(), a.draftCommand())
	group("Run them:", a.runCommand(), a.mcpCommand(), a.workerCommand(), a.cancelCommand(), a.doctorCommand())
	group("Read the results:", a.showCommand(), a.viewCommand(), a.compareCommand(), a.whyCommand(), a.replayCommand(), a.judgeCommand(), a.qualifyCommand())
	group("Keep them:", a.runsCommand(), a.exportCommand(), a.importCommand(), a.deleteCommand())
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, c.CommandPath())
	})
	return root
}

// addUsageToErrors adds the usage line to errors about the number of arguments, for c and its subcommands.
func addUsageToErrors(c *cobra.Command) {
	if check := c.Args; check != nil {
		c.Args = func(c *cobra.Command, args []string) error {
			if err := check(c, args); err != nil {
				return fmt.Errorf("%w; the usage is `%s`", err, c.UseLine())
			}
			return nil
		}
	}
	for _, sub := range c.Commands() {
		addUsageToErrors(sub)
	}
}

// version is the one that the go command took from the tag or the commit.
func version() string {
	name := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		name = build.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
