//go:build unix

package child

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// watchdog reads a group's id, and ends that group once its input closes, which
// the kernel sees to however Proctor dies. A parent-death signal alone would not
// do: only Linux has one, and it reaches neither grandchildren nor a child that
// ignores it.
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
	id       int
	watchdog *exec.Cmd
	lifeline io.WriteCloser
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	g := &group{watchdog: exec.Command("/bin/sh", "-c", watchdog, "proctor-watchdog")}
	g.watchdog.Env, g.watchdog.Dir = []string{"PATH=/usr/bin:/bin"}, "/"
	// In a group of its own, it is spared the terminal's Ctrl-C.
	g.watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var err error
	if g.lifeline, err = g.watchdog.StdinPipe(); err != nil {
		return nil, err
	}
	if err := g.watchdog.Start(); err != nil {
		// Not wrapped: a caller would take it for its own program's absence.
		return nil, fmt.Errorf("its watchdog failed: %s", err.Error())
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := spawn(cmd); err != nil {
		g.dismiss()
		return nil, err
	}
	g.id = cmd.Process.Pid
	fmt.Fprintln(g.lifeline, g.id)
	return g, nil
}

func (g *group) terminate() {
	_ = syscall.Kill(-g.id, syscall.SIGTERM)
	// A stopped process takes no signal until it goes on.
	_ = syscall.Kill(-g.id, syscall.SIGCONT)
}

func (g *group) kill() {
	_ = syscall.Kill(-g.id, syscall.SIGKILL)
	g.dismiss()
}

func (g *group) dismiss() {
	_ = g.watchdog.Process.Kill()
	_ = g.watchdog.Wait()
}

func (g *group) close() {}
