package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/run/queue"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/worlds/desktop"
	"github.com/proctor/proctor/record"
)

type workerFlags struct {
	worlds   []string
	commands bool
	env      []string
	jobs     int
	lease    time.Duration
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
			switch {
			case f.jobs < 1 || f.jobs > 10000:
				return errors.New("--jobs must be from 1 to 10000")
			case f.lease < queue.MinLease:
				return fmt.Errorf("--lease must be %s or more", queue.MinLease)
			case slices.ContainsFunc(f.env, func(name string) bool { return !envPattern.MatchString(name) }):
				// It is not quoted, since it may be a key.
				return errors.New("--allow-env takes the name of a variable, or the start of one and a *, with :vendor after it or not, and no value")
			case !store.IsPostgres(a.storePath()):
				return queue.ErrNotPostgres
			}
			return a.work(c.Context(), f)
		},
	}
	c.Flags().StringSliceVar(&f.worlds, "worlds", nil, "take only these `KINDS` of world (default: all that this machine can run)")
	c.Flags().BoolVar(&f.commands, "allow-commands", false, "take trials whose scenario or agent starts a program on this machine, where it can read all that the worker's user can")
	c.Flags().StringSliceVar(&f.env, "allow-env", nil, "let a run read the variables with these `NAMES` and send them to any server; a name may end in *, and NAME:vendor lets a vendor's usual key go only to that vendor")
	c.Flags().IntVar(&f.jobs, "jobs", 4, "have at most `N` trials under way at once")
	c.Flags().DurationVar(&f.lease, "lease", 20*time.Second, "run a trial again when its worker has been silent for `DURATION`")
	return c
}

func (a *App) work(ctx context.Context, f workerFlags) (err error) {
	if f.worlds, err = a.runnable(ctx, f.worlds); err != nil {
		return err
	}
	db, err := store.Create(ctx, a.storePath())
	if err != nil {
		return err
	}
	defer db.Close()
	q, err := queue.Open(ctx, db, a.storePath())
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
	own := &worker{App: a, flags: f, db: db, pool: &provider.Pool{}, waiting: note}
	defer own.pool.Close()
	spans := a.spans(ctx)
	defer spans.Close()
	w := queue.Worker{Jobs: f.jobs, Lease: f.lease, Play: own.play, Note: note, Done: func(rec *record.Trial) {
		note(fmt.Sprintf("%s %s %s (%s, trial %d)", rec.ID, rec.Verdict, rec.Scenario, rec.Agent, rec.Number))
		spans.Trial(rec)
	}}
	for _, kind := range f.worlds {
		w.Takes = append(w.Takes, queue.Need{World: kind})
		if f.commands {
			w.Takes = append(w.Takes, queue.Need{World: kind, Commands: true})
		}
	}
	note(fmt.Sprintf("Taking trials in %s worlds from %s, %d at once.", strings.Join(f.worlds, ", "), store.Name(a.storePath()), f.jobs))
	return q.Work(ctx, w)
}

// runnable returns the kinds of world that were asked for, or else all that work
// here. A worker that took others would turn trials into skips.
func (a *App) runnable(ctx context.Context, asked []string) ([]string, error) {
	known := slices.Sorted(maps.Keys(a.loader().Kinds))
	for _, kind := range asked {
		if !slices.Contains(known, kind) {
			return nil, fmt.Errorf("--worlds %s: unknown kind of world; %s", kind, suggest.Hint(kind, known))
		}
	}
	if len(asked) > 0 && !slices.Contains(asked, "desktop") {
		return asked, nil
	}
	diagnoses, err := desktop.Diagnose(ctx, a.Getenv)
	ready := slices.ContainsFunc(diagnoses, func(d desktop.Diagnosis) bool { return d.Chosen && d.Ready() })
	switch {
	case err != nil:
		return nil, err
	case len(asked) == 0:
		return slices.DeleteFunc(known, func(kind string) bool { return kind == "desktop" && !ready }), nil
	case !ready:
		return nil, errors.New("--worlds desktop: this machine cannot run it; `proctor doctor` says what it lacks")
	}
	return asked, nil
}
