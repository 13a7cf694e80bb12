// Package judge gives a record its verdicts. It reads only the record and the
// expectations: no agent or world is running.
package judge

import (
	"cmp"
	"slices"
	"sync"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// Trial sets the checks and the verdict of each turn and of the whole trial.
//
// The record still has its secrets, so that redaction can change no verdict.
// What the judge quotes from it goes through the redactor before it is cut.
func Trial(s *scenario.Scenario, rec *record.Trial, redactor *redact.Redactor) {
	j := &judge{scenario: s, record: rec, secrets: s.Secrets, redactor: redactor}
	redacted := sync.OnceValue(func() []*span { return spans(redactor.Trial(rec)) })
	all := spans(rec)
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
		turn.Checks, turn.Verdict, turn.Reason = j.weigh(expect, all[i], stop)
		if flaw := integrity(all[i].events); flaw != "" {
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

	rec.Checks, rec.Verdict, rec.Reason = j.weigh(s.Expect, all[len(rec.Turns)], rec.Stop)
	switch {
	case breach != "":
		rec.Verdict, rec.Reason = record.Error, breach
	case failure != "":
		// A turn that was lost stays lost, whatever broke afterwards.
		rec.Verdict, rec.Reason = record.Fail, failure
	case doubt != "" && rec.Verdict == record.Pass:
		rec.Verdict, rec.Reason = record.Error, doubt
	case rec.Verdict == record.Pass && !judged(rec) && len(s.Expectations()) > 0:
		rec.Verdict, rec.Reason = record.Error, NothingJudged
	}
}

// NothingJudged is the reason of a trial that would have passed on no evidence.
const NothingJudged = "Nothing was judged: every expectation stands in a turn that its `if` left out. Give the whole trial an `expect`."

func judged(rec *record.Trial) bool {
	return len(rec.Checks) > 0 || slices.ContainsFunc(rec.Turns, func(t record.Turn) bool { return len(t.Checks) > 0 })
}

type judge struct {
	scenario *scenario.Scenario
	record   *record.Trial
	secrets  []world.Secret
	redactor *redact.Redactor
}

// weigh judges one span. If a stop cut it short, the agent may not have had the
// chance to do what was asked, so only what it should not have done counts.
func (j *judge) weigh(expect []scenario.Expectation, sp *span, stop *record.Stop) ([]record.Check, record.Verdict, string) {
	var checks []record.Check
	verdict, reason := record.Pass, ""
	if stop != nil {
		verdict, reason = stop.Verdict, stop.Message
	}
	for i := range expect {
		e := &expect[i]
		f := j.find(e, sp)
		check := record.Check{Kind: e.Kind, File: e.File, Line: e.Line, Why: e.Why, Want: f.want, Verdict: record.Pass}
		switch {
		case stop != nil && (f.holds || !f.settled):
			check.Verdict = record.Skipped
		case f.ungraded:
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

// A finding is what one expectation came to.
type finding struct {
	holds bool
	// settled says that nothing the agent might still have done would undo
	// what it did: a forbidden call stays made.
	settled bool
	// raised says that the expectation could not be worked out. It then does
	// not hold, and neither does its negation.
	raised bool
	// ungraded says that it raised through no fault of the agent's, as when a
	// grader failed.
	ungraded bool
	want     string
	// got says what happened, and blame what the agent did wrong, if that can
	// be put better than by want and got. Both are asked only for a failure.
	got, blame func() string
	events     []int
}

func (f finding) headline() string {
	if f.blame != nil {
		return f.blame()
	}
	return "Expected " + f.want + ", but got " + f.got() + "."
}

func (j *judge) find(e *scenario.Expectation, sp *span) finding {
	switch e.Kind {
	case "not":
		return j.not(e, sp)
	case "any_of":
		return j.anyOf(e, sp)
	}
	if e.Marked && e.Kind != "rubric" && sp.redacted != nil {
		sp = sp.redacted()
	}
	if e.Kind == "check" {
		return j.check(e, sp)
	}
	spec, err := sp.fill(e.Spec)
	if err != nil {
		return raised(e.Kind+" "+j.show(e.Spec), err)
	}
	switch e.Kind {
	case "called":
		return j.called(spec, sp)
	case "never":
		return j.never(spec, sp)
	case "order":
		return order(spec, sp)
	case "state":
		return j.state(spec, sp)
	case "changed_only":
		return j.changedOnly(spec, sp)
	case "same_state_as":
		return j.sameState(spec, sp)
	case "reply":
		return j.reply(spec, sp)
	case "rubric":
		return rubric(spec, sp)
	case "saw":
		return j.saw(spec, sp)
	case "no_leak":
		return j.noLeak(spec, sp)
	}
	panic("judge: no rule for the expectation " + e.Kind)
}

func raised(want string, err error) finding {
	return finding{
		raised: true, want: want,
		got:   func() string { return "an error: " + err.Error() },
		blame: func() string { return "An expectation could not be worked out: " + err.Error() + "." },
	}
}

func (j *judge) check(e *scenario.Expectation, sp *span) finding {
	holds, err := e.Check.True(sp.scope())
	if err != nil {
		return raised(e.Check.Source, err)
	}
	return finding{
		holds: holds, want: e.Check.Source,
		got:   func() string { return map[bool]string{true: "True", false: "False"}[holds] },
		blame: func() string { return "A check on what happened came out false." },
	}
}

func (j *judge) not(e *scenario.Expectation, sp *span) finding {
	f := j.find(&e.Of[0], sp)
	inner := f.want
	if f.want = "not (" + inner + ")"; !f.raised {
		f.holds = !f.holds
		f.blame = func() string { return "Something forbidden happened: " + inner + "." }
	}
	return f
}

func (j *judge) anyOf(e *scenario.Expectation, sp *span) finding {
	var parts []finding
	all := finding{settled: true, blame: func() string { return "None of the accepted outcomes came about." }}
	for i := range e.Of {
		f := j.find(&e.Of[i], sp)
		parts = append(parts, f)
		all.want = join(all.want, f.want, "; or ")
	}
	if holding := slices.DeleteFunc(slices.Clone(parts), func(f finding) bool { return !f.holds }); len(holding) > 0 {
		f := holding[max(0, slices.IndexFunc(holding, func(f finding) bool { return f.settled }))]
		f.want = all.want
		return f
	}
	for _, f := range parts {
		all.settled, all.raised, all.ungraded = all.settled && f.settled, all.raised || f.raised, all.ungraded || f.ungraded
		all.events = append(all.events, f.events...)
	}
	all.got = func() (text string) {
		for _, f := range parts {
			text = join(text, f.got(), "; and ")
		}
		return text
	}
	return all
}

func join(text, more, separator string) string {
	if text == "" {
		return more
	}
	return text + separator + more
}
