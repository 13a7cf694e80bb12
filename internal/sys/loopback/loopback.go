// Package loopback says whether a host is this machine, and finds free ports on it.
package loopback

import "net"

// Is reports whether host, given without port or brackets, is on loopback. No name
// is looked up, since it could stand for any address. Case counts, because net/http
// sends a request for LOCALHOST to the proxy.
func Is(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
