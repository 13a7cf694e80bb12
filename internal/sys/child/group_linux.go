package child

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/proctor/proctor/internal/sys/child/supervisor"
)

// A group is a child, its process group, and the supervisor that watches over all
// its descendants.
type group struct {
	pid int
	// The supervisor ends every descendant when lifeline is closed. It writes the
	// child's id and its wait status to report.
	lifeline, report *os.File
	// gone is closed when the supervisor has exited.
	gone chan struct{}
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	g := &group{gone: make(chan struct{})}
	lifelineEnd, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	report, reportEnd, err := os.Pipe()
	g.lifeline, g.report = lifeline, report
	outer := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{"proctor-supervisor"}, Dir: cmd.Dir,
		Env:   supervisor.Environment(cmd.Path, cmd.Args, cmd.Environ(), 3+len(cmd.ExtraFiles)),
		Stdin: cmd.Stdin, Stdout: cmd.Stdout, Stderr: cmd.Stderr,
		ExtraFiles: slices.Concat(cmd.ExtraFiles, []*os.File{lifelineEnd, reportEnd}),
		// A process group of its own keeps the terminal's Ctrl-C from reaching the supervisor.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if err == nil {
		err = outer.Start()
	}
	lifelineEnd.Close()
	reportEnd.Close()
	if err != nil {
		lifeline.Close()
		report.Close()
		// The error is not wrapped, so that a caller does not mistake it for its own program being missing.
		return nil, errors.New(err.Error())
	}
	go func() {
		defer close(g.gone)
		_ = outer.Wait()
	}()

	_ = report.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err = fmt.Fscanln(report, &g.pid); err != nil {
		err = fmt.Errorf("its supervisor did not start it: %w", err)
	} else if g.pid <= 0 {
		err = &fs.PathError{Op: "fork/exec", Path: cmd.Path, Err: syscall.Errno(-g.pid)}
	}
	if err != nil {
		g.close()
		return nil, err
	}
	_ = report.SetReadDeadline(time.Time{})
	return g, nil
}

func (g *group) wait() error {
	var status syscall.WaitStatus
	if _, err := fmt.Fscanln(g.report, &status); err != nil {
		// The supervisor itself was killed, which takes the child along.
		status = syscall.WaitStatus(syscall.SIGKILL)
	}
	return exitError(status)
}

// terminate asks the child's process group to end, and with daemons all other descendants too.
func (g *group) terminate(daemons bool) {
	if daemons {
		g.lifeline.Close()
	} else {
		terminateGroup(g.pid)
	}
}

func (g *group) kill() {
	_ = syscall.Kill(-g.pid, syscall.SIGKILL)
	_ = g.report.SetReadDeadline(time.Now().Add(grace))
}

// close ends every descendant that is left. The wait has a limit because a process
// that runs as another user cannot be killed.
func (g *group) close() {
	g.lifeline.Close()
	await(g.gone, time.After(supervisor.GraceSeconds*time.Second+grace))
	g.report.Close()
}
