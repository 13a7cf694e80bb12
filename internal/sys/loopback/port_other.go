//go:build !unix

package loopback

import "syscall"

// Here Go listens as any other server does, so there is nothing to change.
func refuseRecentlyUsed(string, string, syscall.RawConn) error { return nil }
