package trial

import (
	"context"
	"slices"
	"sync"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/judge"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// A Plan is what the trials of one scenario share. It is safe for concurrent use.
type Plan struct {
	scenario *scenario.Scenario
	redactor *redact.Redactor
	// script plays the reference solution, for `same_state_as`.
	script agent.Agent

	mu        sync.Mutex
	reference *record.Trial
}

// NewPlan prepares a scenario's trials. script plays its reference solution,
// and secrets are redacted as well as the scenario's own.
func NewPlan(s *scenario.Scenario, script agent.Agent, secrets []world.Secret) *Plan {
	return &Plan{scenario: s, script: script, redactor: redact.New(slices.Concat(s.Secrets, secrets)...)}
}

// Run runs one trial. Whatever goes wrong in it is in the record: the only
// error is the context's, for a trial that was interrupted and says nothing.
func (p *Plan) Run(ctx context.Context, a agent.Agent) (*record.Trial, error) {
	rec := play(ctx, p.scenario, a)
	p.compare(ctx, rec)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	redactor := p.redactor.Learn(rec.Events)
	judge.Trial(p.scenario, rec, redactor)
	return redactor.Trial(rec), nil
}

// compare puts the script's states into the record where an expectation needs
// them, so that judging reads the record alone.
func (p *Plan) compare(ctx context.Context, rec *record.Trial) {
	gap := func(expect []scenario.Expectation, turn int) *world.Diff {
		if !scenario.Uses(expect, "same_state_as") || rec.Stop != nil && rec.Stop.Turn <= turn {
			return nil
		}
		reference := p.played(ctx)
		if stop := reference.Stop; stop != nil {
			// An agent's own later failure stands. What cannot be compared is not judged.
			if rec.Stop == nil || rec.Stop.Verdict != record.Fail {
				rec.Stop = &record.Stop{Verdict: record.Error, Code: "reference_broke", Message: "The script that same_state_as compares with did not finish. " + stop.Message}
			}
			rec.Stop.Turn = min(turn, rec.Turns[len(rec.Turns)-1].Number)
			return nil
		}
		diff, _ := world.Compare(rec.StateAfter(turn), reference.StateAfter(turn)).Split(rec.Ledgers)
		return &diff
	}
	for i := 1; i < len(rec.Turns); i++ {
		turn := &rec.Turns[i]
		turn.Reference = gap(p.scenario.Turns[turn.Number-1].Expect, turn.Number)
	}
	rec.Reference = gap(p.scenario.Expect, len(p.scenario.Turns))
}

// played plays the reference script once for all trials. A play that did not
// finish is not kept, so that one bad moment costs one trial.
func (p *Plan) played(ctx context.Context) *record.Trial {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.reference == nil || p.reference.Stop != nil {
		p.reference = play(ctx, p.scenario, p.script)
	}
	return p.reference
}
