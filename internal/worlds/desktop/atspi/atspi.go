// Package atspi drives Linux apps through AT-SPI2, over D-Bus. It has no way to
// make input: it speaks to no X server, and calls none of the registry's methods
// for keys or the mouse.
package atspi

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/proctor/proctor/internal/worlds/desktop/bus"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
)

// Kind is the driver "atspi".
var Kind = driver.Kind{Name: "atspi", Open: open}

const (
	prefix   = "org.a11y.atspi."
	rootPath = "/org/a11y/atspi/accessible/root"
)

// A ref names an object. A restarted app has the same paths, but never the same
// name on the bus.
type ref struct {
	Bus  string
	Path dbus.ObjectPath
}

func (r ref) windowID() int64 {
	h := fnv.New64a()
	h.Write([]byte(r.Bus + string(r.Path)))
	// Keep 52 bits, so that a JSON reader which uses doubles gets the exact id.
	return int64(h.Sum64()>>12) + 1
}

type client struct {
	bus  *dbus.Conn
	apps map[string]*app
	// windows are those that have been listed, by id.
	windows map[int64]ref
	// targets are the elements of each window's newest snapshot, by token.
	targets map[int64]map[string]*node
}

func open(ctx context.Context, s host.Session, _ func(string) string) (driver.Driver, error) {
	var address string
	for _, entry := range s.Env() {
		if v, ok := strings.CutPrefix(entry, "AT_SPI_BUS_ADDRESS="); ok {
			address = v
		}
	}
	conn, err := bus.Join(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("joining the accessibility bus: %w", err)
	}
	return &client{bus: conn, apps: map[string]*app{}, windows: map[int64]ref{}, targets: map[int64]map[string]*node{}}, nil
}

func (c *client) Close() error {
	for _, a := range c.apps {
		if a.direct != nil {
			a.direct.Close()
		}
	}
	return c.bus.Close()
}

// find returns the app of a process, or nil. It asks only the bus and the
// registry, so other apps are not touched and cannot hold it up.
func (c *client) find(ctx context.Context, pid int) (*app, error) {
	var roots []ref
	if err := c.bus.Object(prefix+"Registry", rootPath).CallWithContext(ctx, prefix+"Accessible.GetChildren", 0).Store(&roots); err != nil {
		if ctx.Err() == nil {
			err = fmt.Errorf("%w: the registry does not answer: %w", driver.ErrBroken, err)
		}
		return nil, err
	}
	for _, root := range roots {
		var owner uint32
		err := c.bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, root.Bus).Store(&owner)
		switch {
		case err != nil && !gone(err):
			return nil, err
		case err != nil || int(owner) != pid:
			continue
		case c.apps[root.Bus] == nil:
			a, err := connectToApp(ctx, c.bus, root, pid)
			if err != nil {
				return nil, err
			}
			c.apps[root.Bus] = a
		}
		return c.apps[root.Bus], nil
	}
	return nil, nil
}

func (c *client) Windows(ctx context.Context, pid int) ([]driver.Window, error) {
	a, err := c.find(ctx, pid)
	var tops []ref
	if a != nil {
		err = a.call(ctx, a.root, "Accessible.GetChildren").Store(&tops)
	}
	if err != nil && !gone(err) {
		return nil, err
	}
	var windows []driver.Window
	for _, top := range tops {
		n := &node{ref: top}
		if err = a.identify(ctx, n); err == nil {
			err = a.measure(ctx, n)
		}
		switch {
		case gone(err):
		case err != nil:
			return nil, err
		case a.shows(n) && n.role != roleToolTip:
			c.windows[top.windowID()] = top
			windows = append(windows, driver.Window{PID: pid, ID: top.windowID(), App: a.name, Title: n.name, Frame: n.frame})
		}
	}
	return windows, nil
}

// resolve finds a window, which another driver may have listed.
func (c *client) resolve(ctx context.Context, w driver.Window) (*app, ref, error) {
	if _, known := c.windows[w.ID]; !known {
		if _, err := c.Windows(ctx, w.PID); err != nil {
			return nil, ref{}, err
		}
	}
	top := c.windows[w.ID]
	if a := c.apps[top.Bus]; a != nil && a.pid == w.PID {
		return a, top, nil
	}
	return nil, ref{}, driver.ErrMissing
}

func (c *client) Snapshot(ctx context.Context, w driver.Window) (*driver.Snapshot, error) {
	a, top, err := c.resolve(ctx, w)
	if err != nil {
		return nil, err
	}
	delete(c.targets, w.ID)
	root, cut, err := a.walk(ctx, top, a.shows)
	switch {
	case err == nil && root != nil:
	case !c.bus.Connected():
		return nil, fmt.Errorf("%w: the accessibility bus has closed", driver.ErrBroken)
	case err == nil || gone(err):
		return nil, driver.ErrMissing
	default:
		return nil, err
	}
	snapshot, targets := flatten(root)
	snapshot.Truncated = snapshot.Truncated || cut
	c.targets[w.ID] = targets
	return snapshot, nil
}

func (c *client) Click(ctx context.Context, w driver.Window, e driver.Element) (driver.Route, error) {
	return c.act(ctx, w, e, func(a *app, n *node) *dbus.Call {
		switch {
		case n.click != nil:
			return a.call(ctx, n.ref, "Action.DoAction", *n.click)
		case n.selectable():
			return a.call(ctx, n.parent.ref, "Selection.SelectChild", n.index)
		}
		return nil
	})
}

func (c *client) SetValue(ctx context.Context, w driver.Window, e driver.Element, text string) (driver.Route, error) {
	return c.act(ctx, w, e, func(a *app, n *node) *dbus.Call {
		if !n.editable() {
			return nil
		}
		return a.call(ctx, n.ref, "EditableText.SetTextContents", text)
	})
}

// act sends one action. Apps often answer `true` without doing anything, so only `false` can be
// trusted.
func (c *client) act(ctx context.Context, w driver.Window, e driver.Element, send func(*app, *node) *dbus.Call) (driver.Route, error) {
	a, _, err := c.resolve(ctx, w)
	if err != nil {
		return "", err
	}
	n := c.targets[w.ID][e.Token]
	switch {
	case n == nil && e.Token == "":
		return "", driver.ErrUnsupported
	case n == nil:
		return "", driver.ErrStale
	case !n.is(stateSensitive):
		return "", driver.ErrRefused
	}
	// Check that the app is still there. If the connection closed after sending, we could not tell
	// whether the action happened.
	if alive, err := bus.Has(ctx, c.bus, a.root.Bus); err == nil && !alive {
		return "", driver.ErrMissing
	}
	call := send(a, n)
	if call == nil {
		return "", driver.ErrUnsupported
	}
	var accepted bool
	err = call.Store(&accepted)
	switch {
	case bus.Fault(err) == "ServiceUnknown":
		err = driver.ErrMissing
	case bus.Fault(err) == "UnknownObject":
		err = driver.ErrStale
	case bus.Fault(err) == "UnknownMethod":
		err = driver.ErrUnsupported
	case err == nil && !accepted:
		err = driver.ErrRefused
	}
	return driver.Accessibility, err
}

// gone reports whether an error means that an object or its app no longer exists.
func gone(err error) bool {
	return errors.Is(err, errLeft) || slices.Contains([]string{"ServiceUnknown", "NameHasNoOwner", "UnknownObject", "NoReply"}, bus.Fault(err))
}
