package desktop

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/proctor/proctor/internal/worlds/desktop/host"
)

// probeTime bounds one round of the monitor.
const probeTime = 20 * time.Second

// A monitor aborts the trial if the screen locks or the app takes the focus. It
// looks all the time, since a theft can be over before the next call.
type monitor struct {
	session host.Session
	// ctx ends with the reason for the abort, or when the monitor is stopped.
	ctx        context.Context
	abort      context.CancelCauseFunc
	done       chan struct{}
	watchFocus bool
	// app is the process that must not have the focus, or 0.
	app atomic.Int64
}

func startMonitor(s host.Session) *monitor {
	m := &monitor{session: s, done: make(chan struct{})}
	m.ctx, m.abort = context.WithCancelCause(context.Background())
	go func() {
		defer close(m.done)
		for m.check() == nil {
			_ = pause(m.ctx, s.Pace())
		}
	}()
	return m
}

// guard names the app's process.
func (m *monitor) guard(pid int) {
	if m.watchFocus {
		m.app.Store(int64(pid))
	}
}

// check looks once, and returns the reason if the trial is aborted.
func (m *monitor) check() error {
	if m.ctx.Err() == nil {
		if err := m.look(); err != nil {
			m.abort(err)
		}
	}
	return m.err()
}

func (m *monitor) look() error {
	ctx, cancel := context.WithTimeout(m.ctx, probeTime)
	defer cancel()
	// The probes' errors are not wrapped: a deadline among them is not the caller's.
	switch locked, err := m.session.Locked(ctx); {
	case err != nil:
		return fmt.Errorf("screen_locked: the screen counts as locked, since its state cannot be read: %s", err.Error())
	case locked:
		return errors.New("screen_locked: the screen was locked during the trial")
	}
	switch front, err := m.session.Frontmost(ctx); {
	case err != nil:
		return fmt.Errorf("focus_stolen: the focus counts as taken, since it cannot be read: %s", err.Error())
	case front != 0 && int64(front) == m.app.Load():
		return errors.New("focus_stolen: the app came to the front during the trial")
	}
	return nil
}

func (m *monitor) err() error { return context.Cause(m.ctx) }

func (m *monitor) stop() {
	m.abort(errors.New("the desktop is closed"))
	<-m.done
}
