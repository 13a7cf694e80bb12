package sweep

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/tree"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// An effect is what a trial did at one place in the state. The sweep compares
// two trials by their effects, so tools and wording make no difference.
type effect struct {
	// Place is the path of a collection, a list, a text or a number.
	Place string
	Shape shape
	// Amount is the distance that a number moved. For anything else it is 1, or -1 for a removal.
	Amount float64
	// Values has the plain values that were written, by their paths below Place.
	// References lists the paths of those that are the id of an existing entity.
	Values     map[string]string
	References []string
	// referred has those entities as they were before. A passing trial's are not stored.
	referred []any
	// Calls has the numbers of the calls that may have caused the effect, and
	// Request their tools and arguments.
	Calls   []int
	Request string
	// Late is true if the effect was not seen right after its call.
	Late bool
	// Counter is true for a field that is named like a revision number or a file's size, unless the user or the call mentions it.
	Counter bool
	// Doubtful is true if the effect may or may not be a write of its own: a version that
	// may only count the writes, or a new line in a text whose earlier lines were reworded.
	Doubtful bool
}

type shape int

const (
	// item means that an entity, a list's item or a piece of text was added or removed.
	item shape = iota
	// moved means that a number went up or down.
	moved
	// replaced means that any other value was overwritten.
	replaced
	// sent means that an unobserved service accepted a write. Place is then the kind of request.
	sent
)

// idField is the key in Values for an entity's id. All other keys are empty or begin with a slash.
const idField = "id"

// A reader finds the effects in a record by comparing the states before and after each event.
type reader struct {
	rec     *record.Trial
	expect  []scenario.Expectation
	effects []effect
	// aliases numbers the entities to which the world gave an id during the
	// trial, because another trial may get other ids for them.
	aliases map[string]string
	counts  map[string]int

	// before and suspects belong to the event that is being read.
	before   world.State
	suspects suspects
}

// effectsOf returns all that the agent's calls did, or may have done, in a trial.
func effectsOf(s *scenario.Scenario, rec *record.Trial, calls []call) []effect {
	r := &reader{rec: rec, expect: s.Expectations(), aliases: map[string]string{}, counts: map[string]int{}, before: rec.Seed}
	for _, e := range rec.Events {
		after := e.Diff.Apply(r.before)
		if len(e.Diff) > 0 && (e.Kind == record.KindResult || e.Kind == record.KindDrift) {
			if r.suspects = suspectsAt(calls, e); r.suspects.direct != nil || r.suspects.earlier != nil {
				r.compare(nil, r.before, after)
			}
		}
		r.before = after
	}
	return r.effects
}

func (r *reader) compare(path []string, before, after any) {
	if len(path) > 1 && isStamp(r.rec, path[len(path)-1], before, after) {
		return
	}
	switch now := after.(type) {
	case value.Object:
		if was, ok := before.(value.Object); ok || before == nil {
			r.compareObjects(path, was, now)
			return
		}
	case []any:
		if was, ok := before.([]any); ok || before == nil {
			r.compareLists(path, was, now)
			return
		}
	case string:
		was, _ := before.(string)
		r.compareTexts(path, was, now)
		return
	case value.Number:
		// A number that appears late where there was none is most often a reference.
		if _, ok := before.(value.Number); ok || before == nil && r.suspects.direct != nil {
			r.move(path, float(now)-float(before), now)
			return
		}
	}
	r.add(path, replaced, 1, after, "")
}

func (r *reader) compareObjects(path []string, before, after value.Object) {
	first, stamped := len(r.effects), false
	for key := range value.DifferingKeys(before, after) {
		was, had := before.Lookup(key)
		now, has := after.Lookup(key)
		stamped = stamped || len(path) > 0 && isStamp(r.rec, key, was, now)
		below := append(slices.Clip(path), key)
		_, isEntity := now.(value.Object)
		switch {
		case len(path) > 0 && !has:
			r.add(path, item, -1, was, key)
		case len(path) > 0 && !had && (len(path) == 1 || isEntity):
			if e := r.add(path, item, 1, now, key); isName(key) && mentions(e.Request, key) {
				// The agent chose the name, as of a file, so a repeat would add to this entity.
				r.compare(below, nil, now)
			} else {
				r.counts[e.Place]++
				r.aliases[e.Place+"/"+key] = fmt.Sprintf("%s/#%d", e.Place, r.counts[e.Place])
			}
		default:
			r.compare(below, was, now)
		}
	}
	// If the world updates a timestamp on each write, assume that its version field only counts writes too.
	for i := first; stamped && i < len(r.effects); i++ {
		r.effects[i].Doubtful = r.effects[i].Doubtful && !r.effects[i].Counter
	}
}

// isName reports whether an id is more than a number, which any text might hold by chance.
func isName(id string) bool { return strings.Trim(id, "0123456789") != "" }

func (r *reader) compareLists(path []string, before, after []any) {
	start, end := unchangedEnds(before, after, value.Equal)
	before, after = before[start:len(before)-end], after[start:len(after)-end]
	for i := range max(len(before), len(after)) {
		switch {
		case i >= len(before):
			r.add(path, item, 1, after[i], "")
		case i >= len(after):
			r.add(path, item, -1, before[i], "")
		default:
			r.compare(append(slices.Clip(path), fmt.Sprint(start+i)), before[i], after[i])
		}
	}
}

// unchangedEnds counts the elements that two sequences share at their start and at their end.
func unchangedEnds[T any](a, b []T, equal func(x, y T) bool) (start, end int) {
	for start < min(len(a), len(b)) && equal(a[start], b[start]) {
		start++
	}
	for start+end < min(len(a), len(b)) && equal(a[len(a)-1-end], b[len(b)-1-end]) {
		end++
	}
	return start, end
}

func (r *reader) move(path []string, by float64, to value.Number) {
	if math.IsInf(by, 0) || math.IsNaN(by) {
		r.add(path, replaced, 1, to, "")
		return
	}
	distance := fmt.Sprintf("%.12g", math.Abs(by))
	e := r.add(path, moved, by, distance, "")
	// A number that is observed late includes the changes of all the turn's calls. If one call mentions the whole
	// difference or the final value, then that call alone changed it.
	for _, c := range r.suspects.earlier {
		if e.Late && (mentions(c.request, distance) || mentions(c.request, string(to))) {
			e.Calls, e.Request = []int{c.Number}, c.request
			return
		}
	}
}

// add keeps an effect and returns it. id is that of the entity that was added or removed, if any.
func (r *reader) add(path []string, how shape, amount float64, written any, id string) *effect {
	e := effect{Place: r.place(path), Shape: how, Amount: amount, Values: textsOf(written), Late: r.suspects.direct == nil}
	e.Counter = len(path) > 1 && counterName.MatchString(path[len(path)-1]) && !releaseNumber.MatchString(e.Values[""])
	if id != "" {
		e.Values[idField] = id
	}
	for field, text := range e.Values {
		for _, collection := range r.before.Keys() {
			if entity, ok := r.before.Object(collection).Lookup(text); ok {
				e.References, e.referred = append(e.References, field), append(e.referred, entity)
			}
		}
	}
	for _, c := range r.suspects.causesOf(e.Values) {
		e.Calls, e.Request = append(e.Calls, c.Number), e.Request+c.request
		e.Counter = e.Counter && !speaksOf(c.purpose+c.request, path[len(path)-1])
	}
	e.Doubtful = e.Counter && speaksOf("version", path[len(path)-1]) && len(judge.NotIgnored(r.expect, world.Diff{{Op: world.Changed, Path: path}})) > 0
	r.effects = append(r.effects, e)
	return &r.effects[len(r.effects)-1]
}

// place writes a path as a text that is the same in every trial.
func (r *reader) place(path []string) (place string) {
	for _, key := range path {
		place += "/" + key
		place = cmp.Or(r.aliases[place], place)
	}
	return place
}

// textsOf returns each plain value in v that is not null, by its path. A path begins with a slash unless it is empty.
func textsOf(v any) map[string]string {
	texts := map[string]string{}
	for path, leaf := range tree.Leaves(v) {
		if leaf != nil {
			texts[strings.Join(append([]string{""}, path...), "/")] = expr.Text(leaf)
		}
	}
	return texts
}
