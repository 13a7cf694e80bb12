package gate

import (
	"context"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// TryAct performs an act for a person in a chat. If the world refuses it, TryAct returns the
// refusal and records nothing. Otherwise it calls begin, which may begin a turn, and then records the act.
func (g *Gate) TryAct(ctx context.Context, cue world.Cue, begin func()) (refusal *world.Error, stop error) {
	var e record.Event
	g.mu.Lock()
	before, turns := g.state, len(g.record.Turns)
	stop = g.perform(ctx, cue, &e)
	g.mu.Unlock()
	if stop == nil && e.Result.Err != nil && len(e.Diff) == 0 {
		return e.Result.Err, nil
	}
	begin()
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.record.Turns) > turns {
		g.start = before
	}
	if stop != nil && g.record.Stop != nil {
		g.record.Stop.Turn = g.turn().Number
	}
	g.append(e)
	return nil, stop
}

// Reopen clears the stop of a turn whose last step got no reply, so that the step can be
// retried. The stop's message is kept in a note.
func (g *Gate) Reopen() {
	g.mu.Lock()
	defer g.mu.Unlock()
	message := g.record.Stop.Message
	g.record.Stop, g.turn().Diff = nil, nil
	g.steps--
	g.append(record.Event{Kind: record.KindNote, Code: "tried_again", Text: message})
}
