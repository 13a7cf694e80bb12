package cli

import (
	"context"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/analysis/replay"
	"github.com/proctor/proctor/internal/analysis/why"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

type whyFlags struct {
	agentFlags
	budget why.Budget
	ignore patterns
	json   bool
}

func (a *App) whyCommand() *cobra.Command {
	var f whyFlags
	c := &cobra.Command{
		Use:   "why RUN|TRIAL " + targetsUsage,
		Short: "Find the step that decided a failure, or group the failures of a run",
		Long: `For a trial: play its first model replies again in a fresh world, let the model go on, and
search for the reply after which such forks no longer pass. This calls the model.
For a run: group its failures, and show where they part from the passing trials. This calls none.

Exit status: 0 the search ended, with a step or without; 3 the forks could not be played.`,
		Example: `  proctor why last
  proctor why 7f3k2m9q-3 --max-requests 200`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			switch cost := f.budget.Cost; {
			case len(f.Specs) > 1:
				return errors.New("name one --agent, or none for the trial's own")
			case f.budget.Requests < 1:
				return errors.New("--max-requests must be at least 1")
			case c.Flags().Changed("max-cost") && (!(cost > 0) || math.IsInf(cost, 0)):
				return errors.New("--max-cost must be more than 0")
			}
			db, err := a.openStore(c.Context())
			if err != nil {
				return err
			}
			head, rec, err := db.Lookup(c.Context(), args[0])
			if err != nil {
				return err
			} else if head != nil {
				return a.whyRun(c.Context(), db, head, f.json)
			}
			from := a.finder(db, args[1:])
			from.Ignore = f.ignore
			return a.whyTrial(c.Context(), from, rec, f)
		},
	}
	f.addFlags(c)
	f.ignore.addFlag(c)
	c.Flags().Lookup("agent").Usage = "the model that goes on in each fork, as `SPEC` (default the trial's own)"
	c.Flags().IntVar(&f.budget.Requests, "max-requests", 500, "send at most `N` requests to models")
	c.Flags().Float64Var(&f.budget.Cost, "max-cost", 0, "start no more forks once they have cost `AMOUNT`")
	c.Flags().BoolVar(&f.json, "json", false, "print the result as one JSON object")
	return c
}

func (a *App) whyRun(ctx context.Context, db *store.Store, head *store.Run, asJSON bool) error {
	if head.Why != nil {
		return a.printWhy(&head.Run, asJSON)
	}
	failures, err := why.Run(db.Select(ctx, head.ID))
	if err != nil {
		return err
	} else if asJSON {
		return a.printJSON(WhyResult{head.ID, failures})
	}
	p := a.printer(a.Stdout)
	for _, f := range failures {
		p.Failures(f, terminal.Commands{Store: a.storeFlags()})
	}
	p.Line("%d of %s failed  (run %s)", head.Failed, phrase.Count(head.Total(), "trial"), head.ID)
	d, err := terminal.ReadDigest(ctx, db, head)
	if err == nil && d.Outcome.Variants.Failed > 0 {
		p.Line("That leaves out %s with a fault of the sweep or a planted instruction that failed. `proctor show %s` lists each.", phrase.Count(d.Outcome.Variants.Failed, "trial"), head.ID)
	}
	return err
}

func (a *App) whyTrial(ctx context.Context, from *replay.Finder, rec *record.Trial, f whyFlags) error {
	if err := why.Check(rec); err != nil {
		return err
	}
	p := a.printer(a.Stderr)
	roster, err := a.roster(f.Choice, terminal.NewProgress(p, false).Waiting)
	if err == nil {
		err = why.FillRoster(ctx, from.Store, rec, roster)
	}
	if err != nil {
		return err
	}
	inquiry, err := why.New(ctx, from, rec, roster, f.budget)
	if err != nil {
		return err
	}
	p.Line("%s", inquiry.Plan())
	inquiry.Each = func(fork *record.Trial) {
		p.Line("[%s] %s, keeping %s", fork.ID, fork.Sweep.Outcome, phrase.Count(fork.Sweep.Call, "step"))
	}
	forks, err := inquiry.Run(ctx)
	if err != nil {
		return err
	}
	if inquiry.Difference != nil {
		p.Line("The world now answers otherwise than recorded. If that happens in every run, pass over it with --ignore.")
		p.Difference(inquiry.Difference)
	} else if f.json && forks.Why.Step == nil {
		p.Line("%s", forks.Why.Reason)
	}
	if err = a.printWhy(forks, f.json); err == nil && inquiry.Broke {
		return exitUndecided
	}
	return err
}

func (a *App) printWhy(forks *record.Run, asJSON bool) error {
	if asJSON {
		return a.printJSON(forks.Why.Cause)
	}
	a.printer(a.Stdout).Why(forks, terminal.Commands{Store: a.storeFlags()})
	return nil
}
