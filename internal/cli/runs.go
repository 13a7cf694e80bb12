package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/store"
)

func (a *App) runsCommand() *cobra.Command {
	var limit int
	var asJSON bool
	var labels map[string]string
	c := &cobra.Command{
		Use:     "runs",
		Short:   "List the stored runs, newest first",
		Example: "  proctor runs --limit 5\n  proctor runs --branch main --label prompt=v2",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if limit < 1 {
				return errors.New("--limit must be 1 or more")
			}
			db, err := a.openStore(c.Context())
			if err != nil {
				return err
			}
			runs, err := db.Find(c.Context(), limit, func(r *store.Run) bool {
				fits := true
				for key, value := range labels {
					fits = fits && r.Has(key, value)
				}
				for _, key := range []string{"branch", "commit", "agent"} {
					fits = fits && (!c.Flag(key).Changed || r.Has(key, c.Flag(key).Value.String()))
				}
				return fits
			})
			if err != nil {
				return err
			}
			return a.printRuns(c.Context(), db, runs, asJSON)
		},
	}
	c.Flags().IntVar(&limit, "limit", 20, "list at most `N` runs")
	c.Flags().Var(labelFlag{&labels}, "label", "list only the runs that have the label `KEY=VALUE` (repeatable)")
	c.Flags().String("branch", "", "list only the runs of the git branch `NAME`")
	c.Flags().String("commit", "", "list only the runs of the git commit that begins with `HASH`")
	c.Flags().String("agent", "", "list only the runs that tested the agent `SPEC`")
	c.Flags().BoolVar(&asJSON, "json", false, "print the list as one JSON object")
	return c
}

func (a *App) printRuns(ctx context.Context, db *store.Store, runs []*store.Run, asJSON bool) error {
	list := []runHead{}
	for _, r := range runs {
		going, err := db.Busy(ctx, r.ID)
		if err != nil {
			return err
		}
		d, err := terminal.ReadDigest(ctx, db, r)
		if err != nil {
			return err
		}
		if going || r.Why != nil {
			r.Verdict, r.Gates = "", nil
		}
		list = append(list, runHead{r.Run, r.Total()})
		if asJSON {
			continue
		}
		line := runLine(r)
		if r.Why == nil {
			line += "  " + strings.ToUpper(cmp.Or(d.Standing(going), string(r.Verdict))) + ": " + d.Headline()
		}
		a.printer(a.Stdout).Line("%s  %s", line, strings.Join(terminal.About(r.About), " "))
	}
	if asJSON {
		return a.printJSON(RunsResult{list})
	}
	return nil
}

// runLine describes a run by its id, start time and size, without its verdict.
func runLine(r *store.Run) string {
	what := fmt.Sprintf("%d of %s", r.Total(), phrase.Count(r.Planned, "trial"))
	if r.Why != nil {
		what = "forks of " + r.Why.Trial
	}
	return fmt.Sprintf("%s  %s  %s", r.ID, r.Started.Local().Format("2006-01-02 15:04"), what)
}
