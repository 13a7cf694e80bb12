package child

import (
	"fmt"
	"syscall"
)

// An ExitError says that a child did not exit with the status 0.
type ExitError struct{ status syscall.WaitStatus }

// Exited reports whether the child exited by itself, and not by a signal.
func (e *ExitError) Exited() bool { return e.status.Exited() }

// ExitCode returns the child's exit status, or -1 if a signal ended it.
func (e *ExitError) ExitCode() int { return e.status.ExitStatus() }

func (e *ExitError) Error() string {
	if e.status.Signaled() {
		return "signal: " + e.status.Signal().String()
	}
	return fmt.Sprintf("exit status %d", e.ExitCode())
}

func exitError(status syscall.WaitStatus) error {
	if status.Exited() && status.ExitStatus() == 0 {
		return nil
	}
	return &ExitError{status}
}
