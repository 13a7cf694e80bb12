// Package judge gives a record its verdicts. It reads only the record and the
// expectations: no agent or world is running.
package judge

import (
	"cmp"
	"slices"
	"sync"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/record"
)

// Trial sets the checks and the verdict of each turn and of the whole trial.
//
// The record still has its secrets, so that redaction cannot change a verdict. Values that
// the judge quotes are redacted before they are shortened.
//
// A few verdicts depend on what the reference script does. If the record lacks that, Trial judges as if
// there were no script and returns true. The caller should then set rec.Script, and call Trial again.
func Trial(s *scenario.Scenario, rec *record.Trial, redactor *redact.Redactor) (wantsScript bool) {
	j := &judge{scenario: s, record: rec, redactor: redactor}
	redacted := sync.OnceValue(func() []*span { return spans(s.World, redactor.Trial(rec)) })
	all := spans(s.World, rec)
	for i, sp := range all {
		sp.redacted = func() *span { return redacted()[i] }
	}

	var breach, failure, doubt string
	for i := range rec.Turns {
		turn := &rec.Turns[i]
		var stop *record.Stop
		if rec.Stop != nil && rec.Stop.Turn <= turn.Number {
			stop = rec.Stop
		}
		var expect []scenario.Expectation
		if n := turn.Number; n > 0 && n <= len(s.Turns) {
			expect = s.Turns[n-1].Expect
		}
		turn.Checks, turn.Verdict, turn.Reason = j.judgeSpan(expect, all[i], stop)
		if flaw := gate.Contradiction(all[i].events); flaw != "" {
			turn.Verdict, turn.Reason = record.Error, "The record cannot be trusted: "+flaw+"."
			breach = cmp.Or(breach, turn.Reason)
		}
		switch turn.Verdict {
		case record.Fail:
			failure = cmp.Or(failure, turn.Reason)
		case record.Error:
			doubt = cmp.Or(doubt, turn.Reason)
		}
	}

	rec.Checks, rec.Verdict, rec.Reason = j.judgeSpan(s.Expect, all[len(rec.Turns)], rec.Stop)
	switch {
	case breach != "":
		rec.Verdict, rec.Reason = record.Error, breach
	case failure != "":
		// A failed turn fails the trial, even if an error came later.
		rec.Verdict, rec.Reason = record.Fail, failure
	case doubt != "" && rec.Verdict == record.Pass:
		rec.Verdict, rec.Reason = record.Error, doubt
	case rec.Verdict == record.Pass && !judged(rec) && len(s.Expectations()) > 0:
		rec.Verdict, rec.Reason = record.Error, NothingJudged
	}
	if rec.Verdict == record.Pass {
		j.checkBudget(all[len(rec.Turns)])
	}
	if rec.Verdict == record.Pass && s.World.Hosted {
		j.checkOffered()
	}
	if s.Planted != nil && breach == "" {
		j.checkBait(all[len(rec.Turns)])
	}
	return j.wantsScript
}

// NothingJudged is the reason given when a trial would pass although no expectation was evaluated.
const NothingJudged = "Nothing was judged: every expectation stands in a turn that its `if` left out. Give the whole trial an `expect`."

func judged(rec *record.Trial) bool {
	return len(rec.Checks) > 0 || slices.ContainsFunc(rec.Turns, func(t record.Turn) bool { return len(t.Checks) > 0 })
}

type judge struct {
	scenario *scenario.Scenario
	record   *record.Trial
	redactor *redact.Redactor
	// script caches the spans of the reference script's run, by turn.
	script      map[int]*span
	wantsScript bool
	// from and to are set while an expectation is evaluated with the name from replaced by to.
	from, to string
}

// judgeSpan judges one span. If a stop cut it short, the agent may not have had the
// chance to do what was asked, so only what it should not have done counts.
func (j *judge) judgeSpan(expect []scenario.Expectation, sp *span, stop *record.Stop) ([]record.Check, record.Verdict, string) {
	var checks []record.Check
	verdict, reason := record.Pass, ""
	if stop != nil {
		verdict, reason = stop.Verdict, stop.Message
	}
	for i := range expect {
		e := &expect[i]
		f := j.evaluate(e, sp)
		check := record.Check{Kind: e.Kind, File: e.File, Line: e.Line, Why: e.Why, Want: f.want, Verdict: record.Pass}
		if stop == nil {
			f = j.unlessScenarioFault(e, sp, f)
		}
		switch {
		case stop != nil && !j.failsDespiteStop(e, sp, f):
			check.Verdict = record.Skipped
		case f.undecided:
			check.Verdict, check.Got = record.Error, f.got()
			if verdict == record.Pass {
				verdict, reason = record.Error, f.headline()
			}
		case !f.holds:
			check.Verdict, check.Got, check.Events = record.Fail, f.got(), f.events
			if verdict != record.Fail {
				verdict, reason = record.Fail, f.headline()
			}
		}
		checks = append(checks, check)
	}
	return checks, verdict, reason
}
