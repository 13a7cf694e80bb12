// Package chat keeps the chats of `proctor view`. Each goes on by itself, whether
// or not a page is listening, and a page can ask at any time how it stands.
package chat

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/internal/viewer/view"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// maxOrders bounds the messages and acts of one chat between two resets.
const maxOrders = 200

// A Setup is what a chat begins from.
type Setup struct {
	api.Reset
	// Name is the scenario's in the catalog.
	Name     string
	Scenario *scenario.Scenario
	Agent    agents.Agent
	// Secrets are redacted as well as the scenario's own.
	Secrets []world.Secret
	Grader  trial.Grader
}

// A Chat is safe for concurrent use. Its methods return at once, and an error
// from one says why the chat cannot do that now.
type Chat struct {
	id   string
	pool *Pool

	mu      sync.Mutex
	life    *life
	version int
	// changed is closed at the next change.
	changed chan struct{}
	// used is when it last changed, and expiry runs from then.
	used     time.Time
	expiry   *time.Timer
	watchers int
	closed   string
}

// A life is a chat from one reset to the next. The chat's lock guards it.
type life struct {
	Setup
	trial  *trial.Chat
	cancel context.CancelFunc
	orders chan func(context.Context)
	// over is closed once its world is.
	over chan struct{}

	state          api.ChatState
	taken          int
	stopping, held bool
	replaying      bool
	ended          string
	left           int
	suggestion     string
	canWake        bool
	hints          []api.Hint
	// The views are those of the record that was last asked for.
	record *record.Trial
	view   *api.Trial
	items  []api.Item
}

// Setup returns what the chat last began from.
func (c *Chat) Setup() Setup {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.life.Setup
}

// Reset begins the chat again in a fresh world.
func (c *Chat) Reset(s Setup) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed != "" {
		return errors.New(c.closed)
	}
	ctx, cancel := context.WithCancel(c.pool.ctx)
	l := &life{
		Setup: s, cancel: cancel, orders: make(chan func(context.Context), 1), over: make(chan struct{}),
		state: api.ChatSeeding, left: len(s.Scenario.Turns), replaying: s.Replay || s.Hold,
	}
	played := *s.Scenario
	if s.Hold {
		// The time that a turn is held is not the agent's.
		played.Limits.Time = 24 * time.Hour
	}
	plan := run.Plan(&played, agents.Agent{Secrets: s.Secrets}, s.Agent)
	plan.Cast.Grader = s.Grader
	l.trial = plan.Chat(func() { c.update(l, func() {}) })

	last := c.life
	c.life = l
	c.touch()
	c.pool.lives.Go(func() {
		if last != nil {
			// Two worlds of one chat might both want the desktop.
			last.cancel()
			<-last.over
		}
		c.live(ctx, l)
	})
	return nil
}

// update changes a life, and tells the pages unless a reset has put it behind.
func (c *Chat) update(l *life, alter func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	alter()
	if c.life == l && c.closed == "" {
		c.touch()
	}
}

func (c *Chat) touch() {
	close(c.changed)
	c.changed, c.used = make(chan struct{}), time.Now()
	c.version++
	c.expiry.Reset(c.pool.idle)
}

// live is a life's goroutine, and the only one that drives its trial.
func (c *Chat) live(ctx context.Context, l *life) {
	defer close(l.over)
	defer l.trial.Close(ctx)
	a := l.Agent.For(l.Scenario)
	if l.Agent.Origin.Kind == "scripted" {
		a = &player{Agent: a, chat: c, life: l}
	}
	if ctx.Err() != nil {
		return
	}
	l.trial.Open(ctx, a)
	for replaying := l.Replay || l.Hold; replaying && ctx.Err() == nil; {
		rec, _ := l.trial.Now()
		left, _ := l.trial.Upcoming()
		c.update(l, func() {
			replaying = left > 0 && rec.Stop == nil && !l.stopping
			if replaying {
				l.state, l.left = api.ChatPending, left-1
			}
		})
		if replaying {
			l.trial.Play(ctx)
		}
	}
	for ctx.Err() == nil && c.rest(l) {
		select {
		case order := <-l.orders:
			order(ctx)
		case <-ctx.Done():
		}
	}
}

// rest notes how a life stands between two orders, and reports whether it goes on.
func (c *Chat) rest(l *life) (goesOn bool) {
	rec, _ := l.trial.Now()
	left, suggestion := l.trial.Upcoming()
	canWake := l.trial.CanWake()
	hints := view.Hints(l.Scenario.World.Acts, rec.StateAfter(math.MaxInt))
	c.update(l, func() {
		l.state = api.ChatSettled
		switch stop := rec.Stop; {
		case stop != nil:
			l.ended = stop.Message
			if stop.Verdict != record.Fail {
				l.state = api.ChatFailed
			}
		case l.stopping && l.Agent.Origin.Kind == "program":
			// It might go on with the stopped turn, and that be taken for the next.
			l.ended = "A program cannot take up a chat after a stop, so it was ended."
		case l.taken >= maxOrders:
			l.ended = "This chat has had as many messages and acts as one can have."
		}
		l.trial.Resume()
		l.stopping, l.held, l.replaying = false, false, false
		l.left, l.suggestion, l.canWake, l.hints, goesOn = left, suggestion, canWake, hints, l.ended == ""
	})
	return goesOn
}

// order hands the life its next piece of work.
func (c *Chat) order(check func(*life) error, do func(context.Context, *trial.Chat)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.life
	switch {
	case c.closed != "":
		return errors.New(c.closed)
	case l.ended != "":
		return errors.New("the chat has ended; reset it to begin again")
	case l.state != api.ChatSettled:
		return errors.New("the chat is busy; wait for it to settle, or stop the turn")
	}
	if check != nil {
		if err := check(l); err != nil {
			return err
		}
	}
	l.state = api.ChatPending
	l.taken++
	l.orders <- func(ctx context.Context) { do(ctx, l.trial) }
	c.touch()
	return nil
}

// Say sends a message.
func (c *Chat) Say(text string) error {
	return c.order(nil, func(ctx context.Context, t *trial.Chat) { t.Say(ctx, text) })
}

// Wake delivers the world's pending wake.
func (c *Chat) Wake() error {
	return c.order(func(l *life) error {
		if !l.canWake {
			return errors.New("this world never wakes an agent")
		}
		return nil
	}, func(ctx context.Context, t *trial.Chat) { t.Wake(ctx) })
}

// Act performs one of the world's acts.
func (c *Chat) Act(cue world.Cue) error {
	return c.order(nil, func(ctx context.Context, t *trial.Chat) { t.Act(ctx, cue) })
}

// Stop stops the turn that is under way, if one is.
func (c *Chat) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l := c.life; l.state == api.ChatPending && c.closed == "" {
		l.stopping = true
		l.trial.Stop()
		c.touch()
	}
}

// Now returns the whole of a chat, and a channel that is closed when that is out
// of date. The trial and the items are shared, and are replaced if they change.
func (c *Chat) Now() (api.Update, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.life
	rec, heard := l.trial.Now()
	if rec != l.record {
		t, items := view.Trial(rec)
		t.Scenario, t.Agent = l.Name, l.Agent.Name
		l.record, l.view, l.items = rec, &t, items
	}
	chat := api.Chat{
		ID: c.id, Scenario: l.Name, Agent: l.Agent.Name, Version: c.version, State: l.state, Stopping: l.stopping,
		Streaming: view.Text(heard), Ended: view.Text(l.ended), Closed: c.closed,
		Suggestion: view.Text(l.suggestion), TurnsLeft: l.left, CanWake: l.canWake, Hints: l.hints,
	}
	// A replay's earlier turns must not be taken for the one that it holds.
	if l.state == api.ChatPending && (l.held || !l.replaying && (heard != "" || underWay(rec))) {
		chat.State = api.ChatStreaming
	}
	return api.Update{Chat: chat, Trial: l.view, Items: l.items}, c.changed
}

// underWay reports whether the agent has done something in a turn that is still open.
func underWay(rec *record.Trial) bool {
	n := len(rec.Turns)
	return n > 0 && rec.Turns[n-1].Verdict == "" && slices.ContainsFunc(rec.EventsOf(rec.Turns[n-1].Number), func(e record.Event) bool {
		return e.Kind == record.KindCall || e.Kind == record.KindReply
	})
}
