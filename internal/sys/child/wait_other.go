//go:build !linux

package child

import (
	"os/exec"
	"syscall"
)

func waitFor(cmd *exec.Cmd) error {
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return err
	}
	return exitError(cmd.ProcessState.Sys().(syscall.WaitStatus))
}
