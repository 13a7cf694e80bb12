//go:build unix && !linux

package child

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// watchdog is a shell script that reads a process group's id, and ends that group once its
// input closes. The kernel closes that input however Proctor dies.
const watchdog = `read -r group || exit
read -r _
kill -s TERM -- "-$group" || exit
for _ in 1 2 3 4 5 6 7 8 9 10; do
	sleep 0.3
	kill -s 0 -- "-$group" || exit
done
kill -s KILL -- "-$group"`

// A group is a child's process group and its watchdog.
type group struct {
	pid      int
	cmd      *exec.Cmd
	watchdog *exec.Cmd
	lifeline io.WriteCloser
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	g := &group{cmd: cmd, watchdog: exec.Command("/bin/sh", "-c", watchdog, "proctor-watchdog")}
	g.watchdog.Env, g.watchdog.Dir = []string{"PATH=/usr/bin:/bin"}, "/"
	// A process group of its own keeps the terminal's Ctrl-C from reaching the watchdog.
	g.watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var err error
	if g.lifeline, err = g.watchdog.StdinPipe(); err != nil {
		return nil, err
	}
	if err := g.watchdog.Start(); err != nil {
		// The error is not wrapped, so that a caller does not mistake it for its own program being missing.
		return nil, fmt.Errorf("its watchdog failed: %s", err.Error())
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		g.dismiss()
		return nil, err
	}
	g.pid = cmd.Process.Pid
	fmt.Fprintln(g.lifeline, g.pid)
	return g, nil
}

func (g *group) wait() error { return waitFor(g.cmd) }

// terminate cannot reach daemons, since nothing on this system keeps track of them.
func (g *group) terminate(bool) { terminateGroup(g.pid) }

func (g *group) kill() {
	_ = syscall.Kill(-g.pid, syscall.SIGKILL)
	g.dismiss()
}

func (g *group) close() {}

func (g *group) dismiss() {
	_ = g.watchdog.Process.Kill()
	_ = g.watchdog.Wait()
}
