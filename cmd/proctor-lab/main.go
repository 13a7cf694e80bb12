// Command proctor-lab is the desktop world's fixture app. Proctor starts it, and
// package lab says what it shows and answers. It is a program of its own because
// loading GTK ties a binary to glibc.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/proctor/proctor/internal/worlds/desktop/lab"
	"github.com/proctor/proctor/world"
)

// A toolkit must run on the process's first thread.
func init() { runtime.LockOSThread() }

// Each system has a file with its own `func run() error`.
func main() {
	err := run()
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, err)
	if _, missing := errors.AsType[*world.Unavailable](err); missing {
		os.Exit(lab.ExitUnavailable)
	}
	os.Exit(1)
}
