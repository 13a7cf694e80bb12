package trial

import (
	"context"
	"slices"
	"sync"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/internal/trial/omit"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Plan is what the trials of one scenario share. It is safe for concurrent use.
type Plan struct {
	// Cast may be set before the first trial.
	Cast Cast
	// AllFiles may be set before the first trial too. It makes the records keep every file of
	// a large folder, so that they can be compared and judged by other expectations.
	AllFiles bool

	scenario *scenario.Scenario
	redactor *redact.Redactor
	source   func() value.Object
	// script plays the reference solution.
	script agent.Agent

	// original is the plan that this one was derived from, if any. The script is run by that plan.
	original *Plan
	// chat is true if a person types the user's messages.
	chat bool

	mu sync.Mutex
	// reference is the record of the script's run. It is nil until it is first needed.
	reference *record.Trial
	// kept is true if the script must not be played again, even if it did not finish.
	kept bool
}

// NewPlan prepares a scenario's trials. script plays its reference solution,
// and secrets are redacted as well as the scenario's own.
func NewPlan(s *scenario.Scenario, script agent.Agent, secrets []world.Secret) *Plan {
	p := &Plan{scenario: s, script: script, redactor: redact.New(slices.Concat(s.Secrets, secrets)...).LearnFrom(s.Source).Sharing(s.Seeds)}
	p.source = sync.OnceValue(func() value.Object { return p.redactor.Value(s.Source).(value.Object) })
	return p
}

// Scenario returns the scenario that the plan runs.
func (p *Plan) Scenario() *scenario.Scenario { return p.scenario }

// Changed returns a plan for a changed copy of p's scenario. Its records have p's
// source, and are compared with p's play of the script, because a fault that is
// added for the agent must not strike the script too.
func (p *Plan) Changed(s *scenario.Scenario) *Plan {
	return &Plan{Cast: p.Cast, AllFiles: p.AllFiles, scenario: s, redactor: p.redactor, source: p.source, original: p}
}

// A spender is an agent that can tell what a trial with the given usage has cost it.
type spender interface {
	Spending(used record.Usage) *record.Spending
}

// Run runs one trial. Failures are reported in the record. The only error is the context's,
// when the trial was interrupted and has no result.
func (p *Plan) Run(ctx context.Context, a agent.Agent) (*record.Trial, error) {
	user, missing := p.Cast.userFor(p.scenario, a)
	rec := newRecord(p.scenario)
	if missing != nil {
		_ = stopBeforeStart(rec, record.Skipped, "unavailable", missing.Error())
	} else {
		rec = p.play(ctx, a, user)
	}
	if s, ok := a.(spender); ok && p.scenario.NeedsUsage() {
		rec.Spending = s.Spending(rec.Usage)
	}
	redactor := p.redactor.Learn(rec.Seed, rec.Events)
	if err := p.judge(ctx, rec, redactor); err != nil {
		return nil, err
	}
	dropLastOutput(rec)
	return p.clean(rec, redactor), nil
}

// Redactor returns a redactor for the secrets of the scenario and those given to NewPlan.
func (p *Plan) Redactor() *redact.Redactor { return p.redactor }

// judge gives a record its verdicts. The only error is the context's.
func (p *Plan) judge(ctx context.Context, rec *record.Trial, redactor *redact.Redactor) error {
	p.excuseObserver(ctx, rec)
	p.compare(ctx, rec)
	usage, _ := p.Cast.Grade(ctx, p.scenario, rec, redactor) // The grade holds the error.
	rec.GraderUsage.Add(usage)
	p.excuseSilence(rec, redactor)
	if err := ctx.Err(); err != nil {
		return err
	}
	// The script cannot run in a shared world during a chat, which holds that world until it is closed.
	if judge.Trial(p.scenario, rec, redactor) && (!p.chat || p.scenario.World.Reserve == nil || p.kept) {
		rec.Script = p.scriptRecord(ctx).Play()
		judge.Trial(p.scenario, rec, redactor)
	}
	return ctx.Err()
}

// clean returns a redacted copy of a record, with the scenario's source added.
func (p *Plan) clean(rec *record.Trial, redactor *redact.Redactor) *record.Trial {
	clean := redactor.Trial(rec)
	clean.Source = p.source()
	if redactor != p.redactor {
		clean.Source = redactor.Value(p.scenario.Source).(value.Object)
	}
	if !p.AllFiles {
		omit.Files(p.scenario, clean)
	}
	return clean
}

// A span is a turn, or the whole trial, with what is expected of it.
type span struct {
	// turn is 0 for the whole trial. last is the turn with which the span ends.
	turn, last int
	expect     []scenario.Expectation
	// reference points to the span's field in the record.
	reference **world.Diff
}

// finishedSpans returns the spans of a record that no stop cut short, in the order in which they ended.
func finishedSpans(s *scenario.Scenario, rec *record.Trial) (spans []span) {
	last := len(s.Turns)
	for i := range rec.Turns {
		n := rec.Turns[i].Number
		if n > 0 && n <= len(s.Turns) && (rec.Stop == nil || n < rec.Stop.Turn) {
			spans = append(spans, span{n, n, s.Turns[n-1].Expect, &rec.Turns[i].Reference})
		}
		last = max(last, n)
	}
	if rec.Stop == nil {
		spans = append(spans, span{0, last, s.Expect, &rec.Reference})
	}
	return spans
}

// expected returns a turn's expectations. A chat may go past the scenario's turns.
func (p *Plan) expected(turn int) []scenario.Expectation {
	if turn < 1 || turn > len(p.scenario.Turns) {
		return nil
	}
	return p.scenario.Turns[turn-1].Expect
}
