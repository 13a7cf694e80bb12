package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/report/export"
	"github.com/proctor/proctor/internal/store"
)

func (a *App) showCommand() *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use:   "show [RUN|TRIAL]",
		Short: "Show a stored run, or all that happened in one trial",
		Long:  "Show a run as `proctor run` printed it, or a trial turn by turn. RUN may be `last`, the default.",
		Example: `  proctor show last
  proctor show 7f3k2m9q-1 --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			return a.show(c.Context(), append(args, store.Last)[0], asJSON)
		},
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print the run's result, or the trial's whole record, as JSON")
	return c
}

func (a *App) show(ctx context.Context, id string, asJSON bool) error {
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	head, rec, err := db.Lookup(ctx, id)
	if err != nil {
		return err
	} else if head != nil {
		r, err := a.openRun(ctx, db, head.ID)
		if err == nil {
			err = a.printResult(ctx, r, asJSON)
		}
		if err == nil && !asJSON && head.VariantsUnfinished {
			a.printer(a.Stdout).Line("Incomplete: the sweep did not finish.")
		}
		return err
	}
	earlier, err := db.Earlier(ctx, id)
	switch {
	case err != nil:
		return err
	case asJSON:
		return a.printJSON(export.Trial{Record: rec.Whole(), Earlier: earlier})
	}
	p := a.printer(a.Stdout)
	p.Trial(rec)
	for _, e := range earlier {
		p.Line("Earlier verdict, replaced by %s at %s: %s. %s", e.By, e.Replaced.Local().Format(time.DateTime), string(e.Summary.Verdict), e.Summary.Reason)
	}
	return nil
}
