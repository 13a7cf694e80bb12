package judge

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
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
	if len(suspects) == 0 {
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
	return nil
}

// measure fits the last word in the name of a field that counts or rates something.
var measure = regexp.MustCompile(`(?i)^(qty|quantity|count|amount|total|sum|price|cost|cents|balance|stock|size|weight|age|score|rating|priority|level|rank|position|version|seconds|minutes|hours|days|done|active|enabled|deleted)$`)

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
		eachWhole(nil, ours, func(path []string, text string) {
			if len(path) < 3 || m.target(path) != "" || slices.ContainsFunc(ignored, func(p match.Path) bool { return p.Covers(path) }) {
				return
			}
			fields := fieldsOf(path)
			if len(fields) == 0 {
				return
			}
			s, named := suspect{path[0] + "." + fields[len(fields)-1], target}, id{target, text}
			words := wordsOfName.FindAllString(s.field[len(path[0])+1:], -1)
			switch {
			case words != nil && measure.MatchString(words[len(words)-1]):
			case byNumber(text, largest) > 0 || h.precedes(path, named):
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

// eachWhole visits the whole numbers in v, which stands at path, also those written as text.
func eachWhole(path []string, v any, visit func(path []string, text string)) {
	if members, ok := match.Members(v); ok {
		for key, item := range members.All() {
			eachWhole(append(slices.Clip(path), key), item, visit)
		}
	} else if text := expr.Text(v); isWhole(text) {
		visit(path, text)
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

// precedes reports whether a number stood at the path before anyone could know it as that id.
func (h history) precedes(path []string, named id) bool {
	holder := id{path[0], path[1]}
	made, isNew := h.made[named]
	last, written := h.changed[holder]
	switch {
	case !isNew:
		return false
	case len(path) == 3 && expr.Text(h.seed.Object(path[0]).Object(path[1]).Get(path[2])) == named.key:
		return true
	case holder == named:
		return last.Seq == made.Seq && given(made.Args, "", named.key, value.Object{})
	}
	return written && last.Seq < made.Seq
}
