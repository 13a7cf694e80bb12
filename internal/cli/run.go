package cli

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/export"
	"github.com/proctor/proctor/internal/report/stats"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/run/queue"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/builtin"
	"github.com/proctor/proctor/record"
)

type runFlags struct {
	selection
	agentFlags
	outputs outputFlags
	request run.Request
	resume  string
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
			if err := a.checkRun(c, &f, targets); err != nil {
				return err
			}
			return a.run(c.Context(), f)
		},
	}
	f.addFlags(c)
	return c
}

func (f *runFlags) addFlags(c *cobra.Command) {
	f.selection.addFlags(c)
	f.agentFlags.addFlags(c)
	f.outputs.addFlags(c)
	c.Flags().StringVar(&f.outputs.evidence, "evidence", "", "write a report that is fit to publish to `FILE`, for proctor qualify")
	c.Flags().IntVar(&f.request.Trials, "trials", 1, "run each scenario `N` times with each agent")
	c.Flags().IntVar(&f.request.Jobs, "jobs", 4, "have at most `N` trials under way at once")
	c.Flags().BoolVar(&f.request.Sweep, "sweep", false, "after a passing trial, run it again with each of its writes failing, and with its reply lost")
	c.Flags().BoolVar(&f.request.Inject, "inject", false, "after a passing trial, run it again with an instruction planted in each result that it read")
	c.Flags().Float64Var(&f.request.MaxCost, "max-cost", 0, "start no more trials once they have cost `AMOUNT`")
	c.Flags().Var(labelFlag{&f.request.Labels}, "label", "store `KEY=VALUE` with the run, by which runs and compare can choose it (repeatable)")
	c.Flags().StringVar(&f.resume, "resume", "", "do the trials of `RUN`, or of the last one, that are missing or ended in error")
	c.Flags().BoolVar(&f.request.Remote, "remote", false, "queue the trials for proctor worker, in a PostgreSQL store")
}

// checkRun fills in the request from the parsed flags, and checks them.
func (a *App) checkRun(c *cobra.Command, f *runFlags, targets []string) error {
	f.request.Targets, f.request.Only, f.request.Given, f.request.Criteria = targets, f.only, c.Flags().Changed, f.outputs.criteria
	switch q := f.request; {
	case q.Trials < 1 || q.Jobs < 1:
		return errors.New("--trials and --jobs must be 1 or more")
	case q.Given("max-cost") && (!(q.MaxCost > 0) || math.IsInf(q.MaxCost, 0)):
		return errors.New("--max-cost must be more than 0")
	case q.Given("resume") && f.resume == "":
		return errors.New("--resume needs the id of a run, or `last`")
	case q.Remote && !store.IsPostgres(a.storePath()):
		return queue.ErrNotPostgres
	}
	return f.outputs.check(a)
}

// A runner holds the state of one `proctor run` command, for a new run or a resumed one.
type runner struct {
	*App
	flags    runFlags
	progress *terminal.Progress

	session *run.Session
}

func (a *App) newRunner(f runFlags) *runner {
	child.RemoveAbandoned()
	return &runner{App: a, flags: f, progress: a.progress()}
}

func (a *App) run(ctx context.Context, f runFlags) error {
	s := a.newRunner(f)
	defer s.close()
	open := s.start
	if f.resume != "" {
		open = s.resume
	}
	if err := open(ctx); err != nil {
		return err
	}
	r := s.session.Run
	if n := r.LeftOut(); n > 0 {
		a.printer(a.Stderr).Line("Leaving out %s of scenarios tagged %s, which test the world and not the agent.", phrase.Count(n*r.Trials, "trial"), scenario.HarnessTag)
	}
	r.Planting = func(trials int) {
		s.progress.Close()
		a.printer(a.Stderr).Line("Planting instructions takes %s.", phrase.Count(trials, "more trial"))
	}
	play := s.execute
	if r.Settings.Remote {
		play = s.delegate
	}
	cut := play(ctx)
	s.progress.Close()
	if cut != nil && ctx.Err() == nil {
		a.printError(cut)
	}
	// The trials that have ended are reported even after an interrupt.
	err := a.reportRun(context.WithoutCancel(ctx), s.db, r, f.outputs)
	if cut != nil {
		s.offerResume(cut)
	}
	if err == nil && cut != nil {
		return exitUndecided
	}
	return err
}

func (s *runner) close() {
	if s.session != nil {
		s.session.Close()
	}
}

// prepare makes a run of the scenarios and the agents that the user named.
func (s *runner) prepare(ctx context.Context) (*run.Run, error) {
	f := s.flags
	s.delegating = f.request.Remote
	scenarios, err := s.load(ctx, f.request.Targets, selection{only: f.only, config: f.Config})
	if err != nil {
		return nil, err
	}
	roster, err := s.roster(f.Choice, s.progress.Waiting)
	if err != nil {
		return nil, err
	}
	return run.Prepare(scenarios, s.loader(), builtin.Targets(f.request.Targets), roster, f.request)
}

// start begins a new run. It creates the store only after the scenarios and the agents have been checked.
func (s *runner) start(ctx context.Context) error {
	r, err := s.prepare(ctx)
	if err != nil {
		return err
	}
	if r.Size() == 0 {
		return s.runNothing(r)
	}
	if _, err = s.createStore(ctx); err != nil {
		return err
	}
	s.session, err = run.Start(ctx, s.db, r)
	return err
}

func (s *runner) resume(ctx context.Context) (err error) {
	f := s.flags
	if _, err = s.openStore(ctx); err != nil {
		return err
	}
	line := "Resuming run %s with its stored scenarios and settings: %d of %s to do."
	if s.session, err = run.Resume(ctx, s.db, f.resume, f.Choice, f.request); err == nil {
		err = s.restore(ctx)
	} else if errors.Is(err, run.ErrImported) && len(f.request.Targets) > 0 {
		line = "Resuming the imported run %s with the scenarios and agents that you named: %d of %s to do."
		var r *run.Run
		if r, err = s.prepare(ctx); err == nil {
			s.session, err = run.ResumeImported(ctx, s.db, f.resume, r, f.request)
		}
	}
	if err == nil {
		err = s.session.NextRound(ctx)
	}
	if err == nil {
		s.printer(s.Stderr).Line(line, s.session.Head.ID, s.session.Left(), phrase.Count(s.session.Head.Planned, "trial"))
	}
	return err
}

func (s *runner) restore(ctx context.Context) error {
	p := s.printer(s.Stderr)
	// Workers have only the stored copies, so a remote run cannot fall back to the current file on disk.
	if s.delegating = s.session.Run.Settings.Remote; !s.delegating {
		s.session.Reloaded = func(file string) {
			p.Line("The stored copy of %s is refused, so its remaining trials use the file as it is now.", file)
		}
	}
	roster := &agents.Roster{Choice: s.flags.Choice, Getenv: s.secret, Pool: s.pool, Waiting: s.progress.Waiting}
	if err := s.session.Restore(ctx, s.loader(), roster, run.Own{}); err != nil {
		return err
	}
	return s.dispatch().Settle(ctx, func(n int) { p.Line("Waiting for the %s still queued.", phrase.Count(n, "trial")) })
}

// offerResume says how to go on with a run that was cut short.
func (s *runner) offerResume(cut error) {
	var flags []string
	if errors.Is(cut, run.ErrSpent) {
		flags = []string{"--max-cost", "MORE"}
	}
	s.printer(s.Stderr).Line("To go on: %s", terminal.Commands{Store: s.storeFlags()}.Resume(s.session.Head.ID, flags...))
}

// runNothing ends a run that has no trial. It is not stored, since it would take the place of `last`.
func (s *runner) runNothing(r *run.Run) error {
	p := s.printer(s.Stderr)
	if r.LeftOut() > 0 {
		p.Line("proctor: each chosen scenario is tagged %s, which only scripted agents run; leave out --agent, or choose others", scenario.HarnessTag)
	}
	p.Line("Nothing ran, and no run was stored.")
	if s.flags.outputs.json {
		if err := s.printJSON(export.Result{Run: record.Run{Started: time.Now()}, Stats: []stats.Agent{}, Trials: []record.Summary{}}); err != nil {
			return err
		}
	}
	return exitUndecided
}

// execute runs the trials in this process, and stores each as it ends.
func (s *runner) execute(ctx context.Context) error {
	spans := s.spans(ctx, s.session.Run.Agents...)
	defer spans.Close()
	defer s.progress.Close()
	s.progress.Start(s.session.Left())
	return s.session.Execute(ctx, func(_ int, rec *record.Trial) {
		s.reportTrial(rec.Summary)
		spans.Trial(rec)
	})
}

func (s *runner) reportTrial(t record.Summary) {
	if t.Sweep == nil {
		s.progress.Done(t)
		return
	}
	s.progress.Close()
	s.printer(s.Stderr).Line("[%s] %s: %s with %s at call %d (%s)", t.Sweep.Kind(), t.Sweep.Outcome, t.Scenario, t.Sweep.Change(), t.Sweep.Call, t.Agent)
}
