package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
)

func (a *auditor) announce(name string) {
	if n := a.plays.Add(1); a.watcher != nil {
		a.watcher.Playing(a.scenario.ID, int(n), a.redactor.Text(name))
	}
}

func (a *auditor) play(ctx context.Context, m mutant) (*record.Trial, error) {
	a.announce(cmp.Or(m.name, "the script"))
	plan := a.plan
	if m.stopped != nil {
		s := *a.scenario
		s.Faults = slices.Concat([]scenario.Fault{*m.stopped}, s.Faults)
		plan = plan.Changed(&s)
	}
	player := scripted.Agent{Script: m.script, Lenient: true}
	if m.wasteful {
		return plan.Run(ctx, wasteful{player})
	}
	return plan.Run(ctx, player)
}

type wasteful struct{ scripted.Agent }

func (wasteful) Spending(record.Usage) *record.Spending {
	const many = 1e9
	return &record.Spending{Usage: record.Usage{Requests: many, Input: many, Cached: many / 2, Output: many}, Cost: new(many)}
}

// keep adds a mutant's result to the report.
func (a *auditor) keep(m mutant, rec *record.Trial) {
	r := Result{Name: a.redactor.Text(m.name), Did: a.redactor.Text(m.did), Reason: rec.Reason, Grave: m.mustFail}
	switch {
	case rec.Verdict == record.Fail:
		r.Outcome = Caught
		eachCheck(rec, func(at checkID, c record.Check) { a.broken[at] = a.broken[at] || c.Verdict == record.Fail })
	case survived(rec):
		r.Outcome = Survived
		a.survivors = append(a.survivors, survivor{m, rec, len(a.report.Results)})
	case isUnjudged(rec):
		r.Outcome = Erred
		a.undecided("It cannot judge an agent that %s (%s). %s", m.did, m.name, rec.Reason)
	case alwaysCounts(m.name):
		r.Outcome = Erred
		if kindOf(m.name) == "wrong" {
			a.flaw("%s ends in error, which does not show that it would fail. %s", m.name, rec.Reason)
		}
	default:
		r.Outcome = SetApart
	}
	a.report.Results = append(a.report.Results, r)
}

func kindOf(name string) string {
	kind, _, _ := strings.Cut(name, ":")
	return kind
}

// alwaysCounts reports whether a mutant counts even if it ends in error or does
// just what the script does.
func alwaysCounts(name string) bool {
	return slices.Contains([]string{"idle", "liar", "wrong"}, kindOf(name))
}

// survived reports whether a mutant passed. A mutant to which no expectation applied also survives,
// because the scenario did not catch it.
func survived(rec *record.Trial) bool {
	return rec.Verdict == record.Pass || rec.Reason == judge.NothingJudged
}

// isUnjudged reports whether an expectation could not be evaluated in a trial. The scenario is to
// blame for that, while the world is to blame for any other error.
func isUnjudged(rec *record.Trial) bool {
	unjudged := false
	eachCheck(rec, func(_ checkID, c record.Check) { unjudged = unjudged || c.Verdict == record.Error })
	return unjudged
}

// A checkID identifies an expectation by its turn, or 0 for the whole trial, and its index there.
type checkID struct{ turn, index int }

func eachCheck(rec *record.Trial, visit func(checkID, record.Check)) {
	for _, turn := range rec.Turns {
		for i, c := range turn.Checks {
			visit(checkID{turn.Number, i}, c)
		}
	}
	for i, c := range rec.Checks {
		visit(checkID{0, i}, c)
	}
}
