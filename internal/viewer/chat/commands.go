package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/world"
)

// submit passes a command to the session's goroutine, unless the chat is busy or has ended.
func (c *Chat) submit(check func(*session) error, do func(context.Context, *trial.Chat)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.session
	switch {
	case c.closed != "":
		return errors.New(c.closed)
	case s.ended != "":
		return errors.New("the chat has ended; reset it to begin again")
	case s.state != api.ChatSettled:
		return errors.New("the chat is busy; wait for it to settle, or stop the turn")
	}
	if check != nil {
		if err := check(s); err != nil {
			return err
		}
	}
	s.state = api.ChatPending
	s.accepted++
	s.commands <- func(ctx context.Context) { do(ctx, s.trial) }
	c.notify()
	return nil
}

// Say sends a message.
func (c *Chat) Say(text string) error {
	return c.submit(nil, func(ctx context.Context, t *trial.Chat) { t.Say(ctx, text) })
}

// Wake delivers the world's pending wake.
func (c *Chat) Wake() error {
	return c.submit(func(s *session) error {
		if !s.canWake {
			return errors.New("this world never wakes an agent")
		} else if !s.wakePending {
			return errors.New("no wake is pending")
		}
		return nil
	}, func(ctx context.Context, t *trial.Chat) { t.Wake(ctx) })
}

// Act performs one of the world's acts, and waits to learn whether the world refuses it.
func (c *Chat) Act(cue world.Cue) error {
	var done <-chan struct{}
	refusal := make(chan error, 1)
	err := c.submit(func(s *session) error {
		done = s.done
		return nil
	}, func(ctx context.Context, t *trial.Chat) { refusal <- t.Act(ctx, cue) })
	if err != nil {
		return err
	}
	select {
	case err = <-refusal:
	case <-done:
	}
	return err
}

// Answer performs the act that answers one of the world's questions.
func (c *Chat) Answer(a api.Answer) error {
	c.mu.Lock()
	questions := c.session.questions
	c.mu.Unlock()
	i := slices.IndexFunc(questions, func(q world.Question) bool { return q.ID == a.Question })
	if i < 0 {
		return fmt.Errorf("no question %q waits for an answer", a.Question)
	}
	return c.Act(questions[i].Act(world.Answer{Rejected: a.Rejected, Reason: a.Reason, Ticked: a.Ticked, Texts: a.Texts}))
}

// Retry takes up the turn that ended in a provider's error.
func (c *Chat) Retry() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.session
	if !s.canRetry || c.closed != "" {
		return errors.New("there is no turn to try again")
	}
	s.state, s.ended, s.canRetry = api.ChatPending, "", false
	s.commands <- s.trial.Retry
	c.notify()
	return nil
}

// Stop stops the turn that is under way, if one is.
func (c *Chat) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.session; s.state == api.ChatPending && c.closed == "" {
		s.stopping = true
		s.trial.Stop()
		c.notify()
	}
}
