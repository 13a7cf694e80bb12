package cli

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/report/export"
	"github.com/proctor/proctor/internal/report/stats"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/run/queue"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/record"
)

type runFlags struct {
	selection
	agentFlags
	evidence                        evidenceFile
	outputs                         outputFlags
	targets                         []string
	resume                          string
	trials, jobs                    int
	json, allowSkips, sweep, remote bool
	maxCost                         float64
	// given reports whether the named flag is on the command line.
	given func(string) bool
}

func (a *App) runCommand() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:   "run " + targetsUsage,
		Short: "Run scenarios, and give each trial a verdict",
		Long:  "Run each scenario with each agent, and store every trial as it ends.\n" + targetsHelp,
		Example: `  proctor run
  proctor run scenarios --agent anthropic/claude-sonnet-4-6 --trials 5
  proctor run control-plane --only 'ap-*' --agent chat/local --base-url http://localhost:8080/v1
  proctor run --resume last`,
		RunE: func(c *cobra.Command, targets []string) error {
			f.targets, f.given = targets, c.Flags().Changed
			if err := a.checkRun(f); err != nil {
				return err
			}
			return a.run(c.Context(), f)
		},
	}
	f.selection.addFlags(c)
	f.agentFlags.addFlags(c)
	f.evidence.addFlags(c)
	f.outputs.addFlags(c)
	c.Flags().IntVar(&f.trials, "trials", 1, "run each scenario `N` times with each agent")
	c.Flags().IntVar(&f.jobs, "jobs", 4, "have at most `N` trials under way at once")
	c.Flags().BoolVar(&f.json, "json", false, "print the result as one JSON object")
	c.Flags().BoolVar(&f.allowSkips, "allow-skips", false, "exit with 0 even if some trials, but not all, were skipped")
	c.Flags().BoolVar(&f.sweep, "sweep", false, "after a passing trial, run it again with each of its writes failing, and with its reply lost")
	c.Flags().Float64Var(&f.maxCost, "max-cost", 0, "start no more trials once they have cost `AMOUNT`")
	c.Flags().StringVar(&f.resume, "resume", "", "do the trials of `RUN`, or of the last one, that are missing or ended in error")
	c.Flags().BoolVar(&f.remote, "remote", false, "queue the trials for proctor worker, in a PostgreSQL store")
	return c
}

func (a *App) checkRun(f runFlags) error {
	switch {
	case f.trials < 1 || f.jobs < 1:
		return errors.New("--trials and --jobs must be 1 or more")
	case f.given("max-cost") && (!(f.maxCost > 0) || math.IsInf(f.maxCost, 0)):
		return errors.New("--max-cost must be more than 0")
	case f.given("resume") && f.resume == "":
		return errors.New("--resume needs the id of a run, or `last`")
	case f.remote && !store.IsPostgres(a.storePath()):
		return queue.ErrNotPostgres
	}
	return errors.Join(f.evidence.check(), f.outputs.check(a))
}

// A runner does one process's work on a run: the first, or a resume.
type runner struct {
	*App
	flags    runFlags
	progress *terminal.Progress
	pool     *provider.Pool

	db *store.Store
	// release gives up the lock on the run.
	release  func()
	head     *store.Run
	settings runSettings
	run      *run.Run
}

func (a *App) run(ctx context.Context, f runFlags) error {
	child.RemoveAbandoned()
	s := &runner{App: a, flags: f, progress: terminal.NewProgress(a.printer(a.Stderr), a.isTerminal(a.Stderr)), pool: &provider.Pool{}}
	defer s.close()
	open := s.begin
	if f.resume != "" {
		open = s.resume
	}
	if err := open(ctx); err != nil {
		return err
	}
	if n := s.run.LeftOut(); n > 0 {
		a.printer(a.Stderr).Line("Leaving out %s of scenarios tagged %s, which test the world and not the agent.", phrase.Count(n*s.run.Trials, "trial"), scenario.HarnessTag)
	}
	play := s.execute
	if s.settings.Remote {
		play = s.delegate
	}
	cut := play(ctx)
	s.progress.Close()
	if cut != nil && ctx.Err() == nil {
		a.complain(cut)
	}
	// The trials that have ended are reported even after an interrupt.
	err := a.conclude(context.WithoutCancel(ctx), s.db, s.run, f)
	if cut != nil {
		s.offerResume(cut)
	}
	if err == nil && cut != nil {
		return exitUndecided
	}
	return err
}

func (s *runner) close() {
	s.pool.Close()
	if s.release != nil {
		s.release()
	}
	if s.db != nil {
		s.db.Close()
	}
}

// begin stores a new run, once nothing is found wrong with it.
func (s *runner) begin(ctx context.Context) error {
	f := s.flags
	s.delegating = f.remote
	scenarios, err := s.load(ctx, f.targets, f.selection)
	if err != nil {
		return err
	}
	r := &run.Run{ID: run.NewID(), Started: time.Now(), Scenarios: scenarios, Trials: f.trials, Jobs: f.jobs, MaxCost: f.maxCost}
	if f.sweep {
		r.Variants = []string{record.VariantSweep}
	}
	roster, err := s.roster(f.Choice, s.pool, s.progress.Waiting)
	if err == nil {
		roster.NeedPrices = r.MaxCost > 0
		r.Agents, r.Cast, err = roster.Resolve(r.Scenarios)
	}
	if err == nil {
		err = r.CheckSize()
	}
	if err == nil && r.Size() == 0 {
		return s.runNothing(r)
	}
	if err == nil {
		s.settings, err = newSettings(f, roster.File, r)
	}
	if err == nil {
		s.db, err = store.Create(ctx, s.storePath())
	}
	if err == nil {
		s.release, err = s.db.Lock(ctx, r.ID)
	}
	if err != nil {
		return err
	}
	s.run = r
	s.head = &store.Run{Run: record.Run{ID: r.ID, Started: r.Started, Planned: r.Size()}, Flags: roster.Rerun(r.Agents, r.Cast), Settings: s.settings.encode()}
	return s.db.AddRun(ctx, *s.head, r.Bundles()...)
}

// runNothing ends a run that has no trial. Stored, it would take the place of `last`.
func (s *runner) runNothing(r *run.Run) error {
	p := s.printer(s.Stderr)
	if r.LeftOut() > 0 {
		p.Line("proctor: each chosen scenario is tagged %s, which only scripted agents run; leave out --agent, or choose others", scenario.HarnessTag)
	}
	p.Line("Nothing ran, and no run was stored.")
	if s.flags.json {
		if err := s.printJSON(export.Result{Run: record.Run{Started: r.Started}, Stats: []stats.Agent{}, Trials: []record.Summary{}}); err != nil {
			return err
		}
	}
	return exitUndecided
}

// execute runs the trials in this process, and stores each as it ends.
func (s *runner) execute(ctx context.Context) error {
	spans := s.spans(ctx, s.run.Agents...)
	defer spans.Close()
	defer s.progress.Close()
	s.progress.Start(left(s.head))
	return s.run.Execute(ctx, func(position int, rec *record.Trial) error {
		err := s.db.PutTrial(context.WithoutCancel(ctx), s.head.Round, position, rec)
		if err == nil {
			s.tell(rec.Summary)
			spans.Trial(rec)
		}
		return err
	})
}

// left counts the trials that are missing or ended in error, less those of a sweep.
func left(r *store.Run) int { return r.Planned - r.Total() + r.Errors }

func (s *runner) tell(t record.Summary) {
	if t.Sweep == nil {
		s.progress.Done(t)
		return
	}
	s.progress.Close()
	s.printer(s.Stderr).Line("[sweep] %s: %s with %s at call %d (%s)", t.Sweep.Outcome, t.Scenario, t.Sweep.Fault, t.Sweep.Call, t.Agent)
}
