package desktop

import (
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
)

// A platform is what one operating system offers. This file is the one place
// that names hosts and drivers. Their packages compile on every system.
type platform struct {
	host host.Host
	// private says that a trial gets a desktop of its own unless it asks not to.
	private bool
	// drivers has the default first, which is the observer's too.
	drivers []driver.Kind
}

// platformOf returns no host for a system that has none.
func platformOf(goos string) platform {
	switch goos {
	case "linux":
		return platform{private: true}
	case "darwin":
		return platform{}
	}
	return platform{}
}
