//go:build unix

package child_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/test/testenv"
)

func shell(t *testing.T, script string, spec child.Spec) *child.Process {
	t.Helper()
	spec.Command = []string{"/bin/sh", "-c", script}
	p, err := child.Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Stop)
	return p
}

func line(t *testing.T, r io.Reader) string {
	t.Helper()
	text := testenv.Line(t, r)
	if text == "" {
		t.Fatal("the output ended with no line")
	}
	return text
}

// witness returns a pipe for a family of processes to hold, and a function that
// waits until none of them does. Unlike a pid, that is not fooled by a zombie.
func witness(t *testing.T) (held *os.File, awaitEnd func()) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	return w, func() {
		t.Helper()
		w.Close()
		defer r.Close()
		_ = r.SetReadDeadline(time.Now().Add(30 * time.Second))
		if _, err := io.ReadAll(r); err != nil {
			t.Errorf("a process is still alive: %v", err)
		}
	}
}

// stubborn is a child and a grandchild that both ignore SIGTERM.
const stubborn = `trap '' TERM; /bin/sleep 60 & echo ready; wait`

func TestNothingIsInherited(t *testing.T) {
	t.Setenv("PROCTOR_CANARY", "leaked")
	for want, env := range map[string][]string{"[][]": nil, "[][given]": {"OWN=given"}} {
		p := shell(t, `echo "[$PROCTOR_CANARY][$OWN]"`, child.Spec{Env: env})
		if err := testenv.Await(t, p.Wait); err != nil || p.Tail() != want {
			t.Errorf("the child saw %s (%v), want %s", p.Tail(), err, want)
		}
	}
}

func TestOutputOutlivesTheChild(t *testing.T) {
	p := shell(t, `read -r word; echo "got $word"; echo trouble >&2; exit 7`, child.Spec{Pipes: true})
	fmt.Fprintln(p.Stdin, "hello")
	if got, want := p.ExitReport(), "sh ended (exit status 7): trouble"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := line(t, p.Stdout); got != "got hello" {
		t.Errorf("read %q", got)
	}
}

func TestTheTailHoldsWholeLastLines(t *testing.T) {
	p := shell(t, `i=0; while [ $i -lt 3000 ]; do echo "line number $i"; i=$((i+1)); done`, child.Spec{})
	_ = testenv.Await(t, p.Wait)
	if tail := p.Tail(); len(tail) > 8<<10 || !strings.HasPrefix(tail, "line number 2") || !strings.HasSuffix(tail, "line number 2999") {
		t.Errorf("the tail has %d bytes and starts %.30q", len(tail), tail)
	}
}

func TestAMissingProgramIsToldApart(t *testing.T) {
	for name, want := range map[string]error{"proctor-no-such-program": exec.ErrNotFound, t.TempDir() + "/absent": os.ErrNotExist} {
		if _, err := child.Start(child.Spec{Command: []string{name}, Pipes: true}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}

func TestStopAsksFirst(t *testing.T) {
	p := shell(t, `trap 'echo tidied >&2; exit' TERM; echo ready; read -r _`, child.Spec{Pipes: true})
	line(t, p.Stdout)
	p.Stop()
	if p.Tail() != "tidied" {
		t.Errorf("the child had no time to tidy up: %s", p.ExitReport())
	}
}

func TestStopKillsAStubbornFamily(t *testing.T) {
	testenv.SkipIfShort(t, "it waits out a grace period")
	t.Parallel()
	held, awaitEnd := witness(t)
	p := shell(t, stubborn, child.Spec{Pipes: true, Files: []*os.File{held}})
	line(t, p.Stdout)
	p.Stop()
	awaitEnd()
}

func TestAChildThatExitsTakesItsFamilyAlong(t *testing.T) {
	held, awaitEnd := witness(t)
	if err := testenv.Await(t, shell(t, `/bin/sleep 60 &`, child.Spec{Files: []*os.File{held}}).Wait); err != nil {
		t.Error(err)
	}
	awaitEnd()
}

func TestAChildOutlivesTheThreadThatAskedForIt(t *testing.T) {
	// Several, since one of them may be on the first thread, which never ends.
	for range 4 {
		started := make(chan *child.Process)
		go func() {
			runtime.LockOSThread()
			p, _ := child.Start(child.Spec{Command: []string{"/bin/sh", "-c", "/bin/sleep 0.1"}})
			started <- p
		}()
		if err := testenv.Await(t, testenv.Receive(t, started).Wait); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAStubbornFamilyDiesWithAKilledParent(t *testing.T) {
	testenv.SkipIfShort(t, "it waits out a grace period")
	if os.Getenv("BE_THE_PARENT") != "" {
		p := shell(t, stubborn, child.Spec{Pipes: true, Files: []*os.File{os.NewFile(3, "witness")}})
		fmt.Println(line(t, p.Stdout))
		_ = p.Wait()
		return
	}
	t.Parallel()
	held, awaitEnd := witness(t)
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env, parent.ExtraFiles = []string{"BE_THE_PARENT=1"}, []*os.File{held}
	output, err := parent.StdoutPipe()
	if err == nil {
		err = parent.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := line(t, output); got != "ready" {
		t.Errorf("the parent said %q", got)
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()
	awaitEnd()
}
