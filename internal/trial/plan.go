package trial

import (
	"context"
	"slices"
	"sync"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/judge"
	"github.com/proctor/proctor/internal/match"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Plan is what the trials of one scenario share. It is safe for concurrent use.
type Plan struct {
	// Cast may be set before the first trial.
	Cast Cast

	scenario *scenario.Scenario
	redactor *redact.Redactor
	source   func() value.Object
	// script plays the reference solution, for `same_state_as`.
	script agent.Agent

	// original, if set, is the plan whose script's states count.
	original *Plan

	mu        sync.Mutex
	reference *record.Trial
	// kept says that the reference is not played again, even if it did not finish.
	kept bool

	restart restart
}

// NewPlan prepares a scenario's trials. script plays its reference solution,
// and secrets are redacted as well as the scenario's own.
func NewPlan(s *scenario.Scenario, script agent.Agent, secrets []world.Secret) *Plan {
	p := &Plan{scenario: s, script: script, redactor: redact.New(slices.Concat(s.Secrets, secrets)...).LearnFrom(s.Source).Sharing(s.Seeds)}
	p.source = sync.OnceValue(func() value.Object { return p.redactor.Value(s.Source).(value.Object) })
	return p
}

// CompareWith has `same_state_as` use the states that another plan's script
// leaves. A fault that is added for the agent must not strike the script too.
func (p *Plan) CompareWith(original *Plan) { p.original = original }

// Run runs one trial. Whatever goes wrong in it is in the record: the only
// error is the context's, for a trial that was interrupted and says nothing.
func (p *Plan) Run(ctx context.Context, a agent.Agent) (*record.Trial, error) {
	user, missing := p.Cast.needs(p.scenario, a)
	rec := newRecord(p.scenario)
	if missing != nil {
		_ = stopBeforeStart(rec, record.Skipped, "unavailable", missing.Error())
	} else {
		rec = p.play(ctx, a, user)
	}
	redactor := p.redactor.LearnSeed(rec.Seed).Learn(rec.Events)
	if err := p.judge(ctx, rec, redactor); err != nil {
		return nil, err
	}
	return p.clean(rec, redactor), nil
}

// Redactor returns what knows the scenario's secrets and the plan's.
func (p *Plan) Redactor() *redact.Redactor { return p.redactor }

// judge gives a record its verdicts. The only error is the context's.
func (p *Plan) judge(ctx context.Context, rec *record.Trial, redactor *redact.Redactor) error {
	p.compare(ctx, rec)
	p.grade(ctx, rec, redactor)
	if err := ctx.Err(); err != nil {
		return err
	}
	judge.Trial(p.scenario, rec, redactor)
	return p.refuseLeftovers(ctx, rec, redactor)
}

// clean returns a copy of a record that may leave the trial.
func (p *Plan) clean(rec *record.Trial, redactor *redact.Redactor) *record.Trial {
	clean := redactor.Trial(rec)
	clean.Source = p.source()
	if redactor != p.redactor {
		clean.Source = redactor.Value(p.scenario.Source).(value.Object)
	}
	return clean
}

// expected returns a turn's expectations. A chat may go past the scenario's turns.
func (p *Plan) expected(turn int) []scenario.Expectation {
	if turn < 1 || turn > len(p.scenario.Turns) {
		return nil
	}
	return p.scenario.Turns[turn-1].Expect
}

// compare puts the script's states into the record where an expectation needs
// them, so that judging reads the record alone.
func (p *Plan) compare(ctx context.Context, rec *record.Trial) {
	gap := func(expect []scenario.Expectation, turn int) *world.Diff {
		if !scenario.Uses(expect, "same_state_as") || rec.Stop != nil && rec.Stop.Turn <= turn {
			return nil
		}
		reference := p.played(ctx)
		if reason := p.unfit(rec, reference); reason != "" {
			// An agent's own later failure stands. What cannot be compared is not judged.
			if rec.Stop == nil || rec.Stop.Verdict != record.Fail {
				rec.Stop = &record.Stop{Verdict: record.Error, Code: "reference_broke", Message: reason}
			}
			rec.Stop.Turn = min(turn, rec.Turns[len(rec.Turns)-1].Number)
			return nil
		}
		diff, _ := world.Compare(rec.StateAfter(turn), reference.StateAfter(turn)).Split(rec.Ledgers)
		return &diff
	}
	for i := 1; i < len(rec.Turns); i++ {
		turn := &rec.Turns[i]
		turn.Reference = gap(p.expected(turn.Number), turn.Number)
	}
	rec.Reference = gap(p.scenario.Expect, max(len(p.scenario.Turns), rec.Turns[len(rec.Turns)-1].Number))
}

// unfit says why a trial cannot be compared with the script's, or gives "".
func (p *Plan) unfit(rec, reference *record.Trial) string {
	if reference.Stop != nil {
		return "The script that same_state_as compares with did not finish. " + reference.Stop.Message
	}
	if p.scenario.World.Reserve == nil {
		return ""
	}
	if gap := judge.Heeded(p.scenario.Expectations(), world.Compare(rec.Seed, reference.Seed)); len(gap) > 0 {
		return "The world did not start as it did for the script (" + match.Format(gap[0].Path) + " differs), so same_state_as cannot compare them. Have its set-up reset it."
	}
	return ""
}

func (p *Plan) keepReference() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kept = true
}

// played plays the reference script once for all trials. A play that did not
// finish is not kept, so that one bad moment costs one trial.
func (p *Plan) played(ctx context.Context) *record.Trial {
	if p.original != nil {
		return p.original.played(ctx)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.reference == nil || p.reference.Stop != nil && !p.kept {
		p.reference = p.play(ctx, p.script, nil)
	}
	return p.reference
}
