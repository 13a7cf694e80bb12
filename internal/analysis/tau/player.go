package tau

import (
	"context"
	"fmt"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A player is both the agent and the customer of one recording, for one trial.
type player struct {
	*recording
	gate agent.Gate
	// sent counts the customer's messages.
	sent int

	calls, compared int
	differences     []string
}

func (p *player) play(ctx context.Context, plan *trial.Plan, grader trial.Grader) (*record.Trial, error) {
	plan.Cast = trial.Cast{User: p, Grader: grader}
	return plan.Run(ctx, p)
}

func (p *player) Start(_ context.Context, _ agent.Brief, gate agent.Gate) (agent.Session, error) {
	p.gate = gate
	return p, nil
}

func (p *player) Close() error { return nil }

// Next implements [trial.User].
func (p *player) Next(context.Context, string, scenario.Simulated, []record.Event, *record.Usage) (string, error) {
	if p.sent == len(p.exchanges) {
		return "", nil
	}
	p.sent++
	return p.exchanges[p.sent-1].message, nil
}

func (p *player) Turn(ctx context.Context, _ agent.Message) error {
	for _, s := range p.exchanges[p.sent-1].steps {
		switch {
		case s.unheard:
			p.gate.Note("aside", s.text)
		case s.call == nil:
			p.gate.Say(s.text)
		default:
			result, err := p.gate.Call(ctx, agent.Call(*s.call))
			if err != nil {
				return err
			}
			p.compare(s, result)
		}
	}
	if p.stop == nil || p.sent < len(p.exchanges) {
		return nil
	}
	return p.gate.(*gate.Gate).Stop(p.stop.Verdict, p.stop.Code, p.stop.Message)
}

// compare has no part in the verdict.
func (p *player) compare(s step, result agent.Result) {
	p.calls++
	if s.result == nil {
		return
	}
	p.compared++
	if !agrees(result, *s.result) {
		p.gate.Note("result_differs", "The recording has this result: "+*s.result)
		p.differences = append(p.differences, fmt.Sprintf("call %d, %s", p.calls, phrase.Cut(s.call.Tool, 64)))
	}
}

func agrees(result agent.Result, recorded string) bool {
	if err := result.Err; err != nil {
		// The gate has words of its own for a call that Python could not make.
		return err.Message == recorded || failed(recorded) && (err.Code == gate.CodeInvalid || err.Code == gate.CodeAbsent)
	}
	if text, ok := result.Output.(string); ok {
		return text == recorded
	}
	parsed, err := value.Parse([]byte(recorded))
	return err == nil && value.Equal(parsed, result.Output)
}

func failed(result string) bool {
	return strings.HasPrefix(result, "Error") || strings.HasPrefix(result, "Unknown action")
}
