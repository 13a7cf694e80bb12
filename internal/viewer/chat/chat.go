// Package chat runs the chats of `proctor view`. A chat keeps running whether or not a page is
// listening, and a page can ask for its state at any time.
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

// maxCommands is the most messages and acts that a chat accepts between two resets.
const maxCommands = 200

// A Setup holds everything that is needed to start a chat.
type Setup struct {
	api.Reset
	// Name is the scenario's id in the catalog.
	Name     string
	Revision string
	Scenario *scenario.Scenario
	Agent    agents.Agent
	// Secrets are redacted in addition to the scenario's own secrets.
	Secrets []world.Secret
	Grader  trial.Grader
}

// A Chat is safe for concurrent use. Its methods, except Act, return at once, and an error
// from one says why the chat cannot do that now.
type Chat struct {
	id   string
	pool *Pool

	mu      sync.Mutex
	session *session
	version int
	// changed is closed at the next change.
	changed chan struct{}
	// used is the time of the last change. The expiry timer restarts then.
	used     time.Time
	expiry   *time.Timer
	watchers int
	closed   string
}

// A session is the part of a chat between two resets: one trial in one world. The chat's lock
// guards its fields.
type session struct {
	Setup
	trial    *trial.Chat
	cancel   context.CancelFunc
	commands chan func(context.Context)
	// done is closed when the session's world has been closed.
	done chan struct{}

	state                          api.ChatState
	accepted                       int
	stopping, held                 bool
	replaying                      bool
	ended                          string
	suggestion                     string
	canWake, wakePending, canRetry bool
	questions                      []world.Question
	hints                          []api.Hint
	// view and items are computed from record, and are reused until the record changes.
	record *record.Trial
	view   *api.Trial
	items  []api.Item
}

// Setup returns the setup of the chat's current session.
func (c *Chat) Setup() Setup {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session.Setup
}

// Reset begins the chat again in a fresh world.
func (c *Chat) Reset(setup Setup) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed != "" {
		return errors.New(c.closed)
	}
	ctx, cancel := context.WithCancel(c.pool.ctx)
	s := &session{
		Setup: setup, cancel: cancel, commands: make(chan func(context.Context), 1), done: make(chan struct{}),
		state: api.ChatSeeding, replaying: setup.Replay || setup.Hold,
	}
	played := *setup.Scenario
	if setup.Hold {
		// A held turn waits for the user, so it must not run into the agent's time limit.
		played.Limits.Time = 24 * time.Hour
	}
	plan := run.Plan(&played, agents.Agent{Secrets: setup.Secrets}, setup.Agent)
	plan.Cast.Grader = setup.Grader
	s.trial = plan.Chat(func() { c.update(s, func() {}) })

	last := c.session
	c.session = s
	c.notify()
	c.pool.sessions.Go(func() {
		if last != nil {
			// The previous world must close first, since both might need the desktop.
			last.cancel()
			<-last.done
		}
		c.run(ctx, s)
	})
	return nil
}

// update changes a session under the lock. It notifies the pages, unless a reset has replaced that
// session.
func (c *Chat) update(s *session, change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	if c.session == s && c.closed == "" {
		c.notify()
	}
}

func (c *Chat) notify() {
	close(c.changed)
	c.changed, c.used = make(chan struct{}), time.Now()
	c.version++
	c.expiry.Reset(idle)
}

// run is the goroutine of a session. No other goroutine drives the session's trial.
func (c *Chat) run(ctx context.Context, s *session) {
	defer close(s.done)
	defer s.trial.Close(ctx)
	a := s.Agent.For(s.Scenario)
	if s.Agent.Origin.Kind == "scripted" {
		a = &streamingScript{Agent: a, chat: c, chatSession: s}
	}
	if ctx.Err() != nil {
		return
	}
	s.trial.Open(ctx, a)
	for replaying := s.Replay || s.Hold; replaying && ctx.Err() == nil; {
		rec, _ := s.trial.Now()
		turnsLeft, _ := s.trial.Upcoming()
		c.update(s, func() {
			replaying = turnsLeft > 0 && rec.Stop == nil && !s.stopping
			if replaying {
				s.state = api.ChatPending
			}
		})
		if replaying {
			s.trial.Play(ctx)
		}
	}
	for ctx.Err() == nil && c.settle(s) {
		select {
		case command := <-s.commands:
			command(ctx)
		case <-ctx.Done():
		}
	}
}

// settle updates the session's state between two commands, and reports whether the session can
// accept another command.
func (c *Chat) settle(s *session) (continues bool) {
	rec, _ := s.trial.Now()
	_, suggestion := s.trial.Upcoming()
	canWake, wakePending := s.trial.CanWake()
	canRetry, state := s.trial.CanRetry(), rec.StateAfter(math.MaxInt)
	hints := view.Hints(s.Scenario.World.Acts, state)
	var questions []world.Question
	if list := s.Scenario.World.Questions; list != nil {
		questions = list(state)
	}
	c.update(s, func() {
		s.state = api.ChatSettled
		switch stop := rec.Stop; {
		case stop != nil:
			s.ended = stop.Message
			if stop.Verdict != record.Fail {
				s.state = api.ChatFailed
			}
		case s.stopping && s.Agent.Origin.Kind == "program":
			// The program might continue the stopped turn, and its output would be mistaken for the
			// next turn's.
			s.ended = "A program cannot take up a chat after a stop, so it was ended."
		case s.accepted >= maxCommands:
			s.ended = "This chat has had as many messages and acts as one can have."
		}
		s.trial.Resume()
		s.stopping, s.held, s.replaying = false, false, false
		s.suggestion, s.hints, s.questions = suggestion, hints, questions
		s.canWake, s.wakePending, s.canRetry = canWake, wakePending, canRetry
		continues = s.ended == "" || canRetry
	})
	return continues
}

// Now returns the chat's complete state, and a channel that is closed at the next change. The trial
// and the items are shared between callers, so they must not be modified.
func (c *Chat) Now() (api.Update, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.session
	rec, streamed := s.trial.Now()
	if rec != s.record {
		t, items := view.Trial(rec)
		t.Scenario, t.Agent = s.Name, s.Agent.Name
		s.record, s.view, s.items = rec, &t, items
	}
	chat := api.Chat{
		ID: c.id, Scenario: s.Name, Agent: s.Agent.Name, Version: c.version, State: s.state, Stopping: s.stopping,
		Streaming: view.Text(streamed), Ended: view.Text(s.ended), Closed: c.closed,
		Suggestion: view.Text(s.suggestion), CanWake: s.canWake, Hints: s.hints,
		Revision: s.Revision, WakePending: s.wakePending, CanRetry: s.canRetry, Questions: view.Questions(s.questions),
	}
	// During a replay only the held turn is reported as streaming, so that the page does not
	// mistake an earlier turn for it.
	if s.state == api.ChatPending && (s.held || !s.replaying && (streamed != "" || underWay(rec))) {
		chat.State = api.ChatStreaming
	}
	return api.Update{Chat: chat, Trial: s.view, Items: s.items}, c.changed
}

// underWay reports whether the agent has done something in a turn that is still open.
func underWay(rec *record.Trial) bool {
	n := len(rec.Turns)
	return n > 0 && rec.Turns[n-1].Verdict == "" && slices.ContainsFunc(rec.EventsOf(rec.Turns[n-1].Number), func(e record.Event) bool {
		return e.Kind == record.KindCall || e.Kind == record.KindReply
	})
}
