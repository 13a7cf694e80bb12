// Package cua drives apps through cua-driver, an outside program that serves
// AT-SPI and macOS accessibility over MCP.
//
// cua-driver can fall back on synthetic input by itself, and has no switch
// against that. So it is asked only for actions that an element offers through
// accessibility, and the route that it reports is passed on for the world to judge.
package cua

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Kind is the driver that a scenario calls `cua`.
var Kind = driver.Kind{Name: "cua", Needs: needs, Open: open}

type cua struct {
	*server
	names names
}

func open(ctx context.Context, desk host.Session, getenv func(string) string) (driver.Driver, error) {
	needed := needs(getenv)
	if err := host.Unmet(needed); err != nil {
		return nil, err
	}
	s, err := start(ctx, needed[0].Found, desk)
	if err != nil {
		return nil, err
	}
	var granted permissions
	if err = s.call(ctx, "check_permissions", value.NewObject("prompt", false), &granted); err == nil {
		err = granted.check()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return &cua{server: s, names: names{}}, nil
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

func (c *cua) Close() error {
	c.close()
	return nil
}

func (c *cua) Windows(ctx context.Context, pid int) ([]driver.Window, error) {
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

// walkLimit is above the world's own, since a walk on macOS spends some of it on
// the menu bar. The depth is left open: a cut there would not be reported.
const walkLimit = 4 * driver.MaxElements

func (c *cua) Snapshot(ctx context.Context, w driver.Window) (*driver.Snapshot, error) {
	budget := 2 * time.Minute
	if deadline, ok := ctx.Deadline(); ok {
		budget = max(min(time.Until(deadline)*3/4, budget), 100*time.Millisecond)
	}
	var t tree
	args := target(w).With("include_screenshot", false, "tree_format", "both", "max_elements", walkLimit, "timeout_ms", budget.Milliseconds())
	err := c.call(ctx, "get_window_state", args, &t)
	// A degraded tree is made up from the window's title, unless it only
	// says that nothing can be acted on.
	if reason, _, _ := strings.Cut(t.Reason, ":"); err == nil && t.Degraded && !strings.HasSuffix(reason, "_tree_empty") {
		err = &refusal{"get_window_state", reason}
	}
	if err != nil {
		if c.gone(ctx, w, err) {
			return nil, driver.ErrMissing
		}
		return nil, err
	}
	return t.snapshot(c.names.of(w)), nil
}

// gone reports whether a refusal came because the window has closed, which its
// code does not tell.
func (c *cua) gone(ctx context.Context, w driver.Window, err error) bool {
	if _, refused := errors.AsType[*refusal](err); !refused {
		return false
	}
	windows, err := c.Windows(ctx, w.PID)
	for _, other := range windows {
		if other.ID == w.ID {
			return false
		}
	}
	return err == nil
}

func (c *cua) Click(ctx context.Context, w driver.Window, e driver.Element) (driver.Route, error) {
	if !e.Clickable {
		return "", driver.ErrUnsupported
	}
	return c.act(ctx, "click", w, value.NewObject("element_token", e.Token, "delivery_mode", "background"))
}

func (c *cua) SetValue(ctx context.Context, w driver.Window, e driver.Element, text string) (driver.Route, error) {
	if !e.Editable {
		return "", driver.ErrUnsupported
	}
	return c.act(ctx, "set_value", w, value.NewObject("element_token", e.Token, "value", text))
}

// undelivered has the codes which say that nothing reached the app.
var undelivered = map[string]error{
	"stale_element_token":       driver.ErrStale,
	"window_id_not_found":       driver.ErrMissing,
	"window_owner_pid_mismatch": driver.ErrMissing,
	"window_target_not_found":   driver.ErrMissing,
	"background_unavailable":    driver.ErrUnsupported,
	"set_value_unavailable":     driver.ErrUnsupported,
}

func (c *cua) act(ctx context.Context, tool string, w driver.Window, args value.Object) (driver.Route, error) {
	var reply struct {
		Route  driver.Route
		Effect string
	}
	err := c.call(ctx, tool, value.Merge(target(w), args), &reply)
	if refused, ok := errors.AsType[*refusal](err); ok && undelivered[refused.code] != nil {
		if c.gone(ctx, w, err) {
			return reply.Route, driver.ErrMissing
		}
		return reply.Route, undelivered[refused.code]
	}
	switch {
	case err != nil:
		return reply.Route, err
	case reply.Effect == "refused":
		return reply.Route, driver.ErrRefused
	case reply.Route == "":
		return "", fmt.Errorf("%w: %s's %s named no route", driver.ErrBroken, program, tool)
	}
	return reply.Route, nil
}
