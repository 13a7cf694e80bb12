//go:build unix

package loopback

import (
	"errors"
	"syscall"
)

// refuseRecentlyUsed makes listening fail while the system still remembers a connection
// to the port. Go would listen there, but many other servers cannot.
func refuseRecentlyUsed(_, _ string, socket syscall.RawConn) (err error) {
	controlErr := socket.Control(func(fd uintptr) { err = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 0) })
	return errors.Join(controlErr, err)
}
