package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/phrase"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/report"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

type runFlags struct {
	selection
	agentFlags
	evidence                evidenceFile
	trials, jobs            int
	json, allowSkips, sweep bool
	maxCost                 float64
}

func (a *App) runCommand() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:   "run " + targetsUsage,
		Short: "Run scenarios, and give each trial a verdict",
		Long:  "Run each scenario with each agent, and store every trial as it ends.\n" + targetsHelp,
		Example: `  proctor run
  proctor run scenarios --agent anthropic/claude-sonnet-4-6 --trials 5
  proctor run control-plane --only 'ap-*' --agent chat/local --base-url http://localhost:8080/v1`,
		RunE: func(c *cobra.Command, targets []string) error {
			switch {
			case f.trials < 1 || f.jobs < 1:
				return errors.New("--trials and --jobs must be 1 or more")
			case c.Flags().Changed("max-cost") && !(f.maxCost > 0):
				return errors.New("--max-cost must be more than 0")
			}
			return a.run(c.Context(), targets, f)
		},
	}
	f.selection.addFlags(c)
	f.agentFlags.addFlags(c)
	f.evidence.addFlags(c)
	c.Flags().IntVar(&f.trials, "trials", 1, "run each scenario `N` times with each agent")
	c.Flags().IntVar(&f.jobs, "jobs", 4, "have at most `N` trials under way at once")
	c.Flags().BoolVar(&f.json, "json", false, "print the result as one JSON object")
	c.Flags().BoolVar(&f.allowSkips, "allow-skips", false, "exit with 0 even if some trials were skipped")
	c.Flags().BoolVar(&f.sweep, "sweep", false, "after a passing trial, run it again with each of its writes failing, and with its reply lost")
	c.Flags().Float64Var(&f.maxCost, "max-cost", 0, "start no more trials once they have cost `AMOUNT`")
	return c
}

func (a *App) run(ctx context.Context, targets []string, f runFlags) error {
	scenarios, err := a.load(ctx, targets, f.selection)
	if err != nil {
		return err
	}
	r := &run.Run{ID: run.NewID(), Started: time.Now(), Scenarios: scenarios, Trials: f.trials, Jobs: f.jobs, Sweep: f.sweep, MaxCost: f.maxCost}
	progress := report.NewProgress(a.printer(a.Stderr), a.isTerminal(a.Stderr))
	pool := &provider.Pool{}
	defer pool.Close()
	roster, err := a.roster(f.agentFlags, pool, progress.Waiting)
	if err == nil {
		err = roster.fill(r)
	}
	if err == nil {
		err = f.evidence.check()
	}
	if err != nil {
		return err
	}
	db, err := store.Create(ctx, a.storePath())
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.AddRun(ctx, store.Run{Run: record.Run{ID: r.ID, Started: r.Started, Planned: r.Size()}, Flags: f.rerun(r)}); err != nil {
		return err
	}

	// A trial that has ended is stored and reported even after an interrupt.
	cut := a.execute(ctx, r, db, progress)
	lasting := context.WithoutCancel(ctx)
	stored, err := db.Run(lasting, r.ID)
	if err == nil {
		err = a.printRun(lasting, db, stored, f.json)
	}
	if err == nil {
		err = f.evidence.write(lasting, db, &stored.Run, r.Agents)
	}
	if err != nil {
		a.complain(err)
		return exitUndecided
	}
	if err := status(&stored.Run, f.allowSkips); err != nil || !cut {
		return err
	}
	return exitUndecided
}

// execute runs the trials and stores each, and reports whether it was cut short.
func (a *App) execute(ctx context.Context, r *run.Run, db *store.Store, progress *report.Progress) bool {
	if n := r.LeftOut(); n > 0 {
		a.printer(a.Stderr).Line("Leaving out %s of scenarios tagged %s, which test the world and not the agent.", phrase.Count(n*r.Trials, "trial"), scenario.HarnessTag)
	}
	progress.Start(r.Size())
	err := r.Execute(ctx, func(position int, rec *record.Trial) error {
		if err := db.AddTrial(context.WithoutCancel(ctx), position, rec); err != nil {
			return err
		}
		if s := rec.Sweep; s != nil {
			progress.Close()
			a.printer(a.Stderr).Line("[sweep] %s: %s with %s at call %d (%s)", s.Outcome, rec.Scenario, s.Fault, s.Call, rec.Agent)
		} else {
			progress.Done(rec.Summary)
		}
		return nil
	})
	progress.Close()
	if err != nil && ctx.Err() == nil {
		a.complain(err)
	}
	return err != nil
}

// status is nil only if there were trials, and each that was planned passed or was
// allowed to skip, and the agent recovered from each fault of a sweep that it met.
func status(r *record.Run, allowSkips bool) error {
	swept := func(outcome string) bool {
		return slices.ContainsFunc(r.Sweep, func(t record.Summary) bool { return t.Sweep.Outcome == outcome })
	}
	switch {
	case r.Failed > 0 || swept(record.GaveUp) || swept(record.AppliedTwice):
		return exitFailed
	case r.Errors > 0 || r.Skipped > 0 && !allowSkips || r.Total() < r.Planned || r.Total() == 0 || swept(record.Undecided):
		return exitUndecided
	}
	return nil
}

func (a *App) printRun(ctx context.Context, db *store.Store, r *store.Run, asJSON bool) error {
	if asJSON {
		return a.printJSON(r)
	}
	commands := report.Commands{Store: a.storeFlags(), Run: r.Flags}
	return a.printer(a.Stdout).Run(&r.Run, commands, func(id string) (*record.Trial, error) { return db.Trial(ctx, id) })
}
