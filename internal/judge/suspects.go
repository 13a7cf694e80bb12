package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/expr"
	"github.com/proctor/proctor/internal/match"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file finds the fields that may refer to a new entity although nothing says
// so, as owner_id may to a user. Read as a plain number, such a field hides a swap
// or shows one that is not there, so a verdict that hangs on it is not given.

// A suspect is a field, as COLLECTION.FIELD, that may hold ids of the target.
type suspect struct{ field, target string }

func (s suspect) Error() string {
	return fmt.Sprintf("it depends on whether %s holds ids of %s; give the observer %[2]s `referrers: [%[1]s]` if it does, or `referrers: []` if no field does", s.field, s.target)
}

// maxReadings bounds the further searches that one failure may cost.
const maxReadings = 8

// doubt returns a suspect on which the outcome of p may depend.
func (j *judge) doubt(p pairing, ours, theirs world.State, ignored []match.Path) error {
	suspects := j.suspects(p.renaming, ours, ignored)
	if len(p.gap) == 0 && len(suspects) == 0 {
		return nil
	} else if len(p.gap) == 0 {
		return suspects[0]
	}
	// The failure stands unless taking one of them for a reference undoes it, or all.
	readings := slices.Collect(slices.Chunk(suspects[:min(len(suspects), maxReadings)], 1))
	if len(suspects) > 1 {
		readings = append(readings, suspects)
	}
	for _, reading := range readings {
		generated := maps.Clone(j.scenario.World.GeneratedIDs)
		for _, s := range reading {
			how := generated[s.target]
			how.Referrers = append(slices.Clip(how.Referrers), s.field)
			generated[s.target] = how
		}
		if other, err := j.rename(generated, ours, theirs, ignored); err == nil && len(other.gap) == 0 {
			return reading[0]
		}
	}
	return j.loosely(p, ours, theirs, ignored)
}

// suspects returns the unexplained fields in which the agent's state has an id that r changes.
func (j *judge) suspects(r renaming, ours world.State, ignored []match.Path) []suspect {
	generated := j.scenario.World.GeneratedIDs
	m, h := newMentions(generated, nil, ours, nil), historyOf(j.record)
	moved, cleared := map[suspect]bool{}, map[suspect]bool{}
	for target, how := range generated {
		keys := slices.DeleteFunc(ours.Object(target).Keys(), func(key string) bool { return !isWhole(key) })
		if how.Complete || !slices.ContainsFunc(keys, func(key string) bool { return r.key(id{target, key}) != key }) {
			continue
		}
		largest := slices.MaxFunc(keys, byNumber)
		eachText(nil, ours, func(path []string, text string) {
			s, named := suspect{referrer(path), target}, id{target, text}
			_, ownKeys := generated[path[0]]
			switch {
			case s.field == "" || slices.ContainsFunc(ignored, func(p match.Path) bool { return p.Covers(path) }):
			case len(path) == 2 && (ownKeys || j.scenario.World.KeyFields[path[0]] != nil):
				// The fields that the key is made of are looked at.
			case len(path) > 2 && m.target(path) != "" && (isWhole(text) || ours.Object(m.target(path)).Has(text)):
			case len(path) == 2 || !isWhole(text):
				// One number in a text says nothing about the others.
				for at, number := range numbersIn(text) {
					named.key = number
					if r.key(named) != number && m.targetAfter(path, text[:at]) == "" && !h.seeded(path, text) && !h.precedes(path, named) {
						moved[s] = true
					}
				}
			case byNumber(text, largest) > 0 && !idField.MatchString(s.field) || h.precedes(path, named):
				// A field that is named as an id may point into several collections.
				cleared[s] = true
			case r.key(named) != text:
				moved[s] = true
			}
		})
	}
	maps.DeleteFunc(moved, func(s suspect, _ bool) bool { return cleared[s] })
	return slices.SortedFunc(maps.Keys(moved), func(a, b suspect) int {
		// A field that points into its own collection is the less likely.
		within := func(s suspect) int { return strings.Count("."+s.field, "."+s.target+".") }
		return cmp.Or(within(a)-within(b), cmp.Compare(a.field, b.field), cmp.Compare(a.target, b.target))
	})
}

func byNumber(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }

// eachText visits the texts and numbers in the entities of v, which stands at path,
// the keys of entities, and those keys within them that are whole numbers.
func eachText(path []string, v any, visit func(path []string, text string)) {
	members, ok := match.Members(v)
	if !ok && len(path) > 1 {
		visit(valued(path), expr.Text(v))
	}
	_, keyed := v.(value.Object)
	for key, item := range members.All() {
		inner := append(slices.Clip(path), key)
		if keyed && (len(inner) == 2 || len(inner) > 2 && isWhole(key)) {
			visit(inner, key)
		}
		eachText(inner, item, visit)
	}
}

// A history has the call that made each entity, and the last that changed it.
type history struct {
	seed          world.State
	made, changed map[id]record.Call
}

func historyOf(rec *record.Trial) history {
	h := history{rec.Seed, map[id]record.Call{}, map[id]record.Call{}}
	for _, c := range record.Calls(rec.Events) {
		for _, change := range c.Diff {
			if len(change.Path) < 2 {
				continue
			}
			entity := id{change.Path[0], change.Path[1]}
			if _, again := h.made[entity]; !again && change.Op == world.Added && len(change.Path) == 2 && !rec.Seed.Object(entity.collection).Has(entity.key) {
				h.made[entity] = c
			}
			h.changed[entity] = c
		}
	}
	return h
}

// seeded reports whether the seed has the text at the path, as a key or a value.
func (h history) seeded(path []string, text string) bool {
	// The way to an entity that is a plain value ends one key early.
	if len(path) == 3 && path[1] == path[2] && expr.Text(h.seed.Object(path[0]).Get(path[1])) == text {
		return true
	}
	place := literal(path).Find(h.seed)[0]
	return place.Found && (path[len(path)-1] == text || expr.Text(place.Value) == text)
}

// precedes reports whether a number stood at the path before anyone could know it as that id.
func (h history) precedes(path []string, named id) bool {
	holder := id{path[0], path[1]}
	made, isNew := h.made[named]
	last, written := h.changed[holder]
	switch {
	case !isNew:
		return false
	case h.seeded(path, named.key):
		return true
	case holder == named:
		return last.Seq == made.Seq && given(made.Args, "", named.key, value.Object{})
	}
	return written && last.Seq < made.Seq
}
