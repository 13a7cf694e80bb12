package x11

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/screensaver"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// ask waits for the server's reply for as long as ctx allows.
func ask[T any](ctx context.Context, reply func() (*T, error)) (*T, error) {
	var result *T
	err := wait(ctx, func() (err error) {
		result, err = reply()
		if result == nil && err == nil {
			err = errors.New("the display did not answer")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func wait(ctx context.Context, check func() error) error {
	done := make(chan error, 1)
	go func() { done <- check() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (d *display) saver(ctx context.Context) (*screensaver.QueryInfoReply, error) {
	return ask(ctx, screensaver.QueryInfo(d.conn, xproto.Drawable(d.root)).Reply)
}

// InputAge counts from the server's start if there has been no input.
func (d *display) InputAge(ctx context.Context) (time.Duration, error) {
	info, err := d.saver(ctx)
	if err != nil {
		return 0, err
	}
	return time.Duration(info.MsSinceUserInput) * time.Millisecond, nil
}

func (d *display) saving(ctx context.Context) (bool, error) {
	info, err := d.saver(ctx)
	return err == nil && info.State == screensaver.StateOn, err
}

// suspendSaver keeps the screen from blanking until the connection closes.
func (d *display) suspendSaver(ctx context.Context) error {
	return wait(ctx, screensaver.SuspendChecked(d.conn, 1).Check)
}

// Frontmost returns the process that has the keyboard focus, which works with any window manager.
func (d *display) Frontmost(ctx context.Context) (int, error) {
	focus, err := ask(ctx, xproto.GetInputFocus(d.conn).Reply)
	if err != nil || focus.Focus <= xproto.InputFocusPointerRoot {
		return 0, err
	}
	return d.owner(ctx, focus.Focus)
}

// Uppermost implements [host.Stacker]. It goes down through the windows at the
// point, since a window manager puts a frame of its own around each.
func (d *display) Uppermost(ctx context.Context, pid, x, y int) (bool, error) {
	for window := d.root; ; {
		at, err := ask(ctx, xproto.TranslateCoordinates(d.conn, d.root, window, int16(x), int16(y)).Reply)
		if err != nil || at.Child == 0 {
			return false, err
		}
		window = at.Child
		if owner, err := d.owner(ctx, window); owner == pid || err != nil {
			return err == nil, err
		}
	}
}

// owner asks the server which process created a window. It does not use _NET_WM_PID, which an app
// can set to anything.
func (d *display) owner(ctx context.Context, window xproto.Window) (int, error) {
	specs := []res.ClientIdSpec{{Client: uint32(window), Mask: res.ClientIdMaskLocalClientPID}}
	reply, err := ask(ctx, res.QueryClientIds(d.conn, 1, specs).Reply)
	if err != nil || len(reply.Ids) == 0 || len(reply.Ids[0].Value) == 0 {
		return 0, err
	}
	return int(reply.Ids[0].Value[0]), nil
}

// park puts the pointer in the far corner. In the middle, where it starts, it
// would raise an app's tooltips.
func (d *display) park(ctx context.Context) error {
	return wait(ctx, xproto.WarpPointerChecked(d.conn, 0, d.root, 0, 0, 0, 0, math.MaxInt16, math.MaxInt16).Check)
}

// nudge moves the pointer a step and back, through XTEST.
func (d *display) nudge(ctx context.Context) error {
	const relative = 1
	for _, step := range []int16{-1, 1} {
		if err := wait(ctx, xtest.FakeInputChecked(d.conn, xproto.MotionNotify, relative, 0, 0, step, 0, 0).Check); err != nil {
			return err
		}
	}
	return nil
}
