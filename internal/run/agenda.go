package run

import (
	"context"
	"slices"

	"github.com/proctor/proctor/internal/run/sweep"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
)

// A Past is what is stored of a run.
type Past interface {
	// Each visits the trials in order of position.
	Each(ctx context.Context, visit func(position int, t record.Summary)) error
	Trial(ctx context.Context, id string) (*record.Trial, error)
	// Spent includes attempts that were replaced. unknown is the id of a trial
	// whose cost is not known.
	Spent(ctx context.Context) (total float64, unknown string, err error)
}

// An agenda knows which of a run's trials are left. It keeps one byte for each
// trial, and more only for a sweep.
type agenda struct {
	*Run
	// settled has, by position, the trials that need not be run again.
	settled []bool
	bases   map[cell]*base
	strikes map[aim]struck
	// attempts counts, by position, how often a trial has ended in error.
	attempts map[int]int
}

type cell struct{ scenario, agent string }

// A base is the passing trial that a sweep starts from.
type base struct {
	id     string
	number int
	// writes is nil if it has yet to be read from the Past.
	writes []sweep.Strike
}

// An aim tells one trial of a sweep from all others.
type aim struct {
	of, fault string
	call      int
}

type struck struct {
	position int
	settled  bool
}

func (r *Run) agenda(ctx context.Context) (*agenda, error) {
	a := &agenda{Run: r, settled: make([]bool, r.Size()+1), bases: map[cell]*base{}, strikes: map[aim]struck{}, attempts: map[int]int{}}
	if r.Past == nil {
		return a, nil
	}
	return a, r.Past.Each(ctx, a.recall)
}

func (a *agenda) recall(position int, t record.Summary) {
	if t.Verdict == record.Error {
		a.attempts[position] = t.Reruns + 1
	}
	if s := t.Sweep; s != nil {
		// A sweep that has begun keeps its base, even if an earlier trial has passed since.
		a.bases[cell{t.Scenario, t.Agent}] = &base{id: s.Of, number: t.Number}
		a.strikes[aim{s.Of, s.Fault, s.Call}] = struck{position, t.Verdict != record.Error || s.Outcome != record.SweepUndecided}
	} else if position < len(a.settled) {
		a.settled[position] = t.Verdict != record.Error
		a.consider(t)
	}
}

// consider keeps the first passing trial of a scenario and agent, in input
// order, and returns it if t is that.
func (a *agenda) consider(t record.Summary) *base {
	if !a.Sweep || t.Sweep != nil || t.Verdict != record.Pass {
		return nil
	}
	c := cell{t.Scenario, t.Agent}
	if kept := a.bases[c]; kept != nil && (kept.number < t.Number || a.begun(kept)) {
		return nil
	}
	a.bases[c] = &base{id: t.ID, number: t.Number}
	return a.bases[c]
}

func (a *agenda) aims(rec *record.Trial) []sweep.Strike { return sweep.Strikes(a.Scenarios, rec) }

func (a *agenda) begun(b *base) bool {
	for aim := range a.strikes {
		if aim.of == b.id {
			return true
		}
	}
	return false
}

func (a *agenda) cells(yield func(cell) bool) {
	for _, s := range a.Scenarios {
		for _, agent := range a.Agents {
			if agent.Takes(s) && !yield(cell{s.ID, agent.Name}) {
				return
			}
		}
	}
}

// trials yields those that are missing or ended in error.
func (a *agenda) trials(yield func(Task) bool) {
	position := 0
	for c := range a.cells {
		for number := 1; number <= a.Trials; number++ {
			position++
			if !a.settled[position] && !yield(Task{Position: position, Scenario: c.scenario, Agent: c.agent, Number: number, Reruns: a.attempts[position]}) {
				return
			}
		}
	}
}

// A block is the sweep of one base, whose positions follow after in a row.
type block struct {
	tasks []Task
	// after is 0 until the block has a place.
	after int
}

func (b block) end() int { return b.after + len(b.tasks) }

// sweeps returns what is left of the sweep. A block that has begun stays where it
// is, and the others take the first room that they fit into, so that a resume
// which finds a new base moves no trial.
func (a *agenda) sweeps(ctx context.Context) ([]Task, error) {
	var blocks []block
	for c := range a.cells {
		if b := a.bases[c]; b != nil {
			next, err := a.block(ctx, c, b)
			if err != nil {
				return nil, err
			}
			blocks = append(blocks, next)
		}
	}
	begun := slices.DeleteFunc(slices.Clone(blocks), func(b block) bool { return b.after == 0 })
	slices.SortFunc(begun, func(x, y block) int { return x.after - y.after })
	var tasks []Task
	last := a.Size()
	for _, b := range blocks {
		if b.after == 0 {
			b.after = last
			for _, other := range begun {
				if b.after < other.end() && other.after < b.end() {
					b.after = other.end()
				}
			}
			last = b.end()
		}
		for i, t := range b.tasks {
			t.Position = b.after + i + 1
			t.Reruns = a.attempts[t.Position]
			if !a.strikes[aim{t.Strike.Of, t.Strike.Fault, t.Strike.Call}].settled {
				tasks = append(tasks, t)
			}
		}
	}
	return tasks, nil
}

// block has a trial for each write of the base and each of the two faults.
func (a *agenda) block(ctx context.Context, c cell, from *base) (b block, err error) {
	if from.writes == nil {
		rec, err := a.Past.Trial(ctx, from.id)
		if err != nil {
			return b, err
		}
		from.writes = sweep.Strikes(a.Scenarios, rec)
	}
	for _, w := range from.writes {
		for _, kind := range []string{scenario.FaultError, scenario.FaultLostAck} {
			s := new(w)
			s.Fault = kind
			if done, ok := a.strikes[aim{s.Of, s.Fault, s.Call}]; ok {
				b.after = done.position - len(b.tasks) - 1
			}
			b.tasks = append(b.tasks, Task{Scenario: c.scenario, Agent: c.agent, Number: from.number, Strike: s})
		}
	}
	return b, nil
}
