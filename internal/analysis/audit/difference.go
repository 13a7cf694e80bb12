package audit

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/analysis/propose"
	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/tree"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A baseline is a play of a right script, together with what is known to differ
// each time that the script is played, such as times and random ids.
type baseline struct {
	record *record.Trial
	// unstable holds the paths whose values differed in a second play. randomKeys holds the paths
	// of the entities whose keys differed.
	unstable, randomKeys map[string]bool
}

// newBaseline compares two plays of one script. The second must run after every trial that will be
// compared with the first. Then any timestamp that differs in one of those trials also differs in
// the second play, and is known to be unstable.
func newBaseline(first, second *record.Trial) *baseline {
	b := &baseline{record: first, unstable: map[string]bool{}, randomKeys: map[string]bool{}}
	for _, turn := range first.Turns {
		want, got := stateAfter(first, turn.Number), stateAfter(second, turn.Number)
		for _, c := range world.Compare(want, got) {
			if c.Op == world.Removed && len(c.Path) == 2 {
				b.randomKeys[match.Format(c.Path)] = true
			}
		}
		for _, c := range compareItems(nil, want, b.rekeyed(want, got)) {
			b.unstable[match.Format(c.Path)] = true
		}
	}
	return b
}

// differences compares a trial's state with the baseline's at the end of each turn, and returns the
// diff of the last turn in which they differ.
func (b *baseline) differences(rec *record.Trial) world.Diff {
	last := max(b.record.Turns[len(b.record.Turns)-1].Number, rec.Turns[len(rec.Turns)-1].Number)
	for turn := last; turn > 0; turn-- {
		want := stateAfter(b.record, turn)
		diff := slices.DeleteFunc(compareItems(nil, want, b.rekeyed(want, stateAfter(rec, turn))), func(c world.Change) bool {
			// A random value may be anything, but a mutant that left the old value has skipped a write.
			leftOut := holds(rec.Seed, c.Path, c.After) && !holds(b.record.Seed, c.Path, c.Before)
			return !leftOut && (b.unstable[match.Format(c.Path)] || b.isShiftedTime(c))
		})
		if len(diff) > 0 {
			return diff
		}
	}
	ours, theirs := changedSecrets(b.record), changedSecrets(rec)
	return slices.Concat(notIn(ours, theirs), notIn(theirs, ours))
}

// changedSecrets returns the changes that no state shows, because redaction gave
// the old and the new value one marker, as it does for a password.
func changedSecrets(rec *record.Trial) world.Diff {
	var diff world.Diff
	for _, e := range rec.Events {
		for _, c := range e.Diff {
			if c.Op == world.Changed && value.Equal(c.Before, c.After) {
				diff = append(diff, c)
			}
		}
	}
	return diff
}

// notIn returns the changes at whose paths the other diff has none.
func notIn(diff, other world.Diff) world.Diff {
	return slices.DeleteFunc(slices.Clone(diff), func(c world.Change) bool {
		return slices.ContainsFunc(other, func(d world.Change) bool { return slices.Equal(c.Path, d.Path) })
	})
}

// onlyInProse reports whether the only differences are a mutant's made-up text in place of prose
// that the script wrote. Overwriting a text that was in the seed does not count as rewording.
func (b *baseline) onlyInProse(diff world.Diff) bool {
	return !slices.ContainsFunc(diff, func(c world.Change) bool {
		text, _ := c.Before.(string)
		return c.After != unasked || !propose.IsFreeProse(b.record, text) || holds(b.record.Seed, c.Path, text)
	})
}

// rekeyed returns got with each entity that has a random key moved to the key of
// the entity in want that is most like it.
func (b *baseline) rekeyed(want, got world.State) world.State {
	diff := world.Compare(want, got)
	for _, missing := range diff {
		if missing.Op != world.Removed || !b.randomKeys[match.Format(missing.Path)] {
			continue
		}
		name := missing.Path[0]
		collection := got.Object(name)
		candidates := slices.DeleteFunc(slices.Clone(diff), func(c world.Change) bool {
			return c.Op != world.Added || len(c.Path) != 2 || c.Path[0] != name || !collection.Has(c.Path[1])
		})
		if len(candidates) == 0 {
			continue
		}
		distance := func(c world.Change) int {
			return len(compareItems(nil, value.NewObject("", missing.Before), value.NewObject("", c.After)))
		}
		nearest := slices.MinFunc(candidates, func(x, y world.Change) int { return distance(x) - distance(y) })
		got = got.With(name, collection.Without(nearest.Path[1]).With(missing.Path[1], nearest.After))
	}
	return got
}

// compareItems is like [world.Compare], but compares lists item by item, so that
// a time in one item does not hide the rest of the list.
func compareItems(parent []string, before, after value.Object) world.Diff {
	var diff world.Diff
	for _, c := range world.Compare(before, after) {
		c.Path = slices.Concat(parent, c.Path)
		was, wasNested := match.Members(c.Before)
		now, isNested := match.Members(c.After)
		if wasNested && isNested {
			diff = append(diff, compareItems(c.Path, was, now)...)
		} else {
			diff = append(diff, c)
		}
	}
	return diff
}

// holds reports whether want is at the path in a state. Nil also stands for a missing value.
func holds(state world.State, path []string, want any) bool {
	return value.Equal(tree.At(state, path), want)
}

// isShiftedTime reports whether a change only moves a time that the world chose. A simulated
// clock advances with each call, so one more call shifts all later times. A value that the
// script passed to a call must be exact, even if it looks like a time.
func (b *baseline) isShiftedTime(c world.Change) bool {
	return match.SameMoment(c.Before, c.After) && !slices.ContainsFunc(b.record.Events, func(e record.Event) bool {
		return walk.AnyText(e.Args, func(arg string) bool { return strings.Contains(arg, expr.Text(c.Before)) })
	})
}

// stateAfter returns the state after a turn, without the ledgers.
func stateAfter(rec *record.Trial, turn int) world.State {
	return withoutLedgers(rec, rec.StateAfter(turn))
}

func withoutLedgers(rec *record.Trial, state world.State) world.State {
	for _, ledger := range rec.Ledgers {
		state = state.Without(ledger)
	}
	return state
}

// sameReplies reports whether two trials had the same turns, and said the same in each.
func sameReplies(a, b *record.Trial) bool {
	return slices.EqualFunc(a.Turns, b.Turns, func(x, y record.Turn) bool {
		return x.Number == y.Number && slices.Equal(replies(a.EventsOf(x.Number)), replies(b.EventsOf(x.Number)))
	})
}

func replies(events []record.Event) []string {
	var texts []string
	for _, e := range events {
		if e.Kind == record.KindReply {
			texts = append(texts, e.Text)
		}
	}
	return texts
}
