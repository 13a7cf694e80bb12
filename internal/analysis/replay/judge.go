package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/internal/trial/omit"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Judge applies one scenario's present expectations to its stored records.
type Judge struct {
	Scenario *scenario.Scenario
	// Hash is that of Scenario.
	Hash string
	// Cast has the grader for rubrics that a record holds no grade for.
	Cast agents.Cast

	// plan plays the script at most once for all records.
	plan *trial.Plan
	// fresh is the script's trial. It is set when a record first needs its omitted files back.
	fresh *record.Trial
}

// A Ruling is the result of judging one trial again.
type Ruling struct {
	Trial    string         `json:"trial"`
	Scenario string         `json:"scenario"`
	Agent    string         `json:"agent"`
	Was      record.Verdict `json:"was"`
	// Now is "" if the trial could not be judged again, and Reason then says why.
	Now     record.Verdict `json:"now,omitzero"`
	Reason  string         `json:"reason,omitzero"`
	Remarks []string       `json:"remarks,omitzero"`
	// Record is the replacement for the stored record, or nil if nothing has changed.
	Record *record.Trial `json:"-"`
}

// Trial judges a stored record, which it leaves as it is.
func (j *Judge) Trial(ctx context.Context, old *record.Trial) Ruling {
	r := Ruling{Trial: old.ID, Scenario: old.Scenario, Agent: old.Agent, Was: old.Verdict}
	s := j.Scenario
	if j.plan == nil {
		j.plan = run.Plan(s)
	}
	redactor := redact.New(slices.Concat(s.Secrets, j.Cast.Secrets)...).LearnFrom(s.Source)
	source := redactor.Value(s.Source).(value.Object)
	if was, now := len(items(old.Source.Get("turns"))), len(items(source.Get("turns"))); was != now && !old.Source.IsZero() {
		r.Reason = fmt.Sprintf("The number of turns was %d and is now %d, so the record does not fit the scenario.", was, now)
		return r
	}
	restorer := newRestorer(s)
	whole, err := j.withOmitted(ctx, old)
	if err != nil {
		r.Reason = redactor.Text(err.Error())
		return r
	}
	rec := restorer.trial(whole)
	parts := partsOf(s, source, rec)
	fresh, err := keepChecks(s, parts, restorer, &r)
	if err == nil {
		err = j.obtain(ctx, fresh, rec, redactor, !value.Equal(scripts(old.Source), scripts(source)))
	}
	if err != nil {
		r.Reason = redactor.Text(err.Error())
		return r
	}
	if judge.Trial(fresh, rec, redactor) {
		rec.Script = newRestorer(s).trial(j.plan.Reference(ctx)).Play()
		judge.Trial(fresh, rec, redactor)
	}
	insertKeptChecks(rec, parts)
	rec.Known, rec.Tags = redactor.Text(s.KnownFailure(rec.Agent)), s.Tags
	rec = redactor.Trial(rec)
	omit.Files(s, rec)

	rec.Source, rec.Hash = source, j.Hash
	// The release that stored the record may have recognized fewer credentials.
	if stored := redactor.Value(old.Source).(value.Object); !stored.IsZero() && !value.Equal(conditions(stored), conditions(source)) {
		r.Remarks = append(r.Remarks, "More than the expectations has changed in "+s.File+". The record still shows the earlier world and messages.")
		rec.Source, rec.Hash = withExpectations(old.Source, source), old.Hash
	}
	same := old.Verdict == rec.Verdict && slices.EqualFunc(checksOf(old), checksOf(rec), sameCheck)
	if same {
		rec.Reason = old.Reason
	}
	moved := !slices.EqualFunc(checksOf(old), checksOf(rec), func(a, b record.Check) bool { return a.Line == b.Line })
	if !same || moved || rec.Known != old.Known || !slices.Equal(rec.Tags, old.Tags) || rec.Hash != old.Hash || rec.GraderUsage != old.GraderUsage {
		r.Record = rec
	}
	r.Now, r.Reason = rec.Verdict, rec.Reason
	return r
}

// obtain puts into the record what the expectations of s need and the record lacks:
// the comparisons with the script's states, and grades.
func (j *Judge) obtain(ctx context.Context, s *scenario.Scenario, rec *record.Trial, redactor *redact.Redactor, scriptChanged bool) error {
	if scriptChanged {
		rec.Script, rec.Reference = nil, nil
		for i := range rec.Turns {
			rec.Turns[i].Reference = nil
		}
	}
	if _, unfit := trial.Compare(s, rec, func() (*record.Trial, string) { return j.reference(ctx, rec) }); unfit != "" {
		return errors.New(unfit)
	}
	if j.Cast.Grader != nil {
		rec.Grades = slices.DeleteFunc(rec.Grades, func(g record.Grade) bool { return g.Verdict == record.Error })
	}
	known := len(rec.Grades)
	usage, err := j.Cast.Grade(ctx, s, rec, redactor)
	if len(rec.Grades) == known {
		return err
	}
	rec.GraderUsage.Add(usage)
	if price := j.Cast.GraderPrice; price == nil || rec.Cost == nil {
		rec.Cost = nil
	} else {
		rec.Cost = new(*rec.Cost + price.Of(usage))
	}
	return err
}

// reference returns the script's trial, redacted and then with the known secrets put back, just
// like a stored record. If rec cannot be compared with it, unfit says why.
func (j *Judge) reference(ctx context.Context, rec *record.Trial) (reference *record.Trial, unfit string) {
	restorer := newRestorer(j.Scenario)
	reference = restorer.trial(j.plan.Reference(ctx))
	if reason := trial.Unfinished(j.Scenario, reference); reason != "" {
		return nil, reason
	}
	if len(restorer.lost) > 0 {
		return nil, fmt.Sprintf("the script that same_state_as compares with leaves %s, which cannot be compared once it is redacted", restorer.markers())
	}
	if diff, _ := world.Compare(rec.StateAfter(0), reference.StateAfter(0)).Split(rec.Ledgers); len(diff) > 0 {
		return nil, "the world now starts differently, so same_state_as has nothing to compare the record with"
	}
	return reference, ""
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

// items returns a value of a scenario's file as a list, where the file may give a single item.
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

// conditions returns the parts of a scenario's file that shape what happens in a trial.
func conditions(source value.Object) value.Object {
	for _, key := range []string{"$schema", "title", "tags", "expect", "baits", "wrong", "right", "accept", "known_failures", "secrets"} {
		source = source.Without(key)
	}
	return source.With("turns", eachTurn(source, func(_ int, turn value.Object) any { return turn.Without("expect").Without("script") }))
}

// withExpectations returns the old file with the expectations and scripts of the new one.
func withExpectations(old, source value.Object) value.Object {
	turns := items(source.Get("turns"))
	return old.With("expect", source.Get("expect"), "turns", eachTurn(old, func(i int, turn value.Object) any {
		edited, _ := turns[i].(value.Object)
		return turn.With("expect", edited.Get("expect"), "script", edited.Get("script"))
	}))
}
