// Package bus connects to D-Bus with a deadline, which the library's own
// handshake lacks.
package bus

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/godbus/dbus/v5"
)

// Join connects to a message bus.
func Join(ctx context.Context, address string) (*dbus.Conn, error) { return dial(ctx, address, true) }

// Peer connects straight to one program.
func Peer(ctx context.Context, address string) (*dbus.Conn, error) { return dial(ctx, address, false) }

func dial(ctx context.Context, address string, hello bool) (*dbus.Conn, error) {
	// An address may come from an app, and must not lead off the machine.
	address, _, _ = strings.Cut(address, ";")
	if !strings.HasPrefix(address, "unix:") {
		return nil, fmt.Errorf("%q is not the address of a local bus", address)
	}
	conn, err := dbus.Dial(address)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	if err = conn.Auth(nil); err == nil && hello {
		err = conn.Hello()
	}
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// Has reports whether a program on the bus has the name now.
func Has(ctx context.Context, conn *dbus.Conn, name string) (has bool, err error) {
	err = conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.NameHasOwner", 0, name).Store(&has)
	return has, err
}

// Fault returns the last part of the name of an error that came over the bus,
// such as "UnknownObject", and "" for any other.
func Fault(err error) string {
	fault, _ := errors.AsType[dbus.Error](err)
	return fault.Name[strings.LastIndex(fault.Name, ".")+1:]
}
