//go:build unix && !linux

package child

import "os/exec"

func spawn(cmd *exec.Cmd) error { return cmd.Start() }
