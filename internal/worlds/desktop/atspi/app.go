package atspi

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/proctor/proctor/internal/worlds/desktop/bus"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
)

// An app is one program on the accessibility bus.
type app struct {
	root ref
	pid  int
	name string
	bus  *dbus.Conn
	// direct is the app's own socket, which saves the trip through the bus.
	// Only apps built on ATK, such as GTK 3's, have one.
	direct *dbus.Conn
	// gtk4 is set for GTK 4 apps, which mark hardly any object as showing, and need an explicit end
	// offset to read a text.
	gtk4 bool
}

// errLeft says that an app has closed its own socket.
var errLeft = errors.New("the app has left")

// connectToApp learns an app's name and toolkit, and opens its own socket if it has one.
func connectToApp(ctx context.Context, conn *dbus.Conn, root ref, pid int) (*app, error) {
	a := &app{root: root, pid: pid, bus: conn}
	if err := a.get(ctx, root, "Accessible", "Name").Store(&a.name); err != nil {
		return nil, err
	}
	var toolkit, version, address string
	if a.get(ctx, root, "Application", "ToolkitName").Store(&toolkit) == nil && a.get(ctx, root, "Application", "Version").Store(&version) == nil {
		a.gtk4 = strings.EqualFold(toolkit, "gtk") && strings.HasPrefix(version, "4.")
	}
	// Asking also has the app start to fill its cache.
	if a.call(ctx, root, "Application.GetApplicationBusAddress").Store(&address) == nil && address != "" {
		a.direct, _ = bus.Peer(ctx, address)
	}
	if a.direct == nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return a, nil
}

func (a *app) call(ctx context.Context, r ref, method string, args ...any) *dbus.Call {
	return a.send(ctx, r, prefix+method, args...)
}

func (a *app) get(ctx context.Context, r ref, iface, property string) *dbus.Call {
	return a.send(ctx, r, "org.freedesktop.DBus.Properties.Get", prefix+iface, property)
}

func (a *app) send(ctx context.Context, r ref, method string, args ...any) *dbus.Call {
	if a.direct == nil || r.Bus != a.root.Bus {
		return a.bus.Object(r.Bus, r.Path).CallWithContext(ctx, method, dbus.FlagNoAutoStart, args...)
	}
	call := a.direct.Object(r.Bus, r.Path).CallWithContext(ctx, method, 0, args...)
	if call.Err != nil && !a.direct.Connected() {
		return &dbus.Call{Err: errLeft}
	}
	return call
}

func (a *app) shows(n *node) bool {
	if a.gtk4 {
		return n.is(stateVisible)
	}
	return n.is(stateShowing)
}

// identify reads a node's states, role, interfaces and name, for a node that is not in the cache.
func (a *app) identify(ctx context.Context, n *node) error {
	n.childCount = unknown
	if err := a.call(ctx, n.ref, "Accessible.GetState").Store(&n.states); err != nil {
		return err
	}
	if err := a.call(ctx, n.ref, "Accessible.GetRole").Store(&n.role); err != nil {
		return err
	}
	if err := a.call(ctx, n.ref, "Accessible.GetInterfaces").Store(&n.interfaces); err != nil {
		return err
	}
	err := a.get(ctx, n.ref, "Accessible", "Name").Store(&n.name)
	if a.gtk4 && className.MatchString(n.name) {
		n.name = ""
	}
	return err
}

// className matches the class name that GTK 4 reports for an object without a name.
var className = regexp.MustCompile(`^(Gtk|Adw)[A-Z]\w*$`)

// detail reads what the cache never has: a node's value, click action, role name and frame.
func (a *app) detail(ctx context.Context, n *node) error {
	if err := a.readValue(ctx, n); err != nil {
		return err
	}
	if err := a.findClick(ctx, n); err != nil || !n.informative() {
		return err
	}
	n.roleName = roleNames[n.role]
	if n.roleName == "" {
		if err := a.call(ctx, n.ref, "Accessible.GetRoleName").Store(&n.roleName); err != nil {
			return err
		}
	}
	return a.measure(ctx, n)
}

func (a *app) readValue(ctx context.Context, n *node) error {
	switch {
	case n.role == rolePassword:
		// Even the bullets would give away its length.
	case n.has("Text"):
		end := int32(-1)
		if a.gtk4 {
			if err := a.get(ctx, n.ref, "Text", "CharacterCount").Store(&end); err != nil {
				return err
			}
		}
		return a.call(ctx, n.ref, "Text.GetText", int32(0), end).Store(&n.text)
	case n.has("Value"):
		var number float64
		err := a.get(ctx, n.ref, "Value", "CurrentValue").Store(&number)
		n.text = strconv.FormatFloat(number, 'g', -1, 64)
		return err
	}
	return nil
}

// clicks lists the names that toolkits give to the click action.
var clicks = []string{"click", "press", "toggle", "activate", "jump", "open"}

func (a *app) findClick(ctx context.Context, n *node) error {
	// Activating a text field presses Enter in it, and the actions of a GTK 4 label are its menu
	// items. Neither is a click.
	if !n.has("Action") || n.has("EditableText") || n.role == roleLabel {
		return nil
	}
	const most = 8
	for i := range int32(most) {
		var name string
		err := a.call(ctx, n.ref, "Action.GetName", i).Store(&name)
		switch {
		case err != nil && (gone(err) || bus.Fault(err) == ""):
			return err
		case name == "":
			return nil
		case slices.Contains(clicks, strings.ToLower(name)):
			n.click = &i
			return nil
		}
	}
	return nil
}

func (a *app) measure(ctx context.Context, n *node) error {
	if !n.has("Component") {
		return nil
	}
	const screen, window = uint32(0), uint32(1)
	origin := screen
	if a.gtk4 {
		// GTK 4 does not know its position on the screen.
		origin = window
	}
	var box struct{ X, Y, Width, Height int32 }
	err := a.call(ctx, n.ref, "Component.GetExtents", origin).Store(&box)
	n.frame = driver.Frame{X: int(box.X), Y: int(box.Y), Width: int(box.Width), Height: int(box.Height)}
	return err
}
