package trial

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/record"
)

func (t *trial) turn(ctx context.Context, number int) error {
	if !t.begin(number) {
		return nil
	}
	t.playTurn(ctx, number, &t.scenario.Turns[number-1], "")
	return t.gate.End(ctx)
}

// begin starts one of the scenario's turns, unless its `if` leaves it out.
func (t *trial) begin(number int) bool {
	turn := &t.scenario.Turns[number-1]
	happens, err := t.happens(turn)
	if !happens && err == nil {
		t.gate.Note("turn_left_out", fmt.Sprintf("Turn %d did not happen: %s is false.", number, turn.If.Source))
		return false
	}
	t.gate.Begin(number)
	if err != nil {
		_ = t.gate.Stop(record.Error, "scenario_broke", fmt.Sprintf("%s: the turn's `if` raised an error: %v", turn.Pos, err))
	}
	return true
}

// playTurn plays a turn that has begun. If a person typed a message, it replaces the
// turn's own message, or goes before the text of its wake.
func (t *trial) playTurn(ctx context.Context, number int, turn *scenario.Turn, typed string) {
	if _, stopped := t.gate.SoFar(); stopped {
		return
	}
	if typed != "" {
		t.gate.User(typed)
	}
	text, err := t.prepareTurn(ctx, turn, typed)
	switch {
	case err != nil || text == "":
	case turn.Simulated != nil && t.user != nil:
		t.simulate(ctx, number, text)
	default:
		if turn.User != nil && typed == "" {
			t.gate.User(text)
		}
		t.runAgent(ctx, agent.Message{Turn: number, Text: text}, turn.During)
	}
}

// happens evaluates a turn's `if`. A condition that indexes an empty list, as one on
// the last reply does before any reply, is false. Any other error is the scenario's.
func (t *trial) happens(turn *scenario.Turn) (bool, error) {
	if turn.If == nil {
		return true, nil
	}
	happens, err := turn.If.True(t.gate.Scope())
	if errors.Is(err, expr.ErrEmptyList) {
		return false, nil
	}
	return happens, err
}

// prepareTurn does all of a turn that comes before the agent, and returns its message.
func (t *trial) prepareTurn(ctx context.Context, turn *scenario.Turn, typed string) (text string, err error) {
	ctx, cancel := context.WithTimeout(ctx, stageTime)
	defer cancel()
	if err := t.acts(ctx, turn.Before); err != nil {
		return "", err
	}
	if turn.User == nil {
		if text, err = t.gate.Wake(ctx); err != nil {
			return "", err
		}
		if typed != "" {
			text = strings.TrimSpace(typed + "\n\n" + text)
		}
		return text, t.gate.Expose(ctx)
	}
	if typed != "" {
		return typed, t.gate.Expose(ctx)
	}
	filled, err := expr.Fill(turn.User, t.gate.Scope)
	if err == nil && filled == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		return "", t.gate.Stop(record.Error, "scenario_broke", fmt.Sprintf("%s: the turn's message cannot be written: %v", turn.Pos, err))
	}
	return expr.Text(filled), t.gate.Expose(ctx)
}

// runAgent passes a message to the agent, and stops the trial with the right verdict if the agent
// returns an error or runs out of time. If the gate has already stopped the trial, that stop is kept.
func (t *trial) runAgent(ctx context.Context, message agent.Message, during []scenario.Trigger) {
	ctx, stop := t.budget.Spend(ctx)
	defer stop()
	t.gate.Open(ctx, during)
	// Stopping a chat cancels only the agent's context, so a call in progress can finish.
	agentCtx := ctx
	if t.chat != nil {
		agentCtx = t.chat.stoppable(ctx)
	}
	err := bounded.Do(agentCtx, func() error { return t.session.Turn(agentCtx, message) })

	crash, crashed := errors.AsType[*agent.Crash](err)
	own, stopped := errors.AsType[*record.Stop](err)
	switch {
	case err != nil && errors.Is(context.Cause(agentCtx), errStopped):
		t.chat.cut = true
		_, streamed := t.chat.Now()
		t.gate.Say(streamed)
		t.gate.Note("stopped", "The turn was stopped before the agent had settled.")
	case ctx.Err() != nil && (err == nil || errors.Is(err, ctx.Err())):
		_ = t.gate.OutOfTime()
	case stopped && (own.Verdict == record.Fail || own.Verdict == record.Error):
		_ = t.gate.Stop(own.Verdict, own.Code, own.Message)
	case crashed:
		_ = t.gate.Stop(record.Fail, "agent_crashed", "The agent crashed: "+crash.Reason)
	case err != nil:
		_ = t.gate.Stop(record.Error, "agent_broke", "The agent could not go on: "+err.Error())
		if t.chat != nil {
			t.chat.unanswered = &message
		}
	}
}
