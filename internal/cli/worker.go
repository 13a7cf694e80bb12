package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/run/queue"
	"github.com/proctor/proctor/internal/run/worker"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/worlds/builtin"
	"github.com/proctor/proctor/internal/worlds/desktop"
	"github.com/proctor/proctor/record"
)

type workerFlags struct {
	policy worker.Policy
	jobs   int
	lease  time.Duration
}

func (a *App) workerCommand() *cobra.Command {
	var f workerFlags
	c := &cobra.Command{
		Use:   "worker",
		Short: "Run the trials that `run --remote` has queued",
		Long: `Take trials from the queue in a PostgreSQL store, and run them. A run can use a
variable of this process's environment, a model's key too, only if --allow-env names it.
Ctrl-C or SIGTERM lets the trials under way finish.`,
		Example: `  proctor worker --store postgres://proctor@db.internal/proctor --allow-env ANTHROPIC_API_KEY:vendor`,
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			switch envErr := f.policy.CheckEnv(); {
			case f.jobs < 1 || f.jobs > 10000:
				return errors.New("--jobs must be from 1 to 10000")
			case f.lease < queue.MinLease:
				return fmt.Errorf("--lease must be %s or more", queue.MinLease)
			case envErr != nil:
				return envErr
			case !store.IsPostgres(a.storePath()):
				return queue.ErrNotPostgres
			}
			return a.work(c.Context(), f)
		},
	}
	c.Flags().StringSliceVar(&f.policy.Worlds, "worlds", nil, "take only these `KINDS` of world (default: all that this machine can run)")
	c.Flags().BoolVar(&f.policy.Commands, "allow-commands", false, "take trials whose scenario or agent starts a program on this machine, where it can read all that the worker's user can")
	c.Flags().StringSliceVar(&f.policy.Env, "allow-env", nil, "let a run read the variables with these `NAMES` and send them to any server; a name may end in *, and NAME:vendor lets a vendor's usual key go only to that vendor")
	c.Flags().IntVar(&f.jobs, "jobs", 4, "have at most `N` trials under way at once")
	c.Flags().DurationVar(&f.lease, "lease", 20*time.Second, "run a trial again when its worker has been silent for `DURATION`")
	return c
}

func (a *App) work(ctx context.Context, f workerFlags) error {
	own := &worker.Worker{Policy: f.policy, Loader: a.loader, Needs: builtin.Needs, Getenv: a.Getenv, Pool: a.pool}
	err := own.ChooseWorlds(func() (bool, error) {
		diagnoses, err := desktop.Diagnose(ctx, a.Getenv)
		return slices.ContainsFunc(diagnoses, func(d desktop.Diagnosis) bool { return d.Chosen && d.Ready() }), err
	})
	if err != nil {
		return err
	}
	db, err := a.createStore(ctx)
	if err != nil {
		return err
	}
	q, err := queue.Open(ctx, db)
	if err != nil {
		return err
	}
	defer q.Close()

	var mu sync.Mutex
	note := func(text string) {
		mu.Lock()
		defer mu.Unlock()
		if text != "" {
			a.printer(a.Stderr).Line("%s", text)
		}
	}
	own.Store, own.Waiting = db, note
	spans := a.spans(ctx)
	defer spans.Close()
	w := queue.Worker{Takes: own.Takes(), Jobs: f.jobs, Lease: f.lease, Play: own.Play, Note: note, Done: func(rec *record.Trial) {
		note(fmt.Sprintf("%s %s %s (%s, trial %d)", rec.ID, terminal.CountsAs(rec.Summary), rec.Scenario, rec.Agent, rec.Number))
		spans.Trial(rec)
	}}
	note(fmt.Sprintf("Taking trials in %s worlds from %s, %d at once.", strings.Join(own.Worlds, ", "), db, f.jobs))
	return q.Work(ctx, w)
}
