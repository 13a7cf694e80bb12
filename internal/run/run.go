// Package run plays each scenario with each agent a number of times. Every run goes
// the same way: [Prepare] checks it, [Start] or [Resume] locks and stores it, the
// [Session] plays and stores its trials, and [Results.Outcome] says whether it passed.
package run

import (
	"context"
	"iter"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
)

// A Run describes the trials to play: the scenarios, the agents and the limits.
type Run struct {
	// ID is set by [Start].
	ID        string
	Scenarios []*scenario.Scenario
	Agents    []agents.Agent
	Cast      agents.Cast
	// Trials is the number of trials for each scenario and agent, and Jobs is how many may run at once.
	Trials, Jobs int
	// Variants names the kinds of variant, such as [record.VariantSweep], that are
	// made of the first passing trial of each scenario and agent.
	Variants []string
	// Planting, if set, is called with the number of trials with a planted instruction, before the first starts.
	Planting func(trials int)
	// MaxCost, unless it is 0, is the cost at which no more trials start.
	MaxCost float64
	// Past, if set, is what the run has done already. Only the trials that it
	// lacks, or that ended in error, are run.
	Past Past

	// Flags, Settings, Criteria and Labels are stored with the run: see [store.Run]. A run
	// without Settings cannot be resumed.
	Flags    []string
	Settings *Settings
	Criteria store.Criteria
	Labels   map[string]string

	// recordings, if set, give the trials in place of the agents.
	recordings Recordings
	bundles    []bundle.Scenario
	// budget is shared with the run's parts. It is nil in a resumed run.
	budget *budget
}

// Size returns the number of trials in the run, less the variants.
func (r *Run) Size() int {
	if r.recordings != nil {
		return r.recordings.Len()
	}
	return (len(r.Scenarios)*len(r.Agents) - r.LeftOut()) * r.Trials
}

// LeftOut returns the number of pairs of a scenario and an agent that are not run.
func (r *Run) LeftOut() (n int) {
	for _, s := range r.Scenarios {
		for _, a := range r.Agents {
			if !a.Takes(s) {
				n++
			}
		}
	}
	return n
}

// Plan prepares the trials of one scenario, with the secrets of all the agents.
func Plan(s *scenario.Scenario, tested ...agents.Agent) *trial.Plan {
	return trial.NewPlan(s, agents.Scripted().For(s), agents.Secrets(tested, agents.Cast{}))
}

// An execution is a run under way in this process.
type execution struct {
	runner *TaskRunner
	done   func(position int, rec *record.Trial) error

	mu     sync.Mutex
	agenda *agenda
	budget *budget
}

func (r *Run) execution(ctx context.Context, done func(int, *record.Trial) error) (x *execution, err error) {
	x = &execution{runner: r.TaskRunner(), done: done}
	if x.agenda, err = r.agenda(ctx); err == nil {
		x.budget, err = r.spending(ctx)
	}
	return x, err
}

// Execute runs the trials. It gives done each record, one at a time, with the
// trial's position in input order, from 1; variants come after all others. It
// stops at done's first error or when ctx ends, and the trials then under way
// leave no record. Once MaxCost is spent it starts no more trials, waits for those
// under way, and returns [ErrSpent].
func (r *Run) Execute(ctx context.Context, done func(position int, rec *record.Trial) error) error {
	if r.recordings != nil {
		return r.recordings.Play(ctx, r, done)
	}
	x, err := r.execution(ctx, done)
	if err != nil {
		return err
	}
	if err := x.work(ctx, x.agenda.trials); err != nil {
		return err
	}
	variants, err := x.agenda.variants(ctx)
	if err != nil {
		return err
	}
	r.announce(variants)
	return x.work(ctx, slices.Values(variants))
}

func (x *execution) work(ctx context.Context, tasks iter.Seq[Task]) error {
	group, working := errgroup.WithContext(ctx)
	slots := make(chan struct{}, x.agenda.Jobs)
	// A goroutine plays many trials, since it would have to grow a new stack for each.
	queue, players := make(chan Task), 0
	play := func() error {
		for t := range queue {
			err := x.do(working, t)
			if <-slots; err != nil {
				return err
			}
		}
		return nil
	}
	var spent error
	for t := range tasks {
		// Check the budget only once a slot is free, so that it includes every trial that has finished.
		slots <- struct{}{}
		x.mu.Lock()
		spent = x.budget.spent()
		x.mu.Unlock()
		if spent != nil || working.Err() != nil {
			break
		}
		if players < x.agenda.Jobs {
			players++
			group.Go(play)
		}
		select {
		case queue <- t:
		case <-working.Done():
			<-slots
		}
	}
	close(queue)
	if err := group.Wait(); err != nil {
		return err
	}
	if spent != nil {
		return spent
	}
	return ctx.Err()
}

func (x *execution) do(ctx context.Context, t Task) error {
	rec, err := x.runner.Play(ctx, t)
	if err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.budget.charge(rec)
	x.agenda.add(rec)
	return x.done(t.Position, rec)
}
