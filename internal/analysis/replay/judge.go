package replay

import (
	"context"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Judge applies one scenario's present expectations to its stored records.
type Judge struct {
	Scenario *scenario.Scenario
	// Hash is that of Scenario.
	Hash string
	// Cast has the grader for rubrics that a record holds no grade for.
	Cast agents.Cast

	// reference is the script's play, once one was needed, and restorer knows the markers in it.
	reference *record.Trial
	restorer  *restorer
}

// A Ruling is what became of one trial.
type Ruling struct {
	Trial    string         `json:"trial"`
	Scenario string         `json:"scenario"`
	Agent    string         `json:"agent"`
	Was      record.Verdict `json:"was"`
	// Now is "" if the trial could not be judged again, and Reason then says why.
	Now     record.Verdict `json:"now,omitzero"`
	Reason  string         `json:"reason,omitzero"`
	Remarks []string       `json:"remarks,omitzero"`
	// Record is to replace the stored one. It is nil if nothing has changed.
	Record *record.Trial `json:"-"`
}

// Trial judges a stored record, which it leaves as it is.
func (j *Judge) Trial(ctx context.Context, old *record.Trial) Ruling {
	r := Ruling{Trial: old.ID, Scenario: old.Scenario, Agent: old.Agent, Was: old.Verdict}
	s := j.Scenario
	redactor := redact.New(slices.Concat(s.Secrets, j.Cast.Secrets)...).LearnFrom(s.Source)
	source := redactor.Value(s.Source).(value.Object)
	if was, now := len(items(old.Source.Get("turns"))), len(items(source.Get("turns"))); was != now && !old.Source.IsZero() {
		r.Reason = fmt.Sprintf("The number of turns was %d and is now %d, so the record does not fit the scenario.", was, now)
		return r
	}
	restorer := newRestorer(s)
	rec := restorer.trial(old)
	parts := partsOf(s, source, rec)
	fresh, err := keepChecks(s, parts, restorer, &r)
	if err == nil {
		err = j.obtain(ctx, rec, parts, redactor, !value.Equal(scripts(old.Source), scripts(source)))
	}
	if err != nil {
		r.Reason = redactor.Text(err.Error())
		return r
	}
	if judge.Trial(fresh, rec, redactor) {
		played, err := j.played(ctx)
		if err != nil {
			r.Reason = err.Error()
			return r
		}
		rec.Script = played.Play()
		judge.Trial(fresh, rec, redactor)
	}
	putBack(rec, parts)
	rec.Known = redactor.Text(s.KnownFailure(rec.Agent))
	rec = redactor.Trial(rec)

	rec.Source, rec.Hash = source, j.Hash
	if !old.Source.IsZero() && !value.Equal(stage(old.Source), stage(source)) {
		r.Remarks = append(r.Remarks, "More than the expectations has changed in "+s.File+". The record still shows the earlier world and messages.")
		rec.Source, rec.Hash = withExpectations(old.Source, source), old.Hash
	}
	same := old.Verdict == rec.Verdict && slices.EqualFunc(checksOf(old), checksOf(rec), sameCheck)
	if same {
		rec.Reason = old.Reason
	}
	moved := !slices.EqualFunc(checksOf(old), checksOf(rec), func(a, b record.Check) bool { return a.Line == b.Line })
	if !same || moved || rec.Known != old.Known || rec.Hash != old.Hash || rec.GraderUsage != old.GraderUsage {
		r.Record = rec
	}
	r.Now, r.Reason = rec.Verdict, rec.Reason
	return r
}

func sameCheck(a, b record.Check) bool {
	return a.Kind == b.Kind && a.Want == b.Want && a.Verdict == b.Verdict
}

func checksOf(rec *record.Trial) (checks []record.Check) {
	for _, turn := range rec.Turns {
		checks = append(checks, turn.Checks...)
	}
	return append(checks, rec.Checks...)
}

// items reads a key of a scenario's file that takes a list or one item.
func items(v any) []any {
	list, ok := v.([]any)
	if !ok {
		list = []any{v}
	}
	return slices.DeleteFunc(slices.Clone(list), func(item any) bool { return item == nil })
}

func eachTurn(source value.Object, change func(i int, turn value.Object) any) []any {
	turns := items(source.Get("turns"))
	for i, item := range turns {
		turn, _ := item.(value.Object)
		turns[i] = change(i, turn)
	}
	return turns
}

func scripts(source value.Object) []any {
	return eachTurn(source, func(_ int, turn value.Object) any { return turn.Get("script") })
}

// stage returns the parts of a scenario's file that shape what happens in a trial.
func stage(source value.Object) value.Object {
	for _, key := range []string{"$schema", "title", "tags", "expect", "wrong", "right", "accept", "known_failures", "secrets"} {
		source = source.Without(key)
	}
	return source.With("turns", eachTurn(source, func(_ int, turn value.Object) any { return turn.Without("expect").Without("script") }))
}

// withExpectations returns the old file with what the new one judges by.
func withExpectations(old, source value.Object) value.Object {
	turns := items(source.Get("turns"))
	return old.With("expect", source.Get("expect"), "turns", eachTurn(old, func(i int, turn value.Object) any {
		edited, _ := turns[i].(value.Object)
		return turn.With("expect", edited.Get("expect"), "script", edited.Get("script"))
	}))
}
