// Package machine says what a world needs from the machine that runs it.
package machine

// Needs are what a world declares for given settings, before anything is started. A
// worker decides by them whether it takes a trial. The zero value is a world in memory.
type Needs struct {
	// Commands says that the settings choose a program to run.
	Commands bool
	// Files says that they choose a folder or a database to read or write. Files that
	// are stored with the scenario do not count.
	Files bool
	// Network says that they choose an address to connect to.
	Network bool
	// Desktop says that the world needs a display and a driver for it.
	Desktop bool
}

// Everything is what a world is taken to need if it declares nothing.
var Everything = Needs{Commands: true, Files: true, Network: true, Desktop: true}
