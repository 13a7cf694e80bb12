//go:build unix

package child

import (
	"os/exec"
	"syscall"
)

// janitor is a shell script that waits for its input to close, which happens however Proctor dies. It then
// gives the folder's programs time to end and removes the folder, including any read-only folders in it.
const janitor = `read -r _; sleep 5; rm -rf "$1" || { find "$1" -type d -exec chmod u+rwx {} \; ; rm -rf "$1"; }`

// startJanitor starts a shell that removes the folder if Proctor is killed before it calls dismiss.
// If no shell can be started, [RemoveAbandoned] removes the folder in a later run.
func startJanitor(folder string) (dismiss func()) {
	cmd := exec.Command("/bin/sh", "-c", janitor, "proctor-janitor", folder)
	// A process group of its own keeps the terminal's Ctrl-C from reaching the shell.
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
