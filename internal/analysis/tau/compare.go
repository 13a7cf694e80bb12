package tau

import (
	"context"
	"fmt"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/analysis/replay"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A comparison counts where the world's tool results differ from those in one recording. It does
// not affect the verdict.
type comparison struct {
	calls, compared int
	differences     []string
}

// play runs one trial of s, in which the recording is both the agent and the customer.
func (c *comparison) play(ctx context.Context, r *recording, s *scenario.Scenario, plan *trial.Plan, grader trial.Grader) (*record.Trial, error) {
	player := replay.NewPlayer(s, r.asTrial())
	player.After = c.see
	plan.Cast = trial.Cast{User: player, Grader: grader}
	return plan.Run(ctx, player)
}

// asTrial returns the recording as the record of a single turn. The event of a call also
// holds the text that tau-bench answered, if that is known.
func (r *recording) asTrial() *record.Trial {
	rec := &record.Trial{Turns: []record.Turn{{Number: 1}}, Stop: r.stop}
	for _, exchange := range r.exchanges {
		rec.Events = append(rec.Events, record.Event{Turn: 1, Kind: record.KindUser, Text: exchange.message})
		for _, s := range exchange.steps {
			e := record.Event{Turn: 1, Kind: record.KindReply, Text: s.text}
			if s.undelivered {
				e.Kind = record.KindNote
			} else if s.call != nil {
				e.Kind, e.Tool, e.Args = record.KindCall, s.call.Tool, s.call.Args
			}
			if s.result != nil {
				e.Result = &record.Result{Output: *s.result}
			}
			rec.Events = append(rec.Events, e)
		}
	}
	return rec
}

func (c *comparison) see(gate agent.Gate, e *record.Event, result *agent.Result) {
	if e.Kind == record.KindNote {
		gate.Note("aside", e.Text)
	}
	if result == nil {
		return
	}
	if c.calls++; e.Result == nil {
		return
	}
	c.compared++
	if recorded := e.Result.Text(); !agrees(*result, recorded) {
		gate.Note("result_differs", "The recording has this result: "+recorded)
		c.differences = append(c.differences, fmt.Sprintf("call %d, %s", c.calls, phrase.Cut(e.Tool, 64)))
	}
}

func agrees(result agent.Result, recorded string) bool {
	if err := result.Err; err != nil {
		// For a call that tau-bench's Python could not make, the gate's error is worded
		// differently.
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
