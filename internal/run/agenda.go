package run

import (
	"context"
	"slices"

	"github.com/proctor/proctor/internal/run/variant"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
)

// A Past gives access to the stored trials of a run.
type Past interface {
	// Each visits the trials in order of position.
	Each(ctx context.Context, visit func(position int, t record.Summary)) error
	Trial(ctx context.Context, id string) (*record.Trial, error)
	// Spent returns the total cost, including attempts that were replaced. unknown is the id of a trial whose cost is not known.
	Spent(ctx context.Context) (total float64, unknown string, err error)
}

// An agenda tracks which of a run's trials are left. It keeps one byte for each plain (non-variant) trial, so that a
// large run needs little memory.
type agenda struct {
	*Run
	// settled marks, by position, the plain trials that need not be run again.
	settled []bool
	// attempts counts, by position, how often a trial has ended in error.
	attempts map[int]int
	bases    map[cell]*base
	// stored has the variants that have been run, by their labels.
	stored map[record.Sweep]storedVariant
}

// A cell is one scenario with one agent.
type cell struct{ scenario, agent string }

// A base is the passing trial from which a cell's variants are made.
type base struct {
	id     string
	number int
	// begun is true if one of its variants is stored. The base then stays, even
	// if a resume makes an earlier trial pass.
	begun bool
	// variants is nil if they have yet to be made from the stored record.
	variants []variant.Variant
}

type storedVariant struct {
	position int
	settled  bool
}

func (r *Run) agenda(ctx context.Context) (*agenda, error) {
	a := &agenda{Run: r, settled: make([]bool, r.Size()+1), attempts: map[int]int{}, bases: map[cell]*base{}, stored: map[record.Sweep]storedVariant{}}
	if r.Past == nil {
		return a, nil
	}
	return a, r.Past.Each(ctx, a.recall)
}

func (a *agenda) recall(position int, t record.Summary) {
	if t.Verdict == record.Error {
		a.attempts[position] = t.Reruns + 1
	}
	if t.Sweep != nil {
		label := *t.Sweep
		label.Outcome = ""
		a.bases[cell{t.Scenario, t.Agent}] = &base{id: label.Of, number: t.Number, begun: true}
		a.stored[label] = storedVariant{position, t.Verdict != record.Error || t.Sweep.Outcome != record.SweepUndecided}
	} else if position < len(a.settled) {
		a.settled[position] = t.Verdict != record.Error
		a.considerAsBase(t)
	}
}

// add takes note of a trial that has just ended in this process.
func (a *agenda) add(rec *record.Trial) {
	if b := a.considerAsBase(rec.Summary); b != nil {
		b.variants = a.listed(rec)
	}
}

// considerAsBase makes t the base of its cell if it is the first passing trial
// in input order. It returns the new base, or nil.
func (a *agenda) considerAsBase(t record.Summary) *base {
	if len(a.Variants) == 0 || t.Sweep != nil || t.Verdict != record.Pass || passedLate(t) {
		return nil
	}
	c := cell{t.Scenario, t.Agent}
	if kept := a.bases[c]; kept != nil && (kept.number < t.Number || kept.begun) {
		return nil
	}
	a.bases[c] = &base{id: t.ID, number: t.Number}
	return a.bases[c]
}

// listed returns the variants of a base. The list may be empty, but is never nil.
func (a *agenda) listed(rec *record.Trial) []variant.Variant {
	i := slices.IndexFunc(a.Scenarios, func(s *scenario.Scenario) bool { return s.ID == rec.Scenario })
	return append([]variant.Variant{}, a.variantsOf(a.Scenarios[i], rec)...)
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

// trials yields the plain trials that are missing or ended in error.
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

// A block is the variants of one base, which have consecutive positions.
type block struct {
	tasks []Task
	// after is the position just before the first task, or 0 if the block has not been placed yet.
	after int
}

func (b block) end() int { return b.after + len(b.tasks) }

// variants returns the variants that are missing or undecided. A block that has begun
// stays where it is, and each other block takes the first gap that it fits into, so
// that a resume which finds a new base moves no stored trial.
func (a *agenda) variants(ctx context.Context) ([]Task, error) {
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
			if !a.stored[t.Variant.Label].settled {
				tasks = append(tasks, t)
			}
		}
	}
	return tasks, nil
}

func (a *agenda) block(ctx context.Context, c cell, from *base) (b block, err error) {
	if from.variants == nil {
		rec, err := a.Past.Trial(ctx, from.id)
		if err != nil {
			return b, err
		}
		from.variants = a.listed(rec)
	}
	for i, v := range from.variants {
		if stored, ok := a.stored[v.Label]; ok {
			b.after = stored.position - i - 1
		}
		b.tasks = append(b.tasks, Task{Scenario: c.scenario, Agent: c.agent, Number: from.number, Variant: &v})
	}
	return b, nil
}
