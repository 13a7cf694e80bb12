package cli

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/inert"
	"github.com/proctor/proctor/suites"
)

// complete tells a shell what c's arguments and flags may be, going by the words
// of its usage line.
func (a *App) complete(c *cobra.Command) {
	c.ValidArgsFunction = func(c *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch usage := strings.TrimPrefix(c.Use, c.Name()+" "); {
		case strings.Contains(usage, "RUN") && (len(args) == 0 || !strings.Contains(usage, "SUITE")), usage == "A B":
			return a.completeRun(c, args, typed)
		case strings.Contains(usage, "SUITE"):
			// The shell falls back to file names when no suite's name matches.
			entries, _ := fs.ReadDir(suites.FS, ".")
			var names []string
			for _, entry := range entries {
				if typed != "" && strings.HasPrefix(entry.Name(), typed) {
					names = append(names, entry.Name())
				}
			}
			return names, cobra.ShellCompDirectiveDefault
		}
		return nil, cobra.ShellCompDirectiveDefault
	}
	for flag, f := range map[string]cobra.CompletionFunc{"agent": completeAgent, "grader": completeAgent, "user": completeAgent, "resume": a.completeRun} {
		// It fails only for a flag that this command does not have.
		_ = c.RegisterFlagCompletionFunc(flag, f)
	}
}

// refuseUnknownShells keeps `source <(proctor completion SHELL)` from running the help,
// which cobra would print with status 0. The root must have its output already.
func refuseUnknownShells(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if c, _, err := root.Find([]string{"completion"}); err == nil {
		c.Args = cobra.ArbitraryArgs
		c.RunE = func(*cobra.Command, []string) error {
			return errors.New("name a shell: bash, zsh, fish or powershell")
		}
	}
}

// completeFrom has a shell offer the only values that a flag takes.
func completeFrom(c *cobra.Command, flag string, values ...string) {
	_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func (a *App) completeRun(c *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	ids := []string{"last"}
	if db, err := store.Open(c.Context(), a.storePath()); err == nil {
		defer db.Close()
		runs, _ := db.Runs(c.Context(), "", 20)
		for _, r := range runs {
			ids = append(ids, inert.Text(r.ID))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func completeAgent(c *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	specs := agents.Builtin()
	path, _ := c.Flags().GetString("config")
	if file, err := agents.ChooseConfig(path); err == nil {
		specs = append(specs, file.Names()...)
	}
	for _, name := range provider.Names() {
		specs = append(specs, name+"/")
	}
	return specs, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
