// Proctor tests agents that act.
package main

import (
	"os"
	"runtime"

	"github.com/proctor/proctor/internal/cli"
)

func main() {
	// A run keeps only a few megabytes, so Go would collect its garbage every few
	// trials. This counts as kept, but is never touched and so takes no memory.
	// A higher GOGC would do the same, and also swell a heap that is large.
	ballast := make([]byte, 18<<20)
	status := cli.Main()
	runtime.KeepAlive(ballast)
	os.Exit(status)
}
