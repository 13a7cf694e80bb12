// Package replay reuses a stored trial in three ways: it plays the recorded agent
// against a fresh world, hands the trial over to a live agent at some turn, or
// judges the record by edited expectations.
//
// Trials are judged before they are redacted. All three therefore put known secrets back, and give
// no verdict if it might depend on a redacted value that cannot be restored.
package replay

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/program"
	"github.com/proctor/proctor/internal/agents/recorded"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// An Outcome says how a replay compares with its record.
type Outcome string

const (
	Same Outcome = "same"
	// Differs means that the world's answers or the verdict changed.
	Differs Outcome = "differs"
	// Unknown means that the trial could not be replayed, or that redaction may explain the difference.
	Unknown Outcome = "unknown"
)

// A Result is the replay of one trial.
type Result struct {
	Trial    string  `json:"trial"`
	Scenario string  `json:"scenario"`
	Agent    string  `json:"agent"`
	Outcome  Outcome `json:"outcome"`
	// Was is the recorded verdict. Now is that of the replay, or "" if it has
	// none that can be believed.
	Was    record.Verdict `json:"was"`
	Now    record.Verdict `json:"now,omitzero"`
	Reason string         `json:"reason,omitzero"`
	// Difference is the first place at which the replay departs from the record.
	Difference *Difference `json:"difference,omitzero"`
	// Remarks tell what else differs, and why an outcome is Unknown.
	Remarks []string `json:"remarks,omitzero"`
}

// Trial plays what the agent did in rec against a fresh world of s, with no
// model. The program of an app world is run, and given the recorded model replies.
// Texts that match a pattern in ignore may differ. The only error is the context's.
func Trial(ctx context.Context, s *scenario.Scenario, rec *record.Trial, ignore ...*regexp.Regexp) (*Result, error) {
	r := &Result{Trial: rec.ID, Scenario: rec.Scenario, Agent: rec.Agent, Outcome: Unknown, Was: rec.Verdict}
	if len(rec.Turns) < 2 && rec.Stop != nil {
		r.Remarks = []string{"The trial ended before the agent's first turn, so there is nothing to play. " + rec.Stop.Message}
		return r, nil
	}
	plan, err := run.Vary(run.Plan(s), rec.Variant)
	if err != nil {
		r.Remarks = []string{err.Error()}
		return r, nil
	}
	p := newPlayer(s, rec, wholeTrial, ignore)
	if len(sent(s, rec, wholeTrial).lost) > 0 {
		p.credentials.shown = plan.Redactor()
	}
	plan.Cast = trial.Cast{User: p, Grader: &oldGrades{newRestorer(s), slices.Clone(rec.Grades)}}
	var player agent.Agent = p
	if s.World.Hosted {
		if player, err = newRecordedModel(s, rec, plan.Redactor(), ignore); err != nil {
			r.Remarks = []string{"The trial cannot be played: " + err.Error() + "."}
			return r, nil
		}
	}
	now, err := plan.Run(ctx, player)
	if err != nil {
		return nil, err
	}
	if len(now.Turns) < 2 && now.Stop != nil || stoppedFor(now, recorded.NotRecorded) {
		r.Remarks = []string{now.Stop.Message}
		return r, nil
	}
	rec, now = redactedAlike(s, plan.Redactor(), rec, now)
	hidden := false
	if rec.Format == 0 {
		now, hidden = asFormat1(s, now)
	}
	c := compare(s, rec, now, ignore, nil)
	r.Difference, r.Remarks = c.first(rec, now), c.inSetup(rec, now)
	if hidden && r.Difference == nil {
		r.Remarks = append(r.Remarks, "The release that stored this trial did not observe empty folders or the modes of files, so the replay leaves them out. A new run counts them as changes.")
		// The replay's verdict may rest on what was left out. The record has the same events without it.
		if ruling := (&Judge{Scenario: s}).Trial(ctx, rec); ruling.Now != "" {
			now.Verdict, now.Reason = ruling.Now, ruling.Reason
		}
	}
	if r.Difference != nil {
		r.differs(s, rec, now)
	} else {
		r.agrees(s, rec, now)
	}
	if passed := c.like.Passed(); passed != nil {
		r.Remarks = append(r.Remarks, "Taken to differ in every run: "+phrase.Some(passed, "; ")+".")
	}
	return r, nil
}

func (r *Result) differs(s *scenario.Scenario, was, now *record.Trial) {
	if slices.ContainsFunc(was.EventsOf(0), func(e record.Event) bool { return e.Code == program.OwnTools }) {
		r.Remarks = append(r.Remarks, "The agent ran its own tools, and the replay used the world's. That alone may be why the answers differ.")
		return
	}
	if used := sent(s, was, r.Difference.Seq); len(used.lost) > 0 {
		r.Remarks = append(r.Remarks, fmt.Sprintf("The agent had sent %s, whose value the record does not hold. That alone may be why the world answers otherwise.", used.markers()))
		return
	} else if used.sawMarker {
		r.Remarks = append(r.Remarks, "The agent had sent a secret. It was put back in plain form, even if the agent had encoded it.")
	}
	// With rubrics the replay has no verdict, because the recorded grades were for different events.
	r.Outcome = Differs
	if !scenario.Uses(s.Expectations(), "rubric") && !sent(s, was, wholeTrial).sawMarker && !stoppedFor(now, recorded.NoReply) {
		r.Now, r.Reason = now.Verdict, now.Reason
	}
}

func (r *Result) agrees(s *scenario.Scenario, was, now *record.Trial) {
	switch {
	case now.Verdict == was.Verdict:
		r.Outcome, r.Now, r.Reason = Same, now.Verdict, now.Reason
	case sent(s, was, wholeTrial).sawMarker:
		r.Outcome = Same
		r.Remarks = append(r.Remarks, "The replay has no verdict of its own, since a redacted value may have decided it. `proctor judge` applies edited expectations.")
	case now.Verdict == record.Error:
		r.Remarks = append(r.Remarks, now.Reason)
	default:
		r.Outcome, r.Now, r.Reason = Differs, now.Verdict, now.Reason
		if now.Verdict == record.Pass {
			r.Remarks = append(r.Remarks, "The world answered as recorded, but the trial passes by the present expectations and rules. The recorded reason was: "+was.Reason)
		}
	}
}

// inSetup describes how the seed and the offered tools differ, which may explain
// why the world answers otherwise.
func (c comparison) inSetup(was, now *record.Trial) (remarks []string) {
	before, after := was.Seed, now.Seed
	for _, o := range slices.Concat(was.Omitted, now.Omitted) {
		if before.Has(o.Collection) && was.SeedHash(o.Collection) != now.SeedHash(o.Collection) {
			remarks = append(remarks, "The world starts with other files in "+o.Collection+".")
		}
		before, after = before.Without(o.Collection), after.Without(o.Collection)
	}
	if diff, _ := world.Compare(before, c.like.Align(before, after).(world.State)).Split(now.Ledgers); len(diff) > 0 {
		remarks = append(remarks, "The world starts differently: "+changes(diff)+".")
	}
	for i := range min(len(was.Turns), len(now.Turns)) {
		if !slices.Equal(offered(was.Turns[i].Exposure), offered(now.Turns[i].Exposure)) {
			return append(remarks, fmt.Sprintf("From turn %d on, other tools are offered.", max(now.Turns[i].Number, 1)))
		}
	}
	return remarks
}

func offered(e record.Exposure) []string {
	tools := slices.Clone(e.Always)
	for _, unlocked := range e.Optional {
		tools = append(tools, unlocked.Tool)
	}
	slices.Sort(tools)
	return tools
}
