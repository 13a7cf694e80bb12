package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/report/compare"
	"github.com/proctor/proctor/internal/report/export"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/sys/outfile"
)

func (a *App) compareCommand() *cobra.Command {
	var asJSON bool
	var markdown string
	c := &cobra.Command{
		Use:   "compare A B",
		Short: "Show how run B differs from run A, and whether that is beyond chance",
		Long: `Pair two runs by scenario, and show regressions, fixes, cost and time. Each is a run's
id, ` + "`last`" + `, or KEY=VALUE for the newest run with that label, branch or commit.
RUN:AGENT takes one of its agents.

Exit status: 0 no regression; 1 a regression; 3 none, but one could be hidden by errors,
skips or missing trials.`,
		Example: `  proctor compare 7f3k2m9q last
  proctor compare branch=main last
  proctor compare last:old-prompt last:new-prompt`,
		Args: cobra.ExactArgs(2),
		RunE: func(c *cobra.Command, args []string) error {
			if err := a.checkOutput(markdown, ".md"); err != nil {
				return err
			}
			result, err := a.compare(c.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			if asJSON {
				err = a.printJSON(result)
			} else {
				a.printer(a.Stdout).Comparison(result)
			}
			if err == nil {
				err = outfile.Replace(markdown, func(w io.Writer) error {
					var text strings.Builder
					terminal.Printer{Out: &text}.Comparison(result)
					_, err := io.WriteString(w, "## Proctor: comparison\n\n"+export.Block(text.String()))
					return err
				})
			}
			switch {
			case err != nil:
				return err
			case result.Regressed:
				return exitFailed
			case result.Undecided:
				return exitUndecided
			}
			return nil
		},
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print the comparison as one JSON object")
	c.Flags().StringVar(&markdown, "markdown", "", "write it to `FILE` in Markdown too")
	return c
}

func (a *App) compare(ctx context.Context, first, second string) (*compare.Comparison, error) {
	db, err := a.openStore(ctx)
	if err != nil {
		return nil, err
	}
	y, err := compare.Find(ctx, db, second, nil)
	if err != nil {
		return nil, err
	}
	x, err := compare.Find(ctx, db, first, &y)
	if err != nil {
		return nil, err
	}
	if x.Run == y.Run && x.Agent == y.Agent {
		a.printer(a.Stderr).Line("proctor: both sides are run %s", x.Run)
	}
	return compare.Runs(x, y)
}
