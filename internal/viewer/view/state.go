package view

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// maxEntities is the most entities listed for one collection, which may hold a million.
const maxEntities = 50

// collections lists the collections of a state that are not empty.
func collections(state world.State, rec *record.Trial) []api.Collection {
	var list []api.Collection
	for name := range state.All() {
		entities := state.Object(name)
		size := entities.Len() + rec.Omission(name).Count
		if size == 0 {
			continue
		}
		c := api.Collection{Name: name, Size: size}
		for id, entity := range entities.All() {
			if len(c.Entries) == maxEntities {
				break
			}
			c.Entries = append(c.Entries, api.Entry{Ledger: name, ID: id, Summary: line(summary(entity)), Value: Value(entity)})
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

// Hints suggests values for the fields of acts that have names like approvalId or order_id. The
// values are the newest ids in the collection of that name.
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
