package replay

import (
	"slices"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file lets a replay be compared with a record of format 1.

// asFormat1 returns a trial with only the changes that format 1 could show, and reports whether
// it had others. That format has no modes of files, and has folders only under `folders: true`.
func asFormat1(s *scenario.Scenario, rec *record.Trial) (_ *record.Trial, hidden bool) {
	visible := func(state world.State) world.State {
		for name, settings := range s.Source.Object("world").Object("observe").All() {
			if observer, _ := settings.(value.Object); observer.Has("folder") {
				state = state.With(name, withoutFolders(state.Object(name), observer.Bool("folders")))
			}
		}
		return state
	}
	old := rec.Whole()
	narrow := func(diff *world.Diff, before, after world.State) {
		if len(*diff) > 0 && (!value.Equal(visible(before), before) || !value.Equal(visible(after), after)) {
			*diff, _ = world.Compare(visible(before), visible(after)).Split(rec.Ledgers)
			hidden = true
		}
	}
	before := rec.Seed
	for i, e := range rec.Events {
		after := e.Apply(before)
		narrow(&old.Events[i].Diff, before, after)
		before = after
	}
	for i, turn := range rec.Turns {
		narrow(&old.Turns[i].Diff, rec.StateAfter(turn.Number-1), rec.StateAfter(turn.Number))
	}
	return old, hidden
}

// withoutFolders drops the modes, and the folders too unless they were asked for.
func withoutFolders(files value.Object, asked bool) value.Object {
	for name := range files.All() {
		if entity := files.Object(name); entity.Has("folder") && !asked {
			files = files.Without(name)
		} else if entity.Has("mode") {
			files = files.With(name, entity.Without("mode"))
		}
	}
	return files
}

// itemized returns a diff as [world.Compare] would give it. A record of format 1
// has one change for a list that grew, where a replay has one for each new item.
func itemized(diff world.Diff) (changes world.Diff) {
	for _, c := range diff {
		items := world.Compare(value.NewObject("list", c.Before), value.NewObject("list", c.After))
		if _, isList := c.Before.([]any); !isList || len(items) == 0 {
			changes = append(changes, c)
			continue
		}
		for _, item := range items {
			item.Path = slices.Concat(c.Path, item.Path[1:])
			changes = append(changes, item)
		}
	}
	return changes
}
