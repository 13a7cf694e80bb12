package child_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/test/testenv"
)

// daemon leaves its session, its parent and its environment, and says its id.
const daemon = `( /usr/bin/setsid /usr/bin/env -i /bin/sh -c 'echo $$; exec /bin/sleep 120 >/dev/null' 2>/dev/null & ); `

func alive(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func newFolder(t *testing.T) *child.Folder {
	t.Helper()
	f, err := child.NewFolder("test")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Remove() })
	return f
}

func TestADaemonEndsWithItsOwnChildOnly(t *testing.T) {
	one, other := shell(t, daemon+"read -r _", child.Spec{Pipes: true}), shell(t, daemon+"read -r _", child.Spec{Pipes: true})
	first, second := line(t, one.Stdout), line(t, other.Stdout)
	one.Stop()
	if alive(first) || !alive(second) {
		t.Errorf("the stopped child's daemon is alive: %v; the other's: %v", alive(first), alive(second))
	}
}

func TestADaemonLastsAsLongAsItsFolder(t *testing.T) {
	testenv.SkipIfShort(t, "it waits out a grace period")
	t.Parallel()
	f := newFolder(t)
	p := shell(t, "trap '' TERM; "+daemon+"read -r _", child.Spec{Pipes: true, Folder: f})
	pid := line(t, p.Stdout)
	p.Stdin.Close()
	if _ = testenv.Await(t, p.Wait); !alive(pid) {
		t.Error("the daemon ended with the program that started it")
	}
	if err := f.Remove(); err != nil || alive(pid) {
		t.Errorf("the daemon outlived its folder (%v)", err)
	}
}

func TestASignalIsToldFromAnExit(t *testing.T) {
	for script, want := range map[string]string{"exit 3": "exit status 3 true 3", "kill -9 $$": "signal: killed false -1"} {
		exit, _ := errors.AsType[*child.ExitError](testenv.Await(t, shell(t, script, child.Spec{}).Wait))
		if got := fmt.Sprint(exit, " ", exit.Exited(), " ", exit.ExitCode()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// The supervisor may be a user's test binary, whose init functions must not run.
func TestTheSupervisorStartsBeforePackageOS(t *testing.T) {
	cmd := exec.CommandContext(testenv.Context(t), os.Args[0], "-test.run=^$")
	cmd.Env = []string{"PROCTOR_SUPERVISOR=0", "GODEBUG=inittrace=1"}
	trace, _ := cmd.CombinedOutput()
	if !strings.Contains(string(trace), "init syscall ") || strings.Contains(string(trace), "init os ") {
		t.Errorf("these were initialized first:\n%s", trace)
	}
}

// startParent runs the calling test again as a process that has a folder and a daemon.
func startParent(t *testing.T, held *os.File) (parent *exec.Cmd, folder string, supervisor int) {
	t.Helper()
	if os.Getenv("BE_THE_PARENT") != "" {
		f := newFolder(t)
		spec := child.Spec{Pipes: true, Folder: f, Env: []string{"HOME=" + f.Path + "/home"}, Files: []*os.File{os.NewFile(3, "witness")}}
		p := shell(t, `( /usr/bin/setsid /bin/sh -c "echo $PPID; exec /bin/sleep 120" & ); /bin/sleep 120`, spec)
		fmt.Println(f.Path, line(t, p.Stdout))
		_ = p.Wait()
		t.SkipNow()
	}
	t.Setenv("TMPDIR", t.TempDir())
	parent = exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env, parent.ExtraFiles = []string{"BE_THE_PARENT=1", "TMPDIR=" + os.TempDir()}, []*os.File{held}
	output, err := parent.StdoutPipe()
	if err == nil {
		err = parent.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = parent.Process.Kill() })
	folder, id, _ := strings.Cut(line(t, output), " ")
	if supervisor, err = strconv.Atoi(id); err != nil {
		t.Fatal(err)
	}
	return parent, folder, supervisor
}

func TestADaemonDiesWithAKilledParent(t *testing.T) {
	held, awaitEnd := witness(t)
	parent, _, _ := startParent(t, held)
	_ = parent.Process.Kill()
	_ = parent.Wait()
	awaitEnd()
}

func TestOnlyWhatAKilledParentLeftIsRemoved(t *testing.T) {
	held, awaitEnd := witness(t)
	parent, folder, supervisor := startParent(t, held)
	foreign := filepath.Join(os.TempDir(), "proctor-notes")
	if err := os.Mkdir(foreign, 0o700); err != nil {
		t.Fatal(err)
	}
	visitor := shell(t, "echo $$; read -r _", child.Spec{Pipes: true, Dir: folder})
	visitorID := line(t, visitor.Stdout)
	own := newFolder(t)
	if _, err := os.Stat(folder); err != nil {
		t.Errorf("the folder of a live process was removed: %v", err)
	}

	// The parent is stopped first, so that it cannot tidy up after its supervisor.
	_ = parent.Process.Signal(syscall.SIGSTOP)
	_ = syscall.Kill(supervisor, syscall.SIGKILL)
	_ = parent.Process.Kill()
	_ = parent.Wait()
	newFolder(t)
	awaitEnd()
	for path, want := range map[string]bool{folder: false, own.Path: true, foreign: true} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: got %v, want it to exist: %v", path, err, want)
		}
	}
	if !alive(visitorID) {
		t.Error("a process that only had its working directory there was killed")
	}
}
