package x11

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/desktop/bus"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/world"
)

// The service on a session bus that knows where the accessibility bus is.
const (
	finder     = "org.a11y.Bus"
	finderPath = "/org/a11y/bus"
)

const (
	logind     = "org.freedesktop.login1"
	systemBus  = "unix:path=/var/run/dbus/system_bus_socket"
	usePrivate = "run Proctor inside an X11 session, or use a private display"
)

func ownNeeds(o host.Options) []host.Need {
	display := host.Need{Name: "An X11 display (DISPLAY)", Found: o.Getenv("DISPLAY"), Advice: usePrivate}
	if o.Getenv("WAYLAND_DISPLAY") != "" || o.Getenv("XDG_SESSION_TYPE") == "wayland" {
		display.Found, display.Advice = "", "under Wayland the fence cannot see input, so "+usePrivate
	}
	return []host.Need{display, {Name: "A session bus (DBUS_SESSION_BUS_ADDRESS)", Found: o.Getenv("DBUS_SESSION_BUS_ADDRESS"), Advice: usePrivate}}
}

// attach joins the user's own desktop.
func (s *session) attach(ctx context.Context) (err error) {
	getenv := s.options.Getenv
	authority := cmp.Or(getenv("XAUTHORITY"), filepath.Join(getenv("HOME"), ".Xauthority"))
	if s.display, err = connect(ctx, getenv("DISPLAY"), authority); err != nil {
		return err
	}
	if s.user, err = bus.Join(ctx, getenv("DBUS_SESSION_BUS_ADDRESS")); err != nil {
		return fmt.Errorf("joining the session bus: %w", err)
	}
	address := getenv("AT_SPI_BUS_ADDRESS")
	if address == "" && s.user.Object(finder, finderPath).CallWithContext(ctx, finder+".GetAddress", 0).Store(&address) != nil {
		return cmp.Or(ctx.Err(), error(&world.Unavailable{Missing: "The accessibility bus", Advice: Install}))
	}
	s.env = append(s.env, "DISPLAY="+getenv("DISPLAY"), "XAUTHORITY="+authority,
		"AT_SPI_BUS_ADDRESS="+address, "DBUS_SESSION_BUS_ADDRESS="+getenv("DBUS_SESSION_BUS_ADDRESS"))
	if err := s.suspendSaver(ctx); err != nil {
		return err
	}
	return s.joinLogin(ctx)
}

// joinLogin keeps the machine awake, and finds the session whose lock is to be
// watched. Where there is no logind, as in a container, there is neither.
func (s *session) joinLogin(ctx context.Context) (err error) {
	address := cmp.Or(s.options.Getenv("DBUS_SYSTEM_BUS_ADDRESS"), systemBus)
	s.system, err = bus.Join(ctx, address)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED):
		return nil
	case err != nil:
		return fmt.Errorf("joining the system bus, to watch for a lock: %w", err)
	}
	if has, err := bus.Has(ctx, s.system, logind); !has {
		return err
	}
	// "auto" is the caller's session, or else its user's graphical one.
	s.login = s.system.Object(logind, "/org/freedesktop/login1/session/auto")
	if _, err := s.lockedHint(ctx); bus.Fault(err) == "UnknownObject" {
		s.login = nil
	}
	program := find(s.options, inhibit)
	if program == "" {
		return &world.Unavailable{Missing: inhibit, Advice: "on Debian or Ubuntu, run `sudo apt-get install systemd`"}
	}
	// The inhibitor lock is held while cat runs. When cat echoes a line, the lock has been granted.
	p, err := s.keep(child.Spec{
		Command: []string{program, "--what=idle:sleep", "--who=Proctor", "--why=A desktop trial is running", "/bin/cat"},
		Env:     []string{"DBUS_SYSTEM_BUS_ADDRESS=" + address}, Pipes: true,
	})
	if err != nil {
		return err
	}
	fmt.Fprintln(p.Stdin)
	if _, err := firstLine(ctx, p, p.Stdout); err != nil {
		return fmt.Errorf("keeping the machine awake: %w", err)
	}
	return nil
}
