//go:build linux

// Meter runs a command, and writes to a file what it used: nanoseconds of CPU and
// of wall time, and bytes of memory at its peak.
//
// It is a program of its own because Linux counts a parent's memory into the peak
// of its child, so the parent has to be small.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: meter FILE PROGRAM [ARGUMENT ...]")
	}
	// Pdeathsig is sent when the thread that started the child ends, so that thread must stay alive.
	runtime.LockOSThread()
	cmd := exec.Command(os.Args[2], os.Args[3:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	began := time.Now()
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
	wall, state := time.Since(began), cmd.ProcessState
	line := fmt.Appendf(nil, "%d %d %d\n", state.UserTime()+state.SystemTime(), wall, state.SysUsage().(*syscall.Rusage).Maxrss<<10)
	if err := os.WriteFile(os.Args[1], line, 0o600); err != nil {
		log.Fatal(err)
	}
}
