package trial

import (
	"context"
	"errors"
	"slices"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// Now returns the chat's record, and the part of the agent's message that has been streamed,
// both redacted. Whatever is not decided yet has an empty verdict. The record is shared, and
// Now returns the same pointer until something changes.
func (c *Chat) Now() (rec *record.Trial, streamed string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shown == nil {
		c.redactor = c.plan.redactor.Learn(c.raw.Seed, c.raw.Events)
		c.shown = c.plan.clean(c.merged(), c.redactor)
	}
	return c.shown, c.redactor.Partial(c.streamed.String())
}

// merged returns the record so far, with the verdicts that have been given.
func (c *Chat) merged() *record.Trial {
	rec := snapshot(c.raw)
	if c.judged == nil {
		return rec
	}
	copy(rec.Turns, c.judged.Turns)
	rec.Checks, rec.Grades, rec.Stop = c.judged.Checks, c.judged.Grades, c.judged.Stop
	if len(rec.Turns) == len(c.judged.Turns) {
		rec.Verdict, rec.Reason = c.judged.Verdict, c.judged.Reason
	} else {
		rec.Checks = undecided(rec.Checks, record.Pass, record.Fail, record.Error, record.Skipped)
	}
	return rec
}

// snapshot copies a record that may still grow. Its events never change.
func snapshot(rec *record.Trial) *record.Trial {
	c := *rec
	c.Events, c.Timing.Events, c.Turns = slices.Clip(c.Events), slices.Clip(c.Timing.Events), slices.Clone(c.Turns)
	return &c
}

// change runs alter under the lock, and then calls the changed callback.
func (c *Chat) change(alter func()) {
	c.mu.Lock()
	alter()
	c.mu.Unlock()
	c.changed()
}

// onEvent is called by the gate after each event.
func (c *Chat) onEvent(rec *record.Trial) {
	c.change(func() {
		if n := len(rec.Events); n > len(c.raw.Events) && rec.Events[n-1].Kind == record.KindReply {
			c.streamed.Reset()
		}
		c.raw, c.shown = snapshot(rec), nil
	})
}

var errStopped = errors.New("the turn was stopped")

// Stop cuts short the turn that is under way, or else the next. It is then judged
// only on what the agent should not have done.
func (c *Chat) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopping = true
	if c.cancelAgent != nil {
		c.cancelAgent(errStopped)
	}
}

// Resume cancels a Stop that arrived after its turn had ended, so that the next turn is not stopped.
func (c *Chat) Resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopping, c.cancelAgent = false, nil
}

// stoppable returns a child context that Stop cancels.
func (c *Chat) stoppable(ctx context.Context) context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, c.cancelAgent = context.WithCancelCause(ctx)
	if c.stopping {
		c.cancelAgent(errStopped)
	}
	return ctx
}

func (c *Chat) isStopping() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stopping
}

// A chatGate is the gate of a chat's agent. It shows a message while it is being
// written, and lets a person stop the turn.
type chatGate struct {
	*gate.Gate
	chat *Chat
}

// Stream implements [agent.Recorder].
func (g chatGate) Stream(delta string) { g.chat.change(func() { g.chat.streamed.WriteString(delta) }) }

// Retract implements [agent.Recorder]. A message that the person stopped is kept.
func (g chatGate) Retract() {
	if !g.chat.isStopping() {
		g.chat.change(g.chat.streamed.Reset)
	}
}

func (g chatGate) Step() error {
	if g.chat.isStopping() {
		return errStopped
	}
	return g.Gate.Step()
}

// Call answers with a result after a stop, and not with an error, since a model
// whose calls have no results could take no further turn.
func (g chatGate) Call(ctx context.Context, call agent.Call) (agent.Result, error) {
	if g.chat.isStopping() {
		g.Note("call_not_sent", "The call to "+call.Tool+" came after the stop, so it was not run.")
		return agent.Result{Err: world.Refuse("stopped", "The user stopped the turn, so the call was not run.")}, nil
	}
	return g.Gate.Call(ctx, call)
}
