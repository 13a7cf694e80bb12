// Package cua drives apps through cua-driver, an outside program that serves
// AT-SPI and macOS accessibility over MCP.
//
// cua-driver can fall back on synthetic input by itself, and has no switch
// against that. So it is asked only for actions that an element offers through
// accessibility, and the route that it reports is passed on for the world to judge.
package cua

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/worlds/desktop/atspi"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Kind is the driver that a scenario calls `cua`.
var Kind = driver.Kind{Name: "cua", Needs: needs, Open: open}

type cua struct {
	path string
	desk host.Session
	// server is nil after an action has timed out, until the next call starts a new one.
	server *server
	// bus is our own AT-SPI client on Linux. It is used only to check that a process is on the bus.
	bus driver.Driver
	// read holds the field labels of each window that has been read.
	read map[windowKey]names
}

type windowKey struct {
	pid int
	id  int64
}

func keyOf(w driver.Window) windowKey { return windowKey{w.PID, w.ID} }

func open(ctx context.Context, desk host.Session, getenv func(string) string) (driver.Driver, error) {
	needed := needs(getenv)
	if err := host.Unmet(needed); err != nil {
		return nil, err
	}
	c := &cua{path: needed[0].Found, desk: desk, read: map[windowKey]names{}}
	var granted permissions
	err := c.call(ctx, "check_permissions", value.NewObject("prompt", false), &granted)
	if err == nil {
		err = granted.check()
	}
	if err == nil && granted.ATSPI != nil {
		c.bus, err = atspi.Kind.Open(ctx, desk, getenv)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *cua) call(ctx context.Context, tool string, args value.Object, reply any) (err error) {
	if c.server == nil {
		if c.server, err = start(ctx, c.path, c.desk); err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", driver.ErrBroken, err))
		}
	}
	return c.server.call(ctx, tool, args, reply)
}

// permissions has Accessibility on macOS, and the others on Linux.
type permissions struct{ Accessibility, ATSPI, X11 *bool }

func (p permissions) check() error {
	lacks := func(granted *bool) bool { return granted != nil && !*granted }
	switch {
	case lacks(p.Accessibility):
		return &world.Unavailable{Missing: "The Accessibility permission", Advice: "grant it to your terminal in System Settings > Privacy & Security > Accessibility"}
	case lacks(p.X11):
		return fmt.Errorf("%s cannot reach the X display", program)
	case lacks(p.ATSPI):
		return fmt.Errorf("%s finds no accessibility bus: nothing answers for org.a11y.Bus on the session bus", program)
	}
	return nil
}

func (c *cua) halt() {
	if c.server != nil {
		c.server.close()
		c.server = nil
	}
}

func (c *cua) Close() error {
	c.halt()
	if c.bus != nil {
		return c.bus.Close()
	}
	return nil
}

// Windows leaves out a new window until it can be read, since one is on the screen
// before its app has joined the accessibility bus.
func (c *cua) Windows(ctx context.Context, pid int) ([]driver.Window, error) {
	shown, err := c.onScreen(ctx, pid)
	var windows []driver.Window
	for _, w := range shown {
		switch err := c.admit(ctx, w); {
		case err == nil:
			windows = append(windows, w)
		case errors.Is(err, driver.ErrBroken) || ctx.Err() != nil:
			return nil, err
		}
	}
	return windows, err
}

func (c *cua) admit(ctx context.Context, w driver.Window) error {
	if c.read[keyOf(w)] != nil {
		return nil
	}
	// For a process that is not on the bus, cua-driver gives the tree of
	// another's window with the same title, and does not say so.
	if c.bus != nil {
		if known, err := c.bus.Windows(ctx, w.PID); len(known) == 0 {
			return cmp.Or(err, driver.ErrMissing)
		}
	}
	_, err := c.Snapshot(ctx, w)
	return err
}

func (c *cua) onScreen(ctx context.Context, pid int) ([]driver.Window, error) {
	var reply struct {
		Windows []struct {
			ID     int64  `json:"window_id"`
			App    string `json:"app_name"`
			PID    int
			Title  string
			Layer  int
			Bounds struct{ X, Y, Width, Height float64 }
		}
	}
	if err := c.call(ctx, "list_windows", value.NewObject("pid", pid, "on_screen_only", true), &reply); err != nil {
		return nil, err
	}
	var windows []driver.Window
	for _, w := range reply.Windows {
		// The other layers of macOS hold menus, panels and the like.
		if b := w.Bounds; w.PID == pid && w.Layer == 0 {
			windows = append(windows, driver.Window{PID: pid, ID: w.ID, App: w.App, Title: w.Title, Frame: frame(b.X, b.Y, b.Width, b.Height)})
		}
	}
	return windows, nil
}

func frame(x, y, width, height float64) driver.Frame {
	whole := func(n float64) int { return int(math.Round(n)) }
	return driver.Frame{X: whole(x), Y: whole(y), Width: whole(width), Height: whole(height)}
}

func target(w driver.Window) value.Object { return value.NewObject("pid", w.PID, "window_id", w.ID) }

// walkLimit is higher than the world's own limit, since on macOS the menu bar uses up some of it.
// No depth limit is sent, because cua-driver would not report a tree that it cut that way.
const walkLimit = 4 * driver.MaxElements

func (c *cua) Snapshot(ctx context.Context, w driver.Window) (*driver.Snapshot, error) {
	budget := 2 * time.Minute
	if deadline, ok := ctx.Deadline(); ok {
		budget = max(min(time.Until(deadline)*3/4, budget), 100*time.Millisecond)
	}
	var t tree
	args := target(w).With("include_screenshot", false, "tree_format", "both", "max_elements", walkLimit, "timeout_ms", budget.Milliseconds())
	err := c.call(ctx, "get_window_state", args, &t)
	// cua-driver makes up a degraded tree from the window's title, so it is refused. The exception
	// is a tree marked degraded only because none of its rows can be acted on.
	reason, _, _ := strings.Cut(t.Reason, ":")
	onlyLabels := strings.HasSuffix(reason, "_tree_empty") && len(t.snapshot(names{}).Elements) > 0
	if err == nil && t.Degraded && !onlyLabels {
		err = &refusal{"get_window_state", reason}
	}
	if err != nil {
		if c.gone(ctx, w, err) {
			return nil, driver.ErrMissing
		}
		return nil, err
	}
	if c.read[keyOf(w)] == nil {
		c.read[keyOf(w)] = names{}
	}
	return t.snapshot(c.read[keyOf(w)]), nil
}

// gone reports whether a refusal came because the window has closed, which its
// code does not tell.
func (c *cua) gone(ctx context.Context, w driver.Window, err error) bool {
	if _, refused := errors.AsType[*refusal](err); !refused {
		return false
	}
	windows, err := c.onScreen(ctx, w.PID)
	return err == nil && !slices.ContainsFunc(windows, func(other driver.Window) bool { return other.ID == w.ID })
}
