package view

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// maxEntities bounds what is listed of one collection, which may have a million.
const maxEntities = 50

// collections lists those of a state that hold something.
func collections(state world.State) []api.Collection {
	var list []api.Collection
	for name := range state.All() {
		entities := state.Object(name)
		if entities.Len() == 0 {
			continue
		}
		c := api.Collection{Name: name, Size: entities.Len()}
		for id, entity := range entities.All() {
			if len(c.Entries) == maxEntities {
				break
			}
			c.Entries = append(c.Entries, api.Entry{Ledger: name, ID: id, Op: api.Added, Summary: line(summary(entity)), Value: Value(entity)})
		}
		list = append(list, c)
	}
	return list
}

// summary picks the fields that tend to say what an entity is about.
func summary(entity any) string {
	o, _ := entity.(value.Object)
	var words []string
	for _, field := range []string{"name", "title", "role", "action", "outcome", "reason", "status"} {
		if word := o.Text(field); word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, ", ")
}

// Hints offers, for each field of an act that is named like approvalId or
// order_id, the newest ids of the collection that it seems to mean.
func Hints(acts []world.Tool, state world.State) []api.Hint {
	var hints []api.Hint
	for _, act := range acts {
		for _, f := range Act(act).Fields {
			noun, ok := strings.CutSuffix(plainName(f.Name), "id")
			if !ok || f.Type != api.FieldText || slices.ContainsFunc(hints, func(h api.Hint) bool { return h.Field == f.Name }) {
				continue
			}
			for name := range state.All() {
				if ids := state.Object(name).Keys(); len(ids) > 0 && strings.HasSuffix(noun+"s", plainName(name)) {
					hints = append(hints, api.Hint{Field: f.Name, IDs: ids[max(0, len(ids)-maxEntities):]})
					break
				}
			}
		}
	}
	return hints
}

func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
