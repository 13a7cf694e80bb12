package desktop

import (
	"github.com/proctor/proctor/internal/worlds/desktop/atspi"
	"github.com/proctor/proctor/internal/worlds/desktop/cua"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/internal/worlds/desktop/macos"
	"github.com/proctor/proctor/internal/worlds/desktop/x11"
)

// A platform is what one operating system offers. This file is the one place
// that names hosts and drivers. Their packages compile on every system.
type platform struct {
	host host.Host
	// private says that a trial gets a desktop of its own unless it asks not to.
	private bool
	// drivers lists the default driver first. The observer always uses that one.
	drivers []driver.Kind
}

// platformOf returns no host for a system that has none.
func platformOf(goos string) platform {
	switch goos {
	case "linux":
		return platform{host: x11.Host{}, private: true, drivers: []driver.Kind{atspi.Kind, cua.Kind}}
	case "darwin":
		return platform{host: macos.Host{}, drivers: []driver.Kind{cua.Kind}}
	}
	return platform{}
}

// driverNames lists the drivers of all systems, so that a file which is right on
// one is not refused on another.
var driverNames = []string{atspi.Kind.Name, cua.Kind.Name}
