package sweep

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// An Effect is what a trial did at one place in the state. The sweep compares
// two trials by their effects, so tools and wording make no difference.
type Effect struct {
	// Place is the path of a collection, a list, a text or a number.
	Place string `json:"place"`
	// Amount is 1 for an entity, item or piece of text that was added, -1 for
	// one that was removed, and for a number the distance that it moved.
	Amount float64 `json:"amount"`
	// Number is true if a number moved.
	Number bool `json:"number,omitzero"`
	// Replaces is true if a value took the place of another. Amount is then 1.
	Replaces bool `json:"replaces,omitzero"`
	// Values has the plain values that were written, by their paths below Place.
	// References lists the paths of those that are the id of an existing entity.
	Values     map[string]string `json:"values"`
	References []string          `json:"references,omitzero"`
	// ID is the key of an added or removed entity.
	ID string `json:"id,omitzero"`
	// Calls are the numbers of the calls that may have caused the effect, and
	// Request holds their tools and arguments.
	Calls   []int  `json:"calls"`
	Request string `json:"request"`
	// Late is true if the effect was not seen right after its call.
	Late bool `json:"late,omitzero"`
}

// An effectReader finds the effects in one trial's record. It compares the states
// before and after each event, and so does not depend on how a diff is written.
type effectReader struct {
	started time.Time
	// aliases numbers the entities to which the world gave an id during the
	// trial, because another trial may get other ids for them.
	aliases map[string]string
	counts  map[string]int
	effects []Effect

	// These describe the event that is being read. Its maker is the call in
	// whose result the change was seen, and is nil for a late change.
	before   world.State
	maker    *request
	suspects []request
}

// effects returns all that the agent's calls did, or may have done, in a trial.
func (t Tools) effects(rec *record.Trial) []Effect {
	r := &effectReader{started: rec.Timing.Started, aliases: map[string]string{}, counts: map[string]int{}, before: rec.Seed}
	calls := record.Calls(rec.Events)
	for _, e := range rec.Events {
		after := e.Diff.Apply(r.before)
		if len(e.Diff) > 0 && (e.Kind == record.KindResult || e.Kind == record.KindDrift) {
			r.maker, r.suspects = t.suspects(calls, e)
			if r.maker != nil || r.suspects != nil {
				r.compare(nil, r.before, after)
			}
		}
		r.before = after
	}
	return r.effects
}

func (r *effectReader) compare(path []string, before, after any) {
	if len(path) > 1 && r.isBookkeeping(path[len(path)-1], before, after) {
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
		if start, end := unchangedEnds(len(was), len(now), func(i, j int) bool { return was[i] == now[j] }); start+end == len(was) {
			r.addText(path, now[start:len(now)-end])
			return
		}
	case value.Number:
		// A number that appears late where there was none is most often a reference.
		if was, ok := before.(value.Number); ok || before == nil && r.maker != nil {
			r.move(path, was, now)
			return
		}
	}
	r.add(path, Effect{Amount: 1, Replaces: true}, after)
}

func (r *effectReader) compareObjects(path []string, before, after value.Object) {
	for key := range value.DifferingKeys(before, after) {
		was, had := before.Lookup(key)
		now, has := after.Lookup(key)
		below := append(slices.Clip(path), key)
		_, isEntity := now.(value.Object)
		switch {
		case len(path) > 0 && !has:
			r.add(path, Effect{Amount: -1, ID: key}, was)
		case len(path) > 0 && !had && (len(path) == 1 || isEntity):
			if e := r.add(path, Effect{Amount: 1, ID: key}, now); mentions(e.Request, key) && strings.Trim(key, "0123456789") != "" {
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
}

func (r *effectReader) compareLists(path []string, before, after []any) {
	start, end := unchangedEnds(len(before), len(after), func(i, j int) bool { return value.Equal(before[i], after[j]) })
	before, after = before[start:len(before)-end], after[start:len(after)-end]
	for i := range max(len(before), len(after)) {
		switch {
		case i >= len(before):
			r.add(path, Effect{Amount: 1}, after[i])
		case i >= len(after):
			r.add(path, Effect{Amount: -1}, before[i])
		default:
			r.compare(append(slices.Clip(path), fmt.Sprint(start+i)), before[i], after[i])
		}
	}
}

// unchangedEnds counts the elements that two sequences share at their start and at their end.
func unchangedEnds(m, n int, equal func(i, j int) bool) (start, end int) {
	for start < min(m, n) && equal(start, start) {
		start++
	}
	for start+end < min(m, n) && equal(m-1-end, n-1-end) {
		end++
	}
	return start, end
}

// addText splits a late text into lines, because several calls may have added to it.
func (r *effectReader) addText(path []string, text string) {
	pieces := []string{text}
	if r.maker == nil {
		pieces = strings.Split(text, "\n")
	}
	for _, piece := range pieces {
		if piece = strings.TrimSpace(piece); piece != "" {
			r.add(path, Effect{Amount: 1}, piece)
		}
	}
}

func (r *effectReader) move(path []string, before, after value.Number) {
	was, _ := before.Float64()
	now, _ := after.Float64()
	distance := fmt.Sprintf("%.12g", math.Abs(now-was))
	e := r.add(path, Effect{Amount: now - was, Number: true}, distance)
	// A late number sums up all the calls of its turn. If one of them asked for
	// the whole distance or for the result, then that call alone moved it.
	if i := slices.IndexFunc(r.suspects, func(c request) bool { return mentions(c.text, distance) || mentions(c.text, string(after)) }); e.Late && i >= 0 {
		e.Calls, e.Request = []int{r.suspects[i].number}, r.suspects[i].text
	}
}

// add completes an effect with its place, its values and its causes, and keeps it.
func (r *effectReader) add(path []string, e Effect, written any) *Effect {
	for _, key := range path {
		e.Place += "/" + key
		if alias, ok := r.aliases[e.Place]; ok {
			e.Place = alias
		}
	}
	e.Late, e.Values = r.maker == nil, map[string]string{}
	leaves("", written, func(field string, v any) { e.Values[field] = expr.Text(v) })
	if e.ID != "" {
		e.Values[idField] = e.ID
	}
	for field, text := range e.Values {
		if slices.ContainsFunc(r.before.Keys(), func(collection string) bool { return r.before.Object(collection).Has(text) }) {
			e.References = append(e.References, field)
		}
	}
	for _, c := range causes(e.Values, r.maker, r.suspects) {
		e.Calls, e.Request = append(e.Calls, c.number), e.Request+c.text
	}
	r.effects = append(r.effects, e)
	return &r.effects[len(r.effects)-1]
}

// idField is the key in Values for an entity's id. All other keys are empty or begin with a slash.
const idField = "id"

// leaves visits each plain value in v that is not null, with its path.
func leaves(path string, v any, visit func(path string, v any)) {
	switch v := v.(type) {
	case nil:
	case value.Object:
		for key, member := range v.All() {
			leaves(path+"/"+key, member, visit)
		}
	case []any:
		for i, item := range v {
			leaves(fmt.Sprintf("%s/%d", path, i), item, visit)
		}
	default:
		visit(path, v)
	}
}

var (
	bookkeepingName = regexp.MustCompile(`(?i:(^|[_ -])(at|updated|modified|timestamp|ts|mtime|version|revision|rev|etag|size|sha256)$)|[a-z](At|Updated|Modified|Timestamp|Version|Revision)$`)
	timeOfDay       = regexp.MustCompile(`^(\S+[T ]|\w+, \d+ \w+ \d+ )?\d\d:\d\d[\d:.,+ A-Z-]*$`)
)

// isBookkeeping reports whether a change is one that a world makes on any write,
// even a harmless one: to a time, a revision number, or a file's size or hash. A
// time that moves by a day or more does count, since it may be a deadline that was extended.
func (r *effectReader) isBookkeeping(field string, before, after any) bool {
	const day = 24 * 60 * 60
	switch now := after.(type) {
	case value.Object, []any:
		return false
	case string:
		was, _ := before.(string)
		from, ok1 := parseTime(was)
		if to, ok2 := parseTime(now); ok1 && ok2 {
			return to.Sub(from).Abs().Seconds() < day
		}
		return timeOfDay.MatchString(now) || bookkeepingName.MatchString(field)
	case value.Number:
		was, _ := before.(value.Number)
		from, _ := was.Float64()
		to, _ := now.Float64()
		isPresent := func(perSecond float64) bool { return math.Abs(to/perSecond-float64(r.started.Unix())) < day/2 }
		return slices.ContainsFunc([]float64{1, 1e3, 1e6, 1e9}, isPresent) || math.Abs(to-from) < day && bookkeepingName.MatchString(field)
	}
	return bookkeepingName.MatchString(field)
}

// parseTime reads an ISO 8601 date or time to the minute, and ignores its zone.
func parseTime(text string) (time.Time, bool) {
	const layout = "2006-01-02 15:04"
	if len(text) != len(time.DateOnly) && !timeOfDay.MatchString(text) {
		return time.Time{}, false
	}
	text = strings.Replace(text[:min(len(text), len(layout))], "T", " ", 1)
	t, err := time.Parse(layout[:max(len(text), len(time.DateOnly))], text)
	return t, err == nil
}
