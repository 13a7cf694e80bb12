package x11

import (
	"context"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/proctor/proctor/internal/worlds/desktop/bus"
)

// lockers are the screen savers that answer GetActive on a session bus.
var lockers = []string{
	"org.freedesktop.ScreenSaver", "org.gnome.ScreenSaver", "org.cinnamon.ScreenSaver", "org.mate.ScreenSaver", "org.xfce.ScreenSaver",
}

// Locked asks the X server's screen saver, the desktop's screen saver and logind, since X11 has no
// single notion of a lock.
func (s *session) Locked(ctx context.Context) (bool, error) {
	if saving, err := s.saving(ctx); saving || err != nil {
		return saving, err
	}
	if active, err := s.lockerActive(ctx); active || err != nil || s.login == nil {
		return active, err
	}
	return s.lockedHint(ctx)
}

func (s *session) lockerActive(ctx context.Context) (active bool, err error) {
	calls := make([]*dbus.Call, len(lockers))
	for i, name := range lockers {
		path := dbus.ObjectPath("/" + strings.ReplaceAll(name, ".", "/"))
		calls[i] = s.user.Object(name, path).GoWithContext(ctx, name+".GetActive", dbus.FlagNoAutoStart, nil)
	}
	for _, call := range calls {
		err := (<-call.Done).Store(&active)
		switch bus.Fault(err) {
		case "NameHasNoOwner", "ServiceUnknown", "UnknownMethod", "UnknownObject", "NotSupported":
			// This one is not running, or serves only to inhibit.
			continue
		}
		if active || err != nil {
			return active, err
		}
	}
	return false, nil
}

func (s *session) lockedHint(ctx context.Context) (locked bool, err error) {
	err = s.login.CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", 0, logind+".Session", "LockedHint").Store(&locked)
	return locked, err
}
