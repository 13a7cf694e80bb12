package trial

import (
	"context"
	"slices"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
)

// judgeSoFar judges a chat between two turns, and publishes the verdicts.
func (c *Chat) judgeSoFar(ctx context.Context) {
	if g := c.trial.gate; g == nil {
		c.onEvent(c.trial.record)
	} else {
		g.Watch(c.onEvent)
	}
	c.mu.Lock()
	rec := snapshot(c.raw)
	if c.judged != nil {
		rec.Grades = slices.DeleteFunc(slices.Clone(c.judged.Grades), func(g record.Grade) bool { return g.Turn == 0 })
	}
	c.mu.Unlock()

	// An unfinished chat is judged like a trial that was cut short: only what the agent should
	// not have done counts, and missing work does not.
	left, _ := c.Upcoming()
	var pause *record.Stop
	switch {
	case rec.Stop != nil:
	case c.cut:
		pause = &record.Stop{Turn: c.number, Verdict: record.Skipped, Message: wasStopped}
	case c.stopped != nil:
		pause = &record.Stop{Turn: c.number + 1, Verdict: record.Skipped, Message: wasStopped}
	case left > 0:
		pause = &record.Stop{Turn: c.number + 1, Verdict: record.Skipped}
	}
	if pause != nil {
		rec.Stop = pause
	}
	if c.plan.judge(ctx, rec, c.plan.redactor.Learn(rec.Seed, rec.Events)) != nil {
		return
	}
	if rec.Stop == pause {
		rec.Stop = nil
	}
	if pause != nil && pause.Message == "" && rec.Stop == nil {
		rec.Checks = undecided(rec.Checks, record.Skipped)
		if rec.Verdict == record.Skipped {
			rec.Verdict = ""
		}
	}
	c.keepStopped(rec)
	c.markUngraded(rec)
	c.change(func() {
		c.judged, c.shown = rec, nil
		c.streamed.Reset()
	})
}

const (
	wasStopped = "A turn was stopped before the agent had settled."
	noGrader   = "A model to grade the scenario's rubric is missing: name one with --grader PROVIDER/MODEL"
)

// keepStopped gives each turn that the person stopped the verdict that it had then. Judged
// later, it would look complete, and fail for what the agent had no chance to do.
func (c *Chat) keepStopped(rec *record.Trial) {
	if turns := c.plan.scenario.Turns; c.cut {
		c.stopped = append(c.stopped, rec.Turns[len(rec.Turns)-1])
		if c.number <= len(turns) {
			turns[c.number-1].Expect = nil
		}
	}
	for _, turn := range c.stopped {
		rec.Turns[slices.IndexFunc(rec.Turns, func(t record.Turn) bool { return t.Number == turn.Number })] = turn
		if turn.Verdict == record.Fail && rec.Verdict != record.Fail {
			rec.Verdict, rec.Reason = record.Fail, turn.Reason
		}
	}
}

// markUngraded turns a pass into a skip if it depends on a rubric and there is no grader.
func (c *Chat) markUngraded(rec *record.Trial) {
	if c.plan.Cast.Grader != nil {
		return
	}
	for i := range rec.Turns {
		if turn := &rec.Turns[i]; turn.Verdict == record.Pass && scenario.Uses(c.original.expected(turn.Number), "rubric") {
			turn.Verdict, turn.Reason = record.Skipped, noGrader
		}
	}
	if rec.Verdict == record.Pass && scenario.Uses(c.original.scenario.Expectations(), "rubric") {
		rec.Verdict, rec.Reason = record.Skipped, noGrader
	}
}

// undecided returns a copy of checks in which those with one of the given verdicts have no verdict.
func undecided(checks []record.Check, verdicts ...record.Verdict) []record.Check {
	checks = slices.Clone(checks)
	for i := range checks {
		if c := &checks[i]; slices.Contains(verdicts, c.Verdict) {
			c.Verdict, c.Got, c.Events = "", "", nil
		}
	}
	return checks
}
