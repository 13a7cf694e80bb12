package view

import (
	"cmp"
	"slices"

	"github.com/proctor/proctor/internal/eval/linediff"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// maxChanges is the most changes shown for one collection, and the most wakes shown for one turn.
// The others still appear at the transcript item that caused them.
const maxChanges = 200

// maxLines is the most lines shown of the diff of one text.
const maxLines = 2000

// domains groups a diff by collection.
func domains(diff world.Diff) []api.Domain {
	var list []api.Domain
	for _, c := range byEntity(diff) {
		i := slices.IndexFunc(list, func(d api.Domain) bool { return d.Name == c.Path[0] })
		if i < 0 {
			i, list = len(list), append(list, api.Domain{Name: c.Path[0]})
		}
		if len(list[i].Changes) == maxChanges {
			list[i].More++
			continue
		}
		change := api.Change{Op: c.Op, Path: Text(match.Format(c.Path[min(1, len(c.Path)-1):]))}
		lines := linediff.Of(c, 3)
		if more := len(lines) - maxLines; more > 0 {
			lines = append(lines[:maxLines], `\ `+phrase.Count(more, "more line")+" in the record")
		}
		change.Lines = each(lines, Text)
		if c.Op != world.Added && change.Lines == nil {
			change.Before = new(Value(c.Before))
		}
		if c.Op != world.Removed && change.Lines == nil {
			change.After = new(Value(c.After))
		}
		list[i].Changes = append(list[i].Changes, change)
	}
	return list
}

// byEntity splits the addition or removal of a whole collection into one change for each entity.
func byEntity(diff world.Diff) world.Diff {
	var out world.Diff
	for _, c := range diff {
		before, _ := c.Before.(value.Object)
		after, _ := c.After.(value.Object)
		if len(c.Path) > 1 || c.Op == world.Changed || before.Len()+after.Len() == 0 {
			out = append(out, c)
			continue
		}
		out = append(out, world.Compare(value.NewObject(c.Path[0], before), value.NewObject(c.Path[0], after))...)
	}
	return out
}

// entries returns the ledger entries that a diff changed, with their values after the change.
func entries(diff world.Diff, after world.State) []api.Entry {
	var list []api.Entry
	for _, c := range byEntity(diff) {
		if n := len(list); len(c.Path) < 2 || n > 0 && list[n-1].Ledger == c.Path[0] && list[n-1].ID == c.Path[1] {
			continue
		}
		entity := after.Object(c.Path[0]).Get(c.Path[1])
		if len(c.Path) == 2 && c.Op == world.Removed {
			entity = c.Before
		}
		list = append(list, api.Entry{Ledger: c.Path[0], ID: c.Path[1], Summary: line(cmp.Or(summary(entity), c.Path[0])), Value: Value(entity)})
	}
	return list
}
