package pairing

import (
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file searches for a renaming under which two states agree, by colour refinement. Each id
// gets a colour, which is a hash of the entities that mention it, and only ids of the same colour
// can be paired. The colours only guide the search. The verdict comes from an ordinary comparison
// after renaming.

// maxSteps bounds the search, in facts looked at. It is a few seconds' work.
const maxSteps = 100_000_000

// A renaming gives ids their new keys.
type renaming map[id]string

func (r renaming) key(i id) string {
	if key, ok := r[i]; ok {
		return key
	}
	return i.key
}

// A fact is one value of an entity. shape is a hash of the value and its path with the ids masked,
// and ids lists the masked ids.
type fact struct {
	shape uint64
	ids   []int
}

// A side is one of the two states.
type side struct {
	*mentions
	state world.State
	ids   []id
	index map[id]int
	// involved is the set of entities that mention an id, and facts has the facts of each.
	involved map[id]bool
	facts    [][]fact
	size     int
	// blanked is the set of numbers that the facts treat as equal.
	blanked   map[string]bool
	unordered func(path []string) bool
}

func (s *side) isUnordered(path []string) bool { return s.unordered != nil && s.unordered(path) }

func (s *side) involves(c world.Change) bool {
	return len(c.Path) > 1 && s.involved[id{c.Path[0], c.Path[1]}]
}

func (t *comparison) newSide(state world.State, ids []id, ignored []match.Path, blanked map[string]bool) *side {
	s := &side{mentions: newMentions(t.scenario.World, state, ids), state: state, ids: ids, index: map[id]int{}, involved: map[id]bool{}, blanked: blanked, unordered: t.leeway.Unordered}
	for n, i := range ids {
		s.index[i] = n
	}
	for name := range state.All() {
		entities, _ := match.Members(state.Get(name))
		// Entities that are unchanged since the seed cannot mention a new id.
		for key := range value.DifferingKeys(t.record.Seed.Object(name), entities) {
			if !entities.Has(key) {
				continue
			}
			path := []string{name, key}
			start := fact{shape: digest(0, name)}
			if _, isList := state.Get(name).([]any); !isList || !s.isUnordered(path[:1]) {
				start = s.with(start, path, key)
			}
			facts := s.gather(nil, start, path, entities.Get(key), ignored)
			if slices.ContainsFunc(facts, func(f fact) bool { return f.ids != nil }) {
				s.involved[id{name, key}], s.facts, s.size = true, append(s.facts, facts), s.size+len(facts)
			}
		}
	}
	return s
}

// gather appends the facts of v, which is found at path. f is the fact for the path itself.
func (s *side) gather(facts []fact, f fact, path []string, v any, ignored []match.Path) []fact {
	// An ignored path that names one new entity uses the script's id for it. The pairing is not
	// known yet, so that field is ignored for every new entity on both sides.
	if slices.ContainsFunc(ignored, func(p match.Path) bool {
		_, isNew := s.index[id{path[0], path[1]}]
		return p.Covers(path) || isNew && len(p) > 2 && p.Covers(slices.Concat(path[:1], []string{p[1].Key}, path[2:]))
	}) {
		return facts
	}
	switch v := v.(type) {
	case []any:
		facts = append(facts, f)
		for i, item := range v {
			place := uint64(i)
			if s.isUnordered(path) {
				place = 0
			}
			facts = s.gather(facts, fact{mix(f.shape, place), f.ids}, append(slices.Clip(path), strconv.Itoa(i)), item, ignored)
		}
		return facts
	case value.Object:
		facts = append(facts, f)
		for key, item := range v.All() {
			inner := append(slices.Clip(path), key)
			facts = s.gather(facts, s.with(f, inner, key), inner, item, ignored)
		}
		return facts
	case value.Number:
		if masked := s.with(f, valuePath(path), string(v)); len(masked.ids) > len(f.ids) {
			return append(facts, masked)
		}
		// 5 and 5.0 are one number. Two that round alike only cost the search some time.
		n, _ := v.Float64()
		if s.blanked[strconv.FormatFloat(n, 'f', -1, 64)] {
			n = math.Inf(1)
		}
		return append(facts, fact{mix(f.shape, math.Float64bits(n)), f.ids})
	}
	return append(facts, s.with(f, valuePath(path), expr.Text(v)))
}

// with returns f extended by a key or value found at path, with the ids in it masked.
func (s *side) with(f fact, path []string, text string) fact {
	masked := s.rewrite(path, text, func(i id) string {
		f.ids = append(slices.Clip(f.ids), s.index[i])
		return "\x00"
	})
	if s.blanked != nil {
		masked = numeral.ReplaceAllStringFunc(masked, func(number string) string {
			if s.blanked[number] {
				return "\x01"
			}
			return number
		})
	}
	f.shape = digest(f.shape, match.Normal(masked))
	return f
}

func (s *side) renamed(r renaming) world.State {
	state := s.state
	for name, collection := range s.state.All() {
		if _, keyed := collection.(value.Object); !keyed {
			state = state.With(name, s.mentions.renamed([]string{name}, collection, r.key))
			continue
		}
		var b, moved value.Builder
		for key, entity := range s.state.Object(name).All() {
			if s.involved[id{name, key}] {
				moved.Add(key, entity)
			} else {
				b.Add(key, entity)
			}
		}
		entities := b.Object()
		for key, entity := range s.mentions.renamed([]string{name}, moved.Object(), r.key).(value.Object).All() {
			for entities.Has(key) {
				key += "'"
			}
			entities = entities.With(key, entity)
		}
		state = state.With(name, entities)
	}
	return state
}

func digest(before uint64, text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return mix(before, h.Sum64())
}

func mix(a, b uint64) uint64 {
	x := (a*0x9e3779b97f4a7c15 + b) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>29) * 0x94d049bb133111eb
	return x ^ x>>32
}

// colours holds one colour for each id of a side.
type colours []uint64

func (s *side) initialColours() colours {
	c := make(colours, len(s.ids))
	for n, i := range s.ids {
		c[n] = digest(0, i.collection)
	}
	return c
}

// refine gives each id a new colour from the entities that mention it. The hashes are summed, so
// that their order does not matter.
func (s *side) refine(c colours) colours {
	next := make(colours, len(c))
	for n := range c {
		next[n] = mix(c[n], 1)
	}
	coloured := func(f fact) uint64 {
		for _, n := range f.ids {
			f.shape = mix(f.shape, c[n])
		}
		return f.shape
	}
	for _, facts := range s.facts {
		var entity uint64
		for _, f := range facts {
			entity += coloured(f)
		}
		for _, f := range facts {
			for place, n := range f.ids {
				next[n] += mix(mix(entity, coloured(f)), uint64(place))
			}
		}
	}
	return next
}

func (c colours) counts() map[uint64]int {
	count := map[uint64]int{}
	for _, colour := range c {
		count[colour]++
	}
	return count
}

type search struct {
	ours, theirs *side
	fits         func(renaming) bool
	steps        int
}

// find returns a renaming that s.fits accepts and that pairs only ids of the same colour, or nil.
func (s *search) find(a, b colours) renaming {
	var counts map[uint64]int
	for kinds := -1; len(counts) > kinds; {
		kinds = len(counts)
		a, b = s.ours.refine(a), s.theirs.refine(b)
		s.steps += s.ours.size + s.theirs.size
		counts = a.counts()
		if s.steps > maxSteps || !maps.Equal(counts, b.counts()) {
			return nil
		}
	}
	// Renaming a fact costs far more than colouring it.
	s.steps += 50 * s.ours.size
	if r := s.pair(a, b); s.fits(r) {
		return r
	}
	// Ids that still look alike are told apart by trying each partner for one of them.
	n := slices.IndexFunc(a, func(colour uint64) bool { return counts[colour] > 1 })
	for m := range b {
		if n < 0 || b[m] != a[n] {
			continue
		}
		a, b := slices.Clone(a), slices.Clone(b)
		a[n], b[m] = mix(a[n], 2), mix(b[m], 2)
		if r := s.find(a, b); r != nil {
			return r
		}
	}
	return nil
}

// pair joins ids of one colour, in order, and then the rest of each collection,
// so that a failure names the field that differs.
func (s *search) pair(a, b colours) renaming {
	r, taken := renaming{}, map[id]bool{}
	for _, round := range [][2]colours{{a, b}, {s.ours.initialColours(), s.theirs.initialColours()}} {
		free := map[uint64][]id{}
		for m, i := range s.theirs.ids {
			if !taken[i] {
				free[round[1][m]] = append(free[round[1][m]], i)
			}
		}
		for n, i := range s.ours.ids {
			if _, paired := r[i]; !paired && len(free[round[0][n]]) > 0 {
				partner := free[round[0][n]][0]
				r[i], taken[partner], free[round[0][n]] = partner.key, true, free[round[0][n]][1:]
			}
		}
	}
	for n, i := range s.ours.ids {
		if _, paired := r[i]; !paired && taken[i] {
			r[i] = "surplus-" + strconv.Itoa(n+1)
		}
	}
	return r
}
