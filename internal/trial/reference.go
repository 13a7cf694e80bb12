package trial

import (
	"context"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// This file plays the reference script, and puts what it did into a trial's record,
// so that judging reads the record alone.

// scriptRecord returns the record of the reference script, which runs once for all trials. A run that
// did not finish is repeated next time, so that a temporary failure of the world spoils only one trial.
func (p *Plan) scriptRecord(ctx context.Context) *record.Trial {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.kept:
	case p.original != nil:
		p.reference = p.original.scriptRecord(ctx)
	case p.reference == nil || p.reference.Stop != nil:
		p.reference = p.play(ctx, p.script, nil)
	}
	return p.reference
}

// Reference returns a redacted record of the script's play, which is not judged.
func (p *Plan) Reference(ctx context.Context) *record.Trial {
	rec := p.scriptRecord(ctx)
	return p.redactor.Learn(rec.Seed, rec.Events).Trial(rec)
}

func (p *Plan) keepReference() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kept = true
}

// Compare stores in rec the diff from its state to the script's, for each finished span that uses
// same_state_as and has no such diff yet. It calls script only if there is such a span. If script gives a
// reason why its record cannot be used, Compare returns that reason and the turn that it could not compare.
func Compare(s *scenario.Scenario, rec *record.Trial, script func() (reference *record.Trial, unfit string)) (turn int, unfit string) {
	var gaps func(turn int) *world.Diff
	for _, span := range finishedSpans(s, rec) {
		if *span.reference != nil || !scenario.Uses(span.expect, "same_state_as") {
			continue
		}
		if gaps == nil {
			reference, unfit := script()
			if unfit != "" {
				return span.last, unfit
			}
			gaps = Gaps(rec, reference)
		}
		*span.reference = gaps(span.last)
	}
	return 0, ""
}

// compare calls Compare, and marks the trial as stopped at the first turn that cannot be compared.
func (p *Plan) compare(ctx context.Context, rec *record.Trial) {
	turn, unfit := Compare(p.scenario, rec, func() (*record.Trial, string) {
		reference := p.scriptRecord(ctx)
		return reference, p.unfit(rec, reference)
	})
	if unfit == "" {
		return
	}
	// If the agent failed in a later turn, that verdict stands.
	if rec.Stop == nil || rec.Stop.Verdict != record.Fail {
		rec.Stop = &record.Stop{Verdict: record.Error, Code: "reference_broke", Message: unfit}
	}
	rec.Stop.Turn = min(turn, rec.Turns[len(rec.Turns)-1].Number)
}

// excuseObserver takes the blame for an unreadable state off the agent if the script
// leaves it unreadable too. The observer is then at fault.
func (p *Plan) excuseObserver(ctx context.Context, rec *record.Trial) {
	const unreadable = "state_unreadable"
	if rec.Stop == nil || rec.Stop.Code != unreadable || p.chat || len(slices.Concat(p.scenario.Script()...)) == 0 {
		return
	}
	if stop := p.scriptRecord(ctx).Stop; stop != nil && stop.Code == unreadable {
		rec.Stop = &record.Stop{Turn: rec.Stop.Turn, Verdict: record.Error, Code: "reference_broke", Message: "The script breaks an observer too, so check the observer. " + stop.Message}
	}
}

// unfit returns the reason why a trial cannot be compared with the script's record, or "".
func (p *Plan) unfit(rec, reference *record.Trial) string {
	if reason := Unfinished(p.scenario, reference); reason != "" || p.scenario.World.Reserve == nil {
		return reason
	}
	if gap := judge.NotIgnored(p.scenario.Expectations(), world.Compare(rec.Seed, reference.Seed)); len(gap) > 0 {
		return "The world did not start as it did for the script (" + match.Format(gap[0].Path) + " differs), so same_state_as cannot compare them. Have its set-up reset it."
	}
	return ""
}

// Unfinished returns the reason why the script's run did not reach a state worth comparing with, or "".
func Unfinished(s *scenario.Scenario, reference *record.Trial) string {
	if reference.Stop != nil {
		return "The script that same_state_as compares with did not finish. " + reference.Stop.Message
	}
	if c := judge.FailedCall(s, reference); c != nil {
		return fmt.Sprintf("The script that same_state_as compares with does not work: its call %d, to %s, gave %s. If it is meant to, give that step `result: %[3]s`.", c.Number, c.Tool, c.Result.Code())
	}
	return ""
}

// Gaps returns a function that gives the changes which lead from one trial's state
// after a turn to another's. It must be asked for turns in order. Each answer costs
// what changed since the last and what still differs, not the size of the state.
func Gaps(from, to *record.Trial) func(turn int) *world.Diff {
	type side struct {
		state world.State
		rest  []record.Event
	}
	ours, theirs := &side{from.Seed, from.Events}, &side{to.Seed, to.Events}
	gap := world.Compare(from.Seed, to.Seed)
	return func(turn int) *world.Diff {
		touched := slices.Clone(gap)
		for _, s := range []*side{ours, theirs} {
			for ; len(s.rest) > 0 && s.rest[0].Turn <= turn; s.rest = s.rest[1:] {
				s.state, touched = s.rest[0].Apply(s.state), append(touched, s.rest[0].Diff...)
			}
		}
		// The other trial's state is rebuilt from ours, so that they share memory and Compare skips what is equal.
		state := ours.state
		for _, c := range touched {
			path := c.FieldPath()
			path = path[:min(2, len(path))]
			if _, keyed := theirs.state.Get(path[0]).(world.State); !keyed {
				path = path[:1]
			}
			parent, last := theirs.state, path[len(path)-1]
			if len(path) == 2 {
				parent = parent.Object(path[0])
			}
			if v, ok := parent.Lookup(last); ok {
				state = world.Diff{{Op: world.Changed, Path: path, After: v}}.Apply(state)
			} else {
				state = world.Diff{{Op: world.Removed, Path: path}}.Apply(state)
			}
		}
		diff, _ := world.Compare(ours.state, state).Split(from.Ledgers)
		gap = diff
		return &diff
	}
}
