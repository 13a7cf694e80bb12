package desktop

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
)

const (
	// probeTime is the timeout of one probe.
	probeTime = 20 * time.Second
	// lockPace is the pause between two checks for a locked screen. No lock is briefer than that.
	lockPace = 100 * time.Millisecond
)

// A monitor aborts the trial if the screen locks or the app takes the focus. It polls continuously,
// since the app may lose the focus again before the next call.
type monitor struct {
	session host.Session
	// ctx ends with the reason for the abort, or when the monitor is stopped.
	ctx        context.Context
	abort      context.CancelCauseFunc
	watchers   sync.WaitGroup
	watchFocus bool
	// app is the process that must not have the focus, or 0.
	app atomic.Int64
}

func startMonitor(s host.Session) *monitor {
	m := &monitor{session: s}
	m.ctx, m.abort = context.WithCancelCause(context.Background())
	m.watchers.Go(func() { m.watch(m.checkFocus, s.Pace()) })
	m.watchers.Go(func() { m.watch(m.checkLock, max(s.Pace(), lockPace)) })
	return m
}

// guard sets the process that must not take the focus.
func (m *monitor) guard(pid int) {
	if m.watchFocus {
		m.app.Store(int64(pid))
	}
}

// check runs both probes once, and returns the reason if the trial is aborted.
func (m *monitor) check() error {
	_ = m.look(m.checkLock)
	return m.look(m.checkFocus)
}

// watch repeats a probe until the monitor ends.
func (m *monitor) watch(probe func(context.Context) error, pace time.Duration) {
	for m.look(probe) == nil {
		_ = bounded.Sleep(m.ctx, pace)
	}
}

func (m *monitor) look(probe func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(m.ctx, probeTime)
	defer cancel()
	if ctx.Err() == nil {
		if err := probe(ctx); err != nil {
			m.abort(err)
		}
	}
	return m.err()
}

// checkLock and checkFocus do not wrap errors, so that a probe's timeout is not mistaken for the caller's.

func (m *monitor) checkLock(ctx context.Context) error {
	switch locked, err := m.session.Locked(ctx); {
	case err != nil:
		return fmt.Errorf("screen_locked: the screen counts as locked, since its state cannot be read: %s", err.Error())
	case locked:
		return errors.New("screen_locked: the screen was locked during the trial")
	}
	return nil
}

func (m *monitor) checkFocus(ctx context.Context) error {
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
	m.watchers.Wait()
}
