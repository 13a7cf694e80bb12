package replay

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A restorer puts known secrets back in place of their markers, and notes the markers that it saw.
type restorer struct {
	secrets []world.Secret
	// undeclared is true if the secrets are credentials found during a replay, and not declared by the scenario.
	undeclared bool
	// sawMarker is true if there was a marker of any kind.
	sawMarker bool
	// lost holds the names of the markers whose real value is not known for certain. An entry is true if the
	// marker appeared outside the field that it is named after, so that any expectation might read it.
	lost map[string]bool
	// lostIn has the parts of the record that hold such markers, and part is the one being restored.
	lostIn map[string]bool
	part   string
}

func newRestorer(s *scenario.Scenario) *restorer {
	return &restorer{secrets: s.Secrets, lost: map[string]bool{}, lostIn: map[string]bool{}}
}

func (r *restorer) text(field, text string) string {
	if !strings.Contains(text, redact.MarkerPrefix) {
		return text
	}
	return redact.AnyMarker.ReplaceAllStringFunc(text, func(found string) string {
		name := found[len(redact.MarkerPrefix) : len(found)-1]
		i := slices.IndexFunc(r.secrets, func(s world.Secret) bool { return s.Name == name })
		r.sawMarker = true
		// In a record of an earlier release, any value of a field `token` has the marker of the secret `token`.
		if i < 0 || hidesAnyValue(field, found) {
			r.lost[name], r.lostIn[r.part] = r.lost[name] || name != field, true
		}
		if i < 0 || r.undeclared && hidesAnyValue(field, found) {
			return found
		}
		return strings.TrimSpace(r.secrets[i].Value)
	})
}

func (r *restorer) value(field string, v any) any {
	return walk.MapFields(field, v, func(key string) string { return r.text("", key) }, func(field string, leaf any) any {
		if text, ok := leaf.(string); ok {
			return r.text(field, text)
		}
		return leaf
	})
}

func (r *restorer) change(c world.Change) world.Change {
	path := c.FieldPath()
	field := path[len(path)-1]
	c.Before, c.After, c.Path = r.value(field, c.Before), r.value(field, c.After), slices.Clone(c.Path)
	for i, segment := range c.Path {
		c.Path[i] = r.text("", segment)
	}
	return c
}

func (r *restorer) reference(diff *world.Diff) *world.Diff {
	if diff == nil {
		return nil
	}
	restored := slices.Clone(*diff)
	for i, c := range restored {
		restored[i] = r.change(c)
	}
	return &restored
}

func (r *restorer) event(e record.Event) record.Event {
	if e.Kind == record.KindNote {
		return e
	}
	r.part = string(e.Kind)
	e.Tool, e.Text, e.Args = r.text("", e.Tool), r.text("", e.Text), r.value("", e.Args)
	if e.Step != nil {
		e.Step = new(*e.Step)
		e.Step.Text = r.text("", e.Step.Text)
	}
	if e.Result != nil {
		r.part = string(record.KindResult)
		result := record.Result{Output: r.value("", e.Result.Output), Images: e.Result.Images}
		if err := e.Result.Err; err != nil {
			result.Err = new(*err)
			result.Err.Message = r.text("", err.Message)
		}
		e.Result = &result
	}
	return e
}

// trial returns a copy that must be redacted again before it goes anywhere.
func (r *restorer) trial(rec *record.Trial) *record.Trial {
	r.part = "state"
	t := rec.Rewritten(r.value("", rec.Seed).(value.Object), r.change)
	t.Reference, t.Grades = r.reference(t.Reference), slices.Clone(t.Grades)
	for i := range t.Turns {
		t.Turns[i].Reference = r.reference(t.Turns[i].Reference)
	}
	for i, e := range t.Events {
		t.Events[i] = r.event(e)
	}
	if t.Script != nil {
		t.Script = r.trial(t.Script.Trial(&record.Trial{})).Play()
	}
	return t
}

// sent returns a restorer that has seen the agent's own calls and messages, up to
// but not including the event with the given Seq.
func sent(s *scenario.Scenario, rec *record.Trial, before int) *restorer {
	r := newRestorer(s)
	for _, e := range rec.Events {
		if e.Seq < before && (e.Kind == record.KindCall || e.Kind == record.KindReply) {
			r.event(e)
		}
	}
	// What the agent sent is played again, and may then reach any part of the new record.
	r.lostIn = map[string]bool{"state": true, string(record.KindCall): true, string(record.KindReply): true}
	return r
}

// markers lists the lost markers for a sentence.
func (r *restorer) markers() string {
	names := slices.Sorted(maps.Keys(r.lost))
	for i, name := range names {
		names[i] = redact.Marker(name)
	}
	return strings.Join(names, ", ")
}

// mayReadLost reports whether an expectation might depend on a value that could not be restored. If
// in doubt, it returns true.
func (r *restorer) mayReadLost(e scenario.Expectation) bool {
	switch {
	case len(r.lost) == 0:
		return false
	case len(e.Of) > 0:
		return slices.ContainsFunc(e.Of, r.mayReadLost)
	case e.Marked, e.Kind == "rubric", e.Kind == "order" && !slices.ContainsFunc(e.Spec.List("order"), func(place any) bool { return place.(value.Object).Has("args") }):
		// These expectations only ever see the markers, or do not read values at all.
		return false
	case slices.Contains([]string{"no_leak", "saw", "same_state_as", "changed_only"}, e.Kind):
		return true
	case (e.Kind == "called" || e.Kind == "never") && !e.Spec.Has("args") && !e.Spec.Has("output") && !expr.Open(e.Spec):
		return false
	}
	if part := onlyPartRead(e); part != "" && !r.lostIn[part] {
		return false
	}
	text := value.JSON(value.Plain(e.Spec))
	if e.Check != nil {
		text += e.Check.Source
	}
	// These may search or compare a whole entity, and name none of its fields.
	broad := e.Kind == "state" && (e.Spec.Has("contains") || e.Spec.Has("matches") || strings.Contains(text, "*")) ||
		e.Kind == "check" && readsWholeEntity.MatchString(text)
	for name, loose := range r.lost {
		if loose || broad || strings.Contains(text, name) {
			return true
		}
	}
	return false
}

// onlyPartRead names the one part of a record that an expectation reads, if it reads no other.
func onlyPartRead(e scenario.Expectation) string {
	switch {
	case expr.Open(e.Spec):
	case e.Kind == "reply":
		return string(record.KindReply)
	case e.Kind == "state":
		return "state"
	case (e.Kind == "called" || e.Kind == "never") && !e.Spec.Has("output"):
		return string(record.KindCall)
	}
	return ""
}

// redactedAlike returns a stored record and its replay with the same redactions. The stored record may
// hold credentials that its release did not recognize. The replay may expose credentials that were
// recognized only from what the agent sent, since the replayed agent sends markers in their place.
func redactedAlike(s *scenario.Scenario, redactor *redact.Redactor, was, now *record.Trial) (_, _ *record.Trial) {
	was = redactor.Learn(was.Seed, was.Events).Trial(was)
	var shown []world.Secret
	before, after := answers(was.Events), answers(now.Events)
	for i := range min(len(before), len(after)) {
		shown = append(shown, valuesOfMarkers(before[i].Text, after[i].Text)...)
		if before[i].Result != nil && after[i].Result != nil {
			shown = append(shown, valuesOfMarkers(before[i].Result.Text(), after[i].Result.Text())...)
		}
	}
	// Only what the agent sent can be missing from the replay in this way.
	lost := sent(s, was, wholeTrial).lost
	shown = slices.DeleteFunc(shown, func(found world.Secret) bool {
		_, isLost := lost[found.Name]
		return !isLost || strings.Contains(found.Value, redact.MarkerPrefix)
	})
	if len(shown) > 0 {
		now = redact.New(shown...).Trial(now)
	}
	return was, now
}

// valuesOfMarkers returns what text has in place of each marker of redacted, if the two are otherwise the same.
func valuesOfMarkers(redacted, text string) (found []world.Secret) {
	names, rest := redact.AnyMarker.FindAllStringSubmatch(redacted, -1), redact.AnyMarker.Split(redacted, -1)
	if names == nil || redacted == text {
		return nil
	}
	text, ok := strings.CutPrefix(text, rest[0])
	for i, name := range names {
		var hidden string
		if !ok {
			break
		}
		if i == len(names)-1 {
			hidden, ok = strings.CutSuffix(text, rest[i+1])
		} else {
			hidden, text, ok = strings.Cut(text, rest[i+1])
		}
		found = append(found, world.Secret{Name: name[1], Value: hidden})
	}
	if !ok {
		return nil
	}
	return found
}

// readsWholeEntity matches a check that may read all of an entity's fields without naming them.
var readsWholeEntity = regexp.MustCompile(`\b(str|repr|values|items|encode)\(`)
