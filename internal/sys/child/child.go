// Package child is the one way in which Proctor starts another program. A child
// gets only the environment that it is given, and neither it nor what it starts
// outlives Proctor, even if Proctor is killed.
//
// On Linux that holds for every descendant, by way of package supervisor. On other
// Unix systems it holds for all that stays in the child's process group. On Windows
// it holds for all that the child starts once it has joined its job object, a
// moment after its own start.
package child

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"
)

// grace is how long a child has between the request to end and being killed.
const grace = 3 * time.Second

// A Spec says what to start.
type Spec struct {
	// Command is the program, looked up in Proctor's own PATH, and its arguments.
	Command []string
	// Env is the whole environment: nothing is inherited.
	Env []string
	Dir string
	// Pipes gives the [Process] a Stdin and a Stdout. Otherwise the input is
	// empty, and both outputs go to its tail.
	Pipes bool
	// Log, if set, gets a copy of everything that goes to [Process.Tail].
	Log io.Writer
	// Name is the child's name in error messages. The default is the name of its program.
	Name string
	// Files become descriptors 3 and up, except on Windows. They stay the
	// caller's to close.
	Files []*os.File
	// Folder, if set, lets the daemons that the child starts run until that folder
	// is removed. Otherwise they end with the child.
	Folder *Folder
	// Linger lets the rest of the child's group run on after the child has exited,
	// until [Process.Stop].
	Linger bool
}

// A Process is a running child. When it exits, the rest of its group is ended,
// unless that may linger.
type Process struct {
	// Stdin and Stdout are set by [Spec.Pipes]. What the child wrote can be
	// read after its exit, until Stop closes both.
	Stdin, Stdout *os.File

	name         string
	group        *group
	tail         tail
	stop         func()
	exited, done chan struct{}
	result       error
}

// Start starts a child, which the caller must [Process.Stop]. If there is no
// such program, the error wraps [exec.ErrNotFound] or [os.ErrNotExist].
func Start(spec Spec) (_ *Process, err error) {
	if len(spec.Command) == 0 {
		return nil, errors.New("the command is empty")
	}
	cmd := exec.Command(spec.Command[0], spec.Command[1:]...)
	// A nil Env would mean Proctor's own.
	cmd.Env, cmd.Dir, cmd.ExtraFiles = append([]string{}, spec.Env...), spec.Dir, spec.Files
	stopping := make(chan struct{})
	p := &Process{name: cmp.Or(spec.Name, filepath.Base(spec.Command[0])), exited: make(chan struct{}), done: make(chan struct{}), stop: sync.OnceFunc(func() { close(stopping) })}

	output, outputEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer outputEnd.Close()
	defer func() {
		if err != nil {
			output.Close()
			p.closePipes()
		}
	}()
	cmd.Stdout, cmd.Stderr = outputEnd, outputEnd
	if spec.Pipes {
		var in, out *os.File
		if in, p.Stdin, err = os.Pipe(); err != nil {
			return nil, err
		}
		defer in.Close()
		if p.Stdout, out, err = os.Pipe(); err != nil {
			return nil, err
		}
		defer out.Close()
		cmd.Stdin, cmd.Stdout = in, out
	}
	if p.group, err = startGroup(cmd); err != nil {
		return nil, fmt.Errorf("starting %s: %w", p.name, err)
	}
	if spec.Folder != nil {
		spec.Folder.adopt(p.group)
	}
	go p.supervise(output, cmp.Or(spec.Log, io.Discard), stopping, spec.Folder == nil, spec.Linger)
	return p, nil
}

// Output runs a child to its end with no input, and returns what it wrote to its standard
// output. If the child fails, the error is its [Process.ExitReport].
func Output(ctx context.Context, spec Spec) (string, error) {
	spec.Pipes = true
	p, err := Start(spec)
	if err != nil {
		return "", err
	}
	defer p.Stop()
	defer context.AfterFunc(ctx, p.Stop)()
	p.Stdin.Close()
	text, err := io.ReadAll(p.Stdout)
	if p.Wait() != nil {
		err = errors.New(p.ExitReport())
	}
	return string(text), cmp.Or(ctx.Err(), err)
}

// supervise ends the group as soon as its leader has exited, because the group's id could be reused later.
func (p *Process) supervise(output *os.File, log io.Writer, stopping <-chan struct{}, endDaemons, linger bool) {
	defer close(p.done)
	exited, drained := p.exited, make(chan struct{})
	go func() {
		defer close(exited)
		p.result = p.group.wait()
	}()
	go func() {
		defer close(drained)
		_, _ = io.Copy(io.MultiWriter(&p.tail, log), output)
	}()
	select {
	case <-exited:
	case <-stopping:
	}
	// A group keeps its id for as long as it has members.
	for linger && p.group.hasMembers() && !await(stopping, time.After(50*time.Millisecond)) {
		continue
	}
	p.group.terminate(endDaemons)
	// The output ends when the last of the group has exited.
	patience := time.After(grace)
	_ = await(exited, patience) && await(drained, patience)
	p.group.kill()
	<-exited
	if endDaemons {
		p.group.close()
	}
	await(drained, time.After(grace/10))
	output.Close()
	await(drained, time.After(grace))
}

func await(event <-chan struct{}, limit <-chan time.Time) bool {
	select {
	case <-event:
		return true
	case <-limit:
		return false
	}
}

// PID returns the child's process id, which on Unix is its group's id too.
func (p *Process) PID() int { return p.group.pid }

// Done is closed when the child and its group have ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for Done, and returns an [*ExitError] unless the child exited with the status 0.
func (p *Process) Wait() error {
	<-p.done
	return p.result
}

// WaitForChild is Wait, except that it does not wait for the rest of the group.
func (p *Process) WaitForChild() error {
	<-p.exited
	return p.result
}

// Tail returns the last few kilobytes of the child's output. With [Spec.Pipes], that is only its standard error.
func (p *Process) Tail() string { return p.tail.String() }

// RawTail is like Tail, but keeps a first line that was cut. It may therefore begin with the rest of a secret.
func (p *Process) RawTail() string { return p.tail.all() }

// ExitReport waits for Done, and says how the child ended and what it wrote last.
func (p *Process) ExitReport() string {
	text := p.name + " ended (exit status 0)"
	if err := p.Wait(); err != nil {
		text = fmt.Sprintf("%s ended (%v)", p.name, err)
	}
	if tail := p.Tail(); tail != "" {
		text += ": " + tail
	}
	return text
}

// Stop asks the group to end, kills it after three seconds, and returns when it
// is gone. It may be called at any time, and more than once.
func (p *Process) Stop() {
	p.stop()
	<-p.done
	p.closePipes()
}

func (p *Process) closePipes() {
	// Closing a nil file is harmless.
	p.Stdin.Close()
	p.Stdout.Close()
}
