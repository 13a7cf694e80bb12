package record

import (
	"iter"
	"slices"

	"github.com/proctor/proctor/world"
)

// A record holds only the part of a long text or list that changed: see [world.Change.At].
// This file gives the whole values back.

// A cursor rebuilds the state by applying events lazily, only as far as it is asked to.
type cursor struct {
	state  world.State
	events []Event
	done   int
}

// before returns the state before events[i]. It cannot go back.
func (c *cursor) before(i int) world.State {
	for ; c.done < i; c.done++ {
		c.state = c.events[c.done].Apply(c.state)
	}
	return c.state
}

// whole returns a diff that starts before events[i], with whole values.
func (c *cursor) whole(diff world.Diff, i int) world.Diff {
	if !slices.ContainsFunc(diff, func(change world.Change) bool { return change.At != nil }) {
		return diff
	}
	diff = slices.Clone(diff)
	for j, change := range diff {
		diff[j] = change.Whole(c.before(i))
	}
	return diff
}

// WholeEvents yields the events with whole values in their changes, given the state
// before the first. Unlike [Trial.Whole], it holds only one event's values at a time.
func WholeEvents(before world.State, events []Event) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		c := cursor{state: before, events: events}
		for i, e := range events {
			if e.Diff, e.Ledger = c.whole(e.Diff, i), c.whole(e.Ledger, i); !yield(e) {
				return
			}
		}
	}
}

// Whole returns a copy of t in which the changes of the events and turns have whole values.
func (t *Trial) Whole() *Trial {
	whole := *t
	whole.Events, whole.Turns = slices.Clone(t.Events), slices.Clone(t.Turns)
	c := cursor{state: t.Seed, events: t.Events}
	for i, diff := range whole.diffs {
		*diff = c.whole(*diff, i)
	}
	return &whole
}

// Rewritten returns a copy of t with another seed, in which each change of the events and turns has
// passed through rewrite. rewrite is given whole values, not splices, and may change their length.
func (t *Trial) Rewritten(seed world.State, rewrite func(world.Change) world.Change) *Trial {
	next := *t
	next.Seed, next.Events, next.Turns = seed, slices.Clone(t.Events), slices.Clone(t.Turns)
	was, now := cursor{state: t.Seed, events: t.Events}, cursor{state: seed, events: next.Events}
	for i, diff := range next.diffs {
		*diff = slices.Clone(*diff)
		for j, c := range *diff {
			if c.At == nil {
				(*diff)[j] = rewrite(c)
				continue
			}
			// The splice has to fit the rewritten state, so the earlier value is taken from there.
			c = rewrite(world.Change{Op: c.Op, Path: c.Path, After: c.Whole(was.before(i)).After})
			c.Before = now.before(i).At(c.Path...)
			(*diff)[j] = world.Diff{c}.Spliced()[0]
		}
	}
	return &next
}

// diffs yields the diffs of the turns and events in order, each with the index of the event before which it starts.
func (t *Trial) diffs(yield func(int, *world.Diff) bool) {
	turn := 0
	for i := 0; i <= len(t.Events); i++ {
		for ; turn < len(t.Turns) && (i == len(t.Events) || t.Turns[turn].Number <= t.Events[i].Turn); turn++ {
			if !yield(i, &t.Turns[turn].Diff) {
				return
			}
		}
		if i < len(t.Events) && (!yield(i, &t.Events[i].Diff) || !yield(i, &t.Events[i].Ledger)) {
			return
		}
	}
}
