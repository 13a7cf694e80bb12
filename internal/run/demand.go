package run

import (
	"context"
	"slices"

	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// OnDemand plays a new run one scenario at a time, in the order that a test runner asks
// for them. The stored run is like any other, and can be resumed. It is safe for concurrent use.
type OnDemand struct {
	session *Session
	x       *execution
	// x.mu guards the fields below. By scenario id, waiting holds the tasks that have not been asked for, and ended
	// holds the finished trials.
	waiting map[string][]Task
	ended   map[string][]record.Summary
	// last is the highest position that has been given out, and left counts the scenarios that are not complete.
	last, left int
}

// OnDemand takes the place of Execute for a stored run that has just been started.
func (s *Session) OnDemand(ctx context.Context, each func(*record.Trial)) (d *OnDemand, err error) {
	d = &OnDemand{session: s, waiting: map[string][]Task{}, ended: map[string][]record.Summary{}, last: s.Run.Size()}
	d.x, err = s.Run.execution(ctx, s.storing(ctx, func(_ int, rec *record.Trial) {
		d.ended[rec.Scenario] = append(d.ended[rec.Scenario], rec.Summary)
		each(rec)
	}))
	if err != nil {
		return nil, err
	}
	for t := range d.x.agenda.trials {
		d.waiting[t.Scenario] = append(d.waiting[t.Scenario], t)
	}
	d.left = len(d.waiting)
	return d, nil
}

// Play runs a scenario's trials and then their variants. It returns all that finished, even with an error, and none if
// no agent takes the scenario. Call it once for each scenario.
func (d *OnDemand) Play(ctx context.Context, id string) ([]record.Summary, error) {
	d.x.mu.Lock()
	tasks := d.waiting[id]
	delete(d.waiting, id)
	d.x.mu.Unlock()
	if tasks == nil {
		return nil, nil
	}
	err := d.x.work(ctx, slices.Values(tasks))
	if err == nil {
		tasks, err = d.variants(ctx, id)
	}
	if err == nil {
		err = d.x.work(ctx, slices.Values(tasks))
	}
	d.x.mu.Lock()
	defer d.x.mu.Unlock()
	if err == nil {
		if d.left--; d.left == 0 {
			err = d.session.finish(ctx)
		}
	}
	return slices.Clone(d.ended[id]), err
}

func (d *OnDemand) variants(ctx context.Context, id string) (tasks []Task, _ error) {
	d.x.mu.Lock()
	defer d.x.mu.Unlock()
	for _, agent := range d.session.Run.Agents {
		c := cell{id, agent.Name}
		if from := d.x.agenda.bases[c]; from != nil {
			b, err := d.x.agenda.block(ctx, c, from)
			if err != nil {
				return nil, err
			}
			for _, t := range b.tasks {
				d.last++
				t.Position = d.last
				tasks = append(tasks, t)
			}
		}
	}
	return tasks, nil
}

// AtBest returns the outcome that the run would have if all remaining trials passed. A failure that counts even then
// can be reported at once.
func (d *OnDemand) AtBest() Outcome {
	d.x.mu.Lock()
	defer d.x.mu.Unlock()
	var results Results
	r := d.session.Run
	for _, s := range r.Scenarios {
		left := map[string]int{}
		for _, t := range d.ended[s.ID] {
			if results.Add(t); t.Sweep == nil {
				left[t.Agent]--
			}
		}
		for _, a := range r.Agents {
			for n := left[a.Name] + r.Trials; n > 0 && a.Takes(s); n-- {
				results.Add(record.Summary{Scenario: s.ID, Tags: s.Tags, Agent: a.Name, Verdict: record.Pass, Known: s.KnownFailure(a.Name)})
			}
		}
	}
	return results.Outcome(&store.Run{Criteria: r.Criteria})
}
