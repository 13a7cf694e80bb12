package proxy

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/proctor/proctor/agent"
)

// A Session serves the requests of one trial, turn by turn.
type Session struct {
	model    Model
	gate     agent.Gate
	recorder agent.Recorder
	// watcher is the model again, if the session only watches.
	watcher Watcher

	// mu guards the fields below. It is not held while waiting for the model or the program.
	mu sync.Mutex
	// turn is nil between turns. number is the number of the latest turn.
	turn   *turn
	number int
	// replies is a counter that gives each reply written by the proxy a unique id.
	replies int
	history history
	steps   stepLog
	blame   blame
}

// A turn is the time in which the program may ask its model.
type turn struct {
	// outer is the agent's context. ctx ends with it, or when halt is called.
	outer, ctx context.Context
	halt       context.CancelCauseFunc
	// asked says that a request for a reply has come.
	asked bool
	// serving counts the requests under way, and quiet is closed whenever there are none.
	serving int
	quiet   chan struct{}
}

// Attach has the proxy serve a trial.
func (p *Proxy) Attach(model Model, gate agent.Gate, recorder agent.Recorder) *Session {
	s := &Session{model: model, gate: gate, recorder: recorder, history: newHistory()}
	p.session.Store(s)
	return s
}

// Begin opens a turn. The context that it returns ends early if the trial cannot go on.
func (s *Session) Begin(ctx context.Context, number int) context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &turn{outer: ctx}
	t.ctx, t.halt = context.WithCancelCause(ctx)
	s.turn, s.number = t, number
	s.blame.begin(ctx)
	return t.ctx
}

// nextRequestWait is how long End waits for a further request from a program that replied while a request was under way.
const nextRequestWait = 500 * time.Millisecond

var errTurnEnded = errors.New("the turn has ended")

// End closes the turn, once the program has replied or failed. It reports whether the program asked for a reply. The
// error, such as a limit or a provider's fault, takes precedence over the program's own outcome.
func (s *Session) End() (asked bool, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.turn
	for t.serving > 0 {
		s.await(t.quiet, nil)
		if len(s.history.open) > 0 && t.ctx.Err() == nil {
			s.await(t.ctx.Done(), time.After(nextRequestWait))
		}
	}
	s.turn = nil
	defer t.halt(errTurnEnded)
	s.blame.clock.Rest()
	if err := s.history.closeAll(); err != nil {
		return t.asked, err
	}
	if cause := context.Cause(t.ctx); cause != nil && t.outer.Err() == nil {
		return t.asked, cause
	}
	return t.asked, s.blame.provider(t.outer)
}

func (s *Session) await(done <-chan struct{}, timeout <-chan time.Time) {
	s.mu.Unlock()
	defer s.mu.Lock()
	select {
	case <-done:
	case <-timeout:
	}
}

// serve answers one request. unreadable is the error from reading or parsing its body, if any.
func (s *Session) serve(w http.ResponseWriter, ask *Ask, unreadable error) {
	t := s.enter(ask)
	if t == nil {
		refuse(w, ask, http.StatusBadRequest, "No turn of the trial is under way.")
		return
	}
	defer s.leave(t)
	ctx, cancel := context.WithCancel(t.ctx)
	defer cancel()
	defer context.AfterFunc(ask.HTTP.Context(), cancel)()
	// A program that has stopped reading must not hold the turn up.
	defer context.AfterFunc(t.ctx, func() { _ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(time.Second)) })()

	x := &exchange{Session: s, turn: t, ask: ask, out: outlet{w: w, ask: ask}}
	var err error
	switch {
	case s.watcher != nil && (ask.Other || unreadable != nil):
		ask.Other = true
		err = x.passThrough(ctx)
	case s.watcher != nil:
		err = x.watch(ctx)
	case unreadable != nil && ask.HTTP.Context().Err() == nil:
		err = fmt.Errorf("the program's request to %s cannot be read: %w", ask.HTTP.URL.Path, unreadable)
	case unreadable != nil:
	case ask.Other:
		err = x.passThrough(ctx)
	default:
		err = x.answer(ctx)
	}
	if err != nil {
		t.halt(err)
		x.out.fail(http.StatusBadRequest, "The trial is over.")
	}
}

// enter returns the turn to which a request belongs, or nil if it came outside any.
func (s *Session) enter(ask *Ask) *turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.turn
	if t == nil && s.watcher != nil {
		return idle()
	}
	if t == nil {
		if s.number > 0 && (len(ask.Tools) > 0 || ask.Thread) {
			s.recorder.Invalidate(s.number, "The program asked its model for further calls after it had replied, so the turn does not show all that it does. Have it reply when its work is done.")
		}
		return nil
	}
	if t.serving++; t.serving == 1 {
		t.quiet = make(chan struct{})
	}
	t.asked = t.asked || !ask.Other
	return t
}

func (s *Session) leave(t *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.serving--; t.serving == 0 {
		close(t.quiet)
	}
}

// locked calls f with the session's lock held.
func (s *Session) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}
