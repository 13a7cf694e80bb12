//go:build unix

package child

import (
	"os/exec"
	"syscall"
)

// janitor waits for its input to close, which the kernel sees to however Proctor dies.
// It then lets the folder's programs end, and removes the folder. Some programs make read-only folders.
const janitor = `read -r _; sleep 5; rm -rf "$1" || { find "$1" -type d -exec chmod u+rwx {} \; ; rm -rf "$1"; }`

// startJanitor starts a shell that removes the folder if Proctor is killed before it calls dismiss.
// If no shell can be started, [RemoveAbandoned] removes the folder in a later run.
func startJanitor(folder string) (dismiss func()) {
	cmd := exec.Command("/bin/sh", "-c", janitor, "proctor-janitor", folder)
	// In a group of its own, it is spared the terminal's Ctrl-C.
	cmd.Env, cmd.Dir, cmd.SysProcAttr = []string{"PATH=/usr/bin:/bin"}, "/", &syscall.SysProcAttr{Setpgid: true}
	// The command keeps the pipe open until Wait.
	if _, err := cmd.StdinPipe(); err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}
