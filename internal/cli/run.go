package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/report"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

type runFlags struct {
	selection
	agentFlags
	trials, jobs     int
	json, allowSkips bool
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
		RunE: func(c *cobra.Command, targets []string) error { return a.run(c.Context(), targets, f) },
	}
	f.selection.addFlags(c)
	f.agentFlags.addFlags(c)
	c.Flags().IntVar(&f.trials, "trials", 1, "run each scenario `N` times with each agent")
	c.Flags().IntVar(&f.jobs, "jobs", 4, "have at most `N` trials under way at once")
	c.Flags().BoolVar(&f.json, "json", false, "print the result as one JSON object")
	c.Flags().BoolVar(&f.allowSkips, "allow-skips", false, "exit with 0 even if some trials were skipped")
	return c
}

func (a *App) run(ctx context.Context, targets []string, f runFlags) error {
	if f.trials < 1 || f.jobs < 1 {
		return errors.New("--trials and --jobs must be 1 or more")
	}
	progress := report.NewProgress(a.printer(a.Stderr), a.isTerminal(a.Stderr))
	pool := &provider.Pool{}
	defer pool.Close()
	agents, err := a.agents(f.agentFlags, pool, progress.Waiting)
	if err != nil {
		return err
	}
	scenarios, err := a.load(ctx, targets, f.selection)
	if err != nil {
		return err
	}
	db, err := store.Create(ctx, a.storePath())
	if err != nil {
		return err
	}
	defer db.Close()
	r := &run.Run{ID: run.NewID(), Started: time.Now(), Scenarios: scenarios, Agents: agents, Trials: f.trials, Jobs: f.jobs}
	if err := db.AddRun(ctx, store.Run{Run: record.Run{ID: r.ID, Started: r.Started, Planned: r.Size()}, Flags: f.rerun(agents)}); err != nil {
		return err
	}

	// A trial that has ended is stored and reported even after an interrupt.
	lasting := context.WithoutCancel(ctx)
	progress.Start(r.Size())
	err = r.Execute(ctx, func(position int, rec *record.Trial) error {
		if err := db.AddTrial(lasting, position, rec); err != nil {
			return err
		}
		progress.Done(rec.Summary)
		return nil
	})
	progress.Close()
	if err != nil && ctx.Err() == nil {
		a.complain(err)
	}
	stored, err := db.Run(lasting, r.ID)
	if err == nil {
		err = a.printRun(lasting, db, stored, f.json)
	}
	if err != nil {
		a.complain(err)
		return exitUndecided
	}
	return status(&stored.Run, f.allowSkips)
}

// status is nil only if there were trials, and each that was planned passed or was
// allowed to skip.
func status(r *record.Run, allowSkips bool) error {
	switch {
	case r.Failed > 0:
		return exitFailed
	case r.Errors > 0 || r.Skipped > 0 && !allowSkips || r.Total() < r.Planned || r.Total() == 0:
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
