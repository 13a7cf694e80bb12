package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// A spy keeps a test's errors and cleanups instead of acting on them.
type spy struct {
	testing.TB
	errors  string
	cleanup func()
}

func (s *spy) Errorf(format string, args ...any) { s.errors += fmt.Sprintf(format, args...) }
func (s *spy) Cleanup(f func())                  { s.cleanup = f }

func TestARaceIsReportedThoughTheProcessFailsAsExpected(t *testing.T) {
	if os.Getenv("RACE_AND_FAIL") != "" {
		shared, done := 0, make(chan struct{})
		go func() { shared++; close(done) }()
		shared++
		Receive(t, done)
		os.Exit(3)
	}
	watcher := &spy{TB: t}
	child := exec.CommandContext(Context(t), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = []string{"RACE_AND_FAIL=1", WatchRaces(watcher)}
	if err := child.Run(); child.ProcessState.ExitCode() != 3 {
		t.Errorf("the process ended with %v, want the status 3", err)
	}
	watcher.cleanup()
	if strings.Contains(watcher.errors, "DATA RACE") != raceDetector {
		t.Errorf("the race detector is on: %v, and the errors are %q", raceDetector, watcher.errors)
	}
}
