// Package run runs scenarios x agents x trials side by side, and hands on each
// record as its trial ends.
package run

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// A Run is the work to do.
type Run struct {
	ID        string
	Started   time.Time
	Scenarios []*scenario.Scenario
	Agents    []Agent
	Cast      Cast
	// Trials is the number for each scenario and agent, and Jobs how many may
	// be under way at once.
	Trials, Jobs int
	// Sweep follows the first passing trial of each scenario and agent with a
	// fault sweep.
	Sweep bool
	// MaxCost, unless it is 0, is the cost at which no more trials start.
	MaxCost float64
}

// NewID returns a short id for a run, without letters that look like digits.
func NewID() string {
	return strings.NewReplacer("i", "8", "l", "9", "o", "0").Replace(strings.ToLower(rand.Text()[:8]))
}

// Size returns the number of trials in the run, less those of a sweep.
func (r *Run) Size() int { return (len(r.Scenarios)*len(r.Agents) - r.LeftOut()) * r.Trials }

// LeftOut returns the number of pairs of a scenario and an agent that are not run.
func (r *Run) LeftOut() (n int) {
	for _, s := range r.Scenarios {
		for _, a := range r.Agents {
			if !a.takes(s) {
				n++
			}
		}
	}
	return n
}

// Plan prepares the trials of one scenario, with the secrets of all the agents.
func Plan(s *scenario.Scenario, agents ...Agent) *trial.Plan {
	var secrets []world.Secret
	for _, a := range agents {
		secrets = append(secrets, a.Secrets...)
	}
	return trial.NewPlan(s, Scripted().For(s), secrets)
}

// An execution is a run under way.
type execution struct {
	*Run
	done func(position int, rec *record.Trial) error

	mu     sync.Mutex
	budget budget
	// bases holds, by the position of each scenario and agent's first trial,
	// the trial that its sweep starts from.
	bases map[int]base
}

// A job is one trial to run.
type job struct {
	scenario *scenario.Scenario
	plan     *trial.Plan
	agent    Agent
	number   int
	// finish may add to the record before it is handed on.
	finish func(position int, rec *record.Trial)
}

// Execute runs every trial. It gives done each record, one at a time, with the
// trial's position in input order, from 1; a sweep's come after all others. It
// stops at done's first error or when ctx ends, and the trials then under way
// leave no record. At MaxCost those are let finish, and the error says so.
func (r *Run) Execute(ctx context.Context, done func(position int, rec *record.Trial) error) error {
	x := &execution{Run: r, done: done, budget: budget{limit: r.MaxCost}, bases: map[int]base{}}
	if err := x.work(ctx, 0, x.trials); err != nil {
		return err
	}
	return x.work(ctx, r.Size(), x.sweeps)
}

func (x *execution) plan(s *scenario.Scenario) *trial.Plan {
	plan := Plan(s, append(slices.Clip(x.Agents), Agent{Secrets: x.Cast.Secrets})...)
	plan.Cast = x.Cast.Cast
	return plan
}

func (x *execution) trials(yield func(job) bool) {
	for _, s := range x.Scenarios {
		plan := x.plan(s)
		for _, a := range x.Agents {
			for number := 1; number <= x.Trials && a.takes(s); number++ {
				j := job{scenario: s, plan: plan, agent: a, number: number}
				j.finish = func(position int, rec *record.Trial) { x.consider(j, position, rec) }
				if !yield(j) {
					return
				}
			}
		}
	}
}

// work runs jobs, whose positions follow the given one.
func (x *execution) work(ctx context.Context, last int, jobs func(func(job) bool)) error {
	group, working := errgroup.WithContext(ctx)
	slots := make(chan struct{}, x.Jobs)
	var spent error
	for j := range jobs {
		// The budget is asked once a slot is free, so that it knows of every
		// trial but those that are really under way.
		slots <- struct{}{}
		x.mu.Lock()
		spent = x.budget.spent()
		x.mu.Unlock()
		if spent != nil || working.Err() != nil {
			break
		}
		last++
		position := last
		group.Go(func() error {
			defer func() { <-slots }()
			return x.do(working, position, j)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if spent != nil {
		return spent
	}
	return ctx.Err()
}

func (x *execution) do(ctx context.Context, position int, j job) error {
	rec, err := j.plan.Run(ctx, j.agent.For(j.scenario))
	if err != nil {
		return err
	}
	rec.ID, rec.Run, rec.Agent, rec.Number = fmt.Sprintf("%s-%d", x.ID, position), x.ID, j.agent.Name, j.number
	rec.Cost = cost(rec, j.agent, x.Cast)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.budget.charge(rec)
	j.finish(position, rec)
	return x.done(position, rec)
}
