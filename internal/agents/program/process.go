package program

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
)

// maxAnswer bounds a line of a program's output, and an endpoint's response.
const maxAnswer = 32 << 20

// makeScratch makes the trial's folder, with an empty home, tmp and work in it.
func (s *session) makeScratch() (err error) {
	if s.scratch, err = child.NewFolder("agent"); err != nil {
		return err
	}
	s.tmp, err = s.scratch.MakeTemp()
	for _, name := range []string{"home", "work"} {
		err = errors.Join(err, os.Mkdir(s.path(name), 0o700))
	}
	return err
}

func (s *session) path(names ...string) string {
	return filepath.Join(s.scratch.Path, filepath.Join(names...))
}

// A process is a child whose standard output is read line by line.
type process struct {
	*child.Process
	name   string
	stdout trackedReader
	// ended is closed when it has exited and all its lines have been handled.
	ended    chan struct{}
	overlong bool
}

// start starts the program with more arguments and variables.
func (s *session) start(args []string, env map[string]string, dir string, handle func(line string)) (*process, error) {
	spec, start := child.Spec{Command: slices.Concat(s.command, args), Dir: dir, Pipes: true, Folder: s.scratch}, s.startOutside
	if s.workspace != nil {
		start = s.startInside
	}
	started, err := start(spec, env)
	if err != nil {
		return nil, err
	}
	p := &process{Process: started, name: filepath.Base(s.command[0]), ended: make(chan struct{})}
	p.stdout.pipe = p.Stdout
	s.output.follow(func() string {
		if lines := p.Tail(); lines != "" {
			return lines
		}
		return s.output.endOfLine(p.RawTail())
	})
	go p.read(handle)
	return p, nil
}

// startOutside gives the program a clean environment. The variables that the user lists
// override that, and env overrides both.
func (s *session) startOutside(spec child.Spec, env map[string]string) (*child.Process, error) {
	all := child.CleanEnv(s.path("home"), s.tmp)
	maps.Copy(all, s.env)
	maps.Copy(all, env)
	spec.Env = child.EnvList(all)
	return child.Start(spec)
}

func (p *process) read(handle func(line string)) {
	defer close(p.ended)
	go func() {
		// A daemon that has left the group may hold the pipe open for ever.
		<-p.Done()
		_ = p.Stdout.SetReadDeadline(time.Now().Add(10 * time.Second))
	}()
	lines := bufio.NewScanner(&p.stdout)
	lines.Buffer(nil, maxAnswer)
	for lines.Scan() {
		handle(lines.Text())
	}
	p.overlong = errors.Is(lines.Err(), bufio.ErrTooLong)
	if p.overlong {
		p.Stop()
	}
	<-p.Done()
}

// send writes to the process's input in the background, since a program may never read. Write errors are ignored: such
// a program is judged by what it does next. The channel is closed when the write ends.
func (p *process) send(text string, last bool) <-chan struct{} {
	written := make(chan struct{})
	go func() {
		defer close(written)
		_, _ = io.WriteString(p.Stdin, text)
		if last {
			p.Stdin.Close()
		}
	}()
	return written
}

// ending waits for the process to exit, and describes how it ended.
func (p *process) ending() string {
	status := "exit status 0"
	if err := p.Wait(); p.overlong {
		return fmt.Sprintf("%s wrote a line of more than %d MiB", p.name, maxAnswer>>20)
	} else if err != nil {
		status = err.Error()
	}
	return fmt.Sprintf("%s ended (%s)", p.name, status)
}

func (p *process) stop() {
	p.Stop()
	<-p.ended
}
