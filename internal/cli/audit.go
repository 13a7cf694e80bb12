package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/analysis/audit"
)

func (a *App) auditCommand() *cobra.Command {
	var chosen selection
	var asJSON, all bool
	var jobs int
	c := &cobra.Command{
		Use:   "audit " + targetsUsage,
		Short: "Show that wrong agents fail the scenarios",
		Long: `Run each scenario's script, which must pass, and then wrong agents derived from it,
which must not. For each that passes, print an expectation that would catch it.
No model is used, and nothing is stored.
` + targetsHelp,
		Example: `  proctor audit scenarios
  proctor audit control-plane --only st-done-comment-01 --all`,
		RunE: func(c *cobra.Command, targets []string) error {
			if jobs < 1 {
				return errors.New("--jobs must be 1 or more")
			}
			scenarios, err := a.load(c.Context(), targets, chosen)
			if err != nil {
				return err
			}
			progress := a.progress()
			progress.Start(len(scenarios))
			reports, err := audit.All(c.Context(), scenarios, jobs, progress)
			progress.Close()
			if err != nil {
				return err
			}
			if !asJSON {
				a.printer(a.Stdout).Audit(reports, all)
			} else if err := a.printJSON(AuditResult{reports}); err != nil {
				return err
			}
			return auditStatus(reports)
		},
	}
	chosen.addFlags(c)
	c.Flags().BoolVar(&asJSON, "json", false, "print the reports as one JSON object")
	c.Flags().BoolVar(&all, "all", false, "list the mutants that were caught or set apart too")
	c.Flags().IntVar(&jobs, "jobs", 4, "have at most `N` trials under way at once")
	return c
}

func auditStatus(reports []*audit.Report) error {
	switch {
	case slices.ContainsFunc(reports, func(r *audit.Report) bool { return r.Flaws != nil }):
		return exitFailed
	case len(reports) == 0 || slices.ContainsFunc(reports, func(r *audit.Report) bool { return !r.Sound }):
		return exitUndecided
	}
	return nil
}
