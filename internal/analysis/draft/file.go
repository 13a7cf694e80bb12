package draft

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A file holds the parts of a draft before they are written as YAML.
type file struct {
	record *record.Trial
	// path is where the draft will be saved. File names in world are relative to it.
	path, comment string
	world         any
	// settings are the keys that are written as they are, and inherited is the file that the draft extends.
	settings, inherited value.Object
	turns               []value.Object
	expect              []any
	script              *script
	// wrong is the name of the script if it is a wrong one, and empty if it is the reference solution.
	wrong string
}

// addTurns adds the record's turns with their acts, to the file and to its script. Each further
// message of a simulated user becomes a turn of its own.
func (f *file) addTurns() {
	rec := f.record
	written := rec.Source.List("turns")
	for _, turn := range rec.Turns[min(1, len(rec.Turns)):] {
		var source value.Object
		if turn.Number <= len(written) {
			source, _ = written[turn.Number-1].(value.Object)
		}
		f.turns, f.script.turns = append(f.turns, pick(source, "before", "during")), append(f.script.turns, nil)
		calls := record.Calls(rec.EventsOf(turn.Number))
		for _, e := range rec.EventsOf(turn.Number) {
			last := len(f.turns) - 1
			if e.Kind == record.KindUser && f.turns[last].Has("user") {
				f.turns, f.script.turns, last = append(f.turns, value.Object{}), append(f.script.turns, nil), last+1
			}
			if e.Kind == record.KindUser {
				f.turns[last] = value.Merge(value.NewObject("user", expr.Escaped(e.Text)), f.turns[last])
			}
			if !slices.ContainsFunc(calls, func(c record.Call) bool { return c.Number == e.Call && stoppedTrial(c) }) {
				f.script.turns[last] = append(f.script.turns[last], e)
			}
		}
	}
}

// stoppedTrial reports whether a call stopped its trial. Such a call would stop the draft's script too.
func stoppedTrial(c record.Call) bool {
	err := c.Result.Err
	return err != nil && (err.Fatal || err.Code == gate.CodeLimit || err.Code == "world_broke")
}

func pick(o value.Object, keys ...string) value.Object {
	var b value.Builder
	for _, key := range keys {
		if v := o.Get(key); v != nil {
			b.Add(key, v)
		}
	}
	return b.Object()
}

func (f *file) value() value.Object {
	body := f.settings.Without("secrets")
	if f.world != nil {
		body = body.With("world", f.world)
	}
	if added := f.record.Variant.Change.List("faults"); len(added) > 0 {
		body = body.With("faults", slices.Concat(added, body.List("faults")))
	}
	turns, steps := slices.Clone(f.turns), f.script.steps()
	// The step limit must allow the script, and also a mutant that adds a step. A wrong script from
	// a trace must not fail because of the default limit, which did not apply to the real agent.
	limit, count := cmp.Or(body.Object("limits").Int("steps"), f.inherited.Object("limits").Int("steps")), len(slices.Concat(steps...))
	if int64(count) >= cmp.Or(limit, scenario.DefaultSteps) && (f.wrong == "" || limit == 0 && body.Has("extends")) {
		body = body.With("limits", body.Object("limits").With("steps", 2*count))
	}
	for i := 0; i < len(steps) && f.wrong == ""; i++ {
		if turns[i] = turns[i].Without("script"); steps[i] != nil {
			turns[i] = value.Merge(turns[i].Without("expect").With("script", steps[i]), pick(turns[i], "expect"))
		}
	}
	if turns != nil {
		body = body.With("turns", turns)
	}
	if f.expect != nil {
		body = body.With("expect", f.expect)
	}
	if f.wrong != "" {
		body = body.With("wrong", body.Object("wrong").With(f.wrong, f.script.named()))
	}
	return withSecrets(body, f.record.Source.Object("secrets"), f.inherited.Object("secrets"))
}

// withSecretPlaceholders replaces the marker of each secret that is declared with a placeholder for it.
func withSecretPlaceholders(v any, declared func(name string) bool) any {
	return walk.MapTexts(v, nil, func(text string) string {
		return fillIn(text, redact.AnyMarker, func(marker string) string {
			if name := redact.AnyMarker.FindStringSubmatch(marker)[1]; declared(name) {
				return "secrets[" + strconv.Quote(name) + "]"
			}
			return ""
		})
	})
}

// withSecrets replaces each marker with a placeholder for its secret, and declares the secrets that are not inherited.
// The record does not hold their values, so each gets a stand-in unless it comes from the environment.
func withSecrets(body, declared, inherited value.Object) value.Object {
	names := map[string]bool{}
	for name := range declared.All() {
		names[name] = true
	}
	body = withSecretPlaceholders(body, func(name string) bool {
		if !inherited.Has(name) {
			names[name] = true
		}
		return true
	}).(value.Object)
	var secrets value.Builder
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if from := declared.Object(name); from.Has("env") {
			secrets.Add(name, from)
		} else {
			secrets.Add(name, "stand-in-for-"+name+"-value")
		}
	}
	if len(names) == 0 {
		return body
	}
	return value.Merge(pick(body, "extends", "title").With("secrets", secrets.Object()), body)
}
