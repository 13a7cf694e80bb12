package trial

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/record"
)

// A Chat is a trial in which a person types the user's messages. Its Nth turn has the acts and
// expectations of the scenario's Nth turn, and it may continue past the scenario's last turn.
//
// Now and Stop may be called at any time, and the other methods one at a time. Open comes
// first, and its context must last until Close.
type Chat struct {
	// plan has the chat's own copy of the scenario, without the expectations that cannot be judged.
	plan, original *Plan
	trial          *trial
	changed        func()

	// number is the number of the latest turn, and begun is true until that turn ends.
	number int
	begun  bool
	// performed names the person's acts in this turn, and cut says that they
	// stopped it.
	performed []string
	cut       bool
	// unanswered is the message of a turn that the agent could not finish.
	unanswered *agent.Message
	// stopped has the turns that the person stopped, with the verdicts that they had at that time.
	stopped []record.Turn

	mu sync.Mutex
	// raw is a copy of the record so far, and judged is the latest copy that has verdicts.
	raw, judged *record.Trial
	// shown caches what Now returns: raw and judged merged, and redacted by redactor.
	shown    *record.Trial
	redactor *redact.Redactor
	streamed strings.Builder
	// stopping says that Stop was called in this turn. cancelAgent cancels the agent's context.
	stopping    bool
	cancelAgent context.CancelCauseFunc
}

// Chat prepares a chat, which calls changed whenever Now has something new.
func (p *Plan) Chat(changed func()) *Chat {
	own := *p.scenario
	own.Turns = slices.Clone(own.Turns)
	if p.Cast.Grader == nil {
		own = *own.WithoutRubrics()
	}
	plan := &Plan{Cast: p.Cast, scenario: &own, redactor: p.redactor, source: p.source, original: p, chat: true}
	c := &Chat{plan: plan, original: p, trial: plan.newTrial(nil), changed: changed}
	c.trial.chat, c.raw = c, snapshot(c.trial.record)
	return c
}

// Open plays turn 0.
func (c *Chat) Open(ctx context.Context, a agent.Agent) {
	if s := c.plan.scenario; s.World.Reserve != nil && scenario.Uses(s.Expectations(), "same_state_as") {
		// The script must be played first if the world is shared, since the chat holds it from here on.
		c.plan.scriptRecord(ctx)
		c.plan.keepReference()
	}
	if t := c.trial; t.open(ctx) == nil {
		_ = t.playTurnZero(ctx, a) // the error is already in the record
	}
	c.judgeSoFar(ctx)
}

// Close ends the agent and the world. Now still gives the record.
func (c *Chat) Close(ctx context.Context) { c.trial.close(ctx) }

// Upcoming returns the number of the scenario's turns that are still to come, and
// the redacted message of the next, if it has one.
func (c *Chat) Upcoming() (turns int, message string) {
	all, next := c.plan.scenario.Turns, c.nextIndex()
	if next >= len(all) || c.trial.gate == nil {
		return 0, ""
	}
	if filled, err := expr.Fill(all[next].User, c.trial.gate.Scope); err == nil && filled != nil {
		events, _ := c.trial.gate.SoFar()
		message = expr.Text(c.plan.redactor.Learn(c.trial.record.Seed, events).Value(filled))
	}
	return len(all) - next, message
}

// nextIndex returns the index of the scenario's turn that the next message belongs to.
func (c *Chat) nextIndex() int {
	if c.begun {
		return c.number - 1
	}
	all, next := c.plan.scenario.Turns, c.number
	for ; c.trial.gate != nil && next < len(all); next++ {
		if happens, err := c.trial.happens(&all[next]); happens || err != nil {
			break
		}
	}
	return next
}

// CanRetry reports whether the last turn ended because something under the agent broke, such as
// its provider.
func (c *Chat) CanRetry() bool {
	rec, _ := c.Now()
	return c.unanswered != nil && rec.Stop != nil && rec.Stop.Code == "agent_broke" && rec.Stop.Turn == c.number
}

// Retry tries the last turn again, in the world as that turn left it. A model goes on where the
// error ended it. A program cannot, so it is given the turn's message again. CanRetry must hold.
func (c *Chat) Retry(ctx context.Context) {
	message := *c.unanswered
	c.unanswered = nil
	_, continues := c.trial.session.(gatedSession).Session.(interface{ ContinuesTurns() })
	t := c.trial
	c.change(func() {
		open := snapshot(c.judged)
		open.Turns, open.Stop = open.Turns[:len(open.Turns)-1], nil
		open.Grades = slices.DeleteFunc(slices.Clone(open.Grades), func(g record.Grade) bool { return g.Turn == c.number })
		c.judged, c.shown = open, nil
	})
	// The provider may have failed by using up the agent's time.
	t.budget = bounded.NewBudget(t.scenario.Limits.Time)
	t.gate.Reopen()
	if continues {
		message.Text = ""
	} else {
		t.gate.Note("message_sent_again", "The agent cannot go on in the middle of a turn, so it was given the turn's message again.")
	}
	t.runAgent(ctx, message, nil)
	c.end(ctx)
}

// Say plays a turn with a message, which must not be empty.
func (c *Chat) Say(ctx context.Context, text string) {
	turn := c.begin()
	c.trial.playTurn(ctx, c.number, turn, text)
	c.end(ctx)
}

// Wake plays a turn that delivers the world's pending wake.
func (c *Chat) Wake(ctx context.Context) {
	turn := c.begin()
	turn.User = nil
	c.trial.playTurn(ctx, c.number, turn, "")
	c.end(ctx)
}

// Play plays a turn as the scenario has it. One must be upcoming.
func (c *Chat) Play(ctx context.Context) {
	turn := c.begin()
	c.trial.playTurn(ctx, c.number, turn, "")
	c.end(ctx)
}

// begin starts the next turn, unless an act has started it. It returns the turn without the acts already performed.
func (c *Chat) begin() *scenario.Turn {
	t, turns := c.trial, c.plan.scenario.Turns
	for !c.begun {
		c.number++
		if c.number <= len(turns) {
			c.begun = t.begin(c.number)
			continue
		}
		// The scenario's limits cover only its own turns, so each extra turn gets fresh ones.
		c.begun, t.budget = true, bounded.NewBudget(t.scenario.Limits.Time)
		t.gate.Renew()
		t.gate.Begin(c.number)
	}
	turn := scenario.Turn{User: ""}
	if c.number <= len(turns) {
		turn = turns[c.number-1]
	}
	turn.Before = c.notPerformed(turn.Before)
	return &turn
}

func (c *Chat) end(ctx context.Context) {
	_ = c.trial.gate.End(ctx) // the error is already in the record
	c.begun, c.performed = false, nil
	c.judgeSoFar(ctx)
	c.cut = false
}
