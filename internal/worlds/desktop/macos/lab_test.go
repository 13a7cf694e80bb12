//go:build linux

package macos

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/internal/worlds/desktop/lab"
	"github.com/proctor/proctor/internal/worlds/desktop/x11"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/world"
)

func gnustep(t *testing.T) toolchain {
	t.Helper()
	testenv.SkipIfShort(t, "it needs GNUstep")
	if _, err := os.Stat("/usr/include/GNUstep/AppKit/AppKit.h"); err != nil {
		testenv.Missing(t, "GNUstep", "run scripts/gnustep-packages")
	}
	hands, err := filepath.Abs("testdata/hands.m")
	must(t, err)
	return toolchain{
		compile:   []string{"gcc", "-std=gnu11", "-Wall", "-Werror", "-fconstant-string-class=NSConstantString", "-fobjc-exceptions", "-I/usr/include/GNUstep"},
		libraries: []string{hands, "-lgnustep-gui", "-lgnustep-base", "-lobjc"},
	}
}

// A running lab has its oracle, and the pipes of testdata/hands.m.
type running struct {
	*child.Process
	t             *testing.T
	commands      *os.File
	oracle, shown *bufio.Reader
}

func launch(t *testing.T, path string) *running {
	t.Helper()
	desk, err := x11.Host{}.Open(t.Context(), host.Options{Private: true, Getenv: os.Getenv})
	if missing, ok := errors.AsType[*world.Unavailable](err); ok {
		testenv.Missing(t, missing.Missing, missing.Advice)
	}
	must(t, err)
	t.Cleanup(func() { desk.Close() })
	// GNUstep takes no notice of HOME.
	config := filepath.Join(desk.Dir(), "GNUstep.conf")
	system, err := os.ReadFile("/etc/GNUstep/GNUstep.conf")
	must(t, err)
	for _, key := range []string{"DEFAULTS_DIR", "DIR_LIBRARY"} {
		system = fmt.Appendf(system, "\nGNUSTEP_USER_%s=%s/%s\n", key, desk.Dir(), key)
	}
	must(t, os.WriteFile(config, system, 0o600))

	commandsEnd, commands, err := os.Pipe()
	must(t, err)
	defer commandsEnd.Close()
	shown, shownEnd, err := os.Pipe()
	must(t, err)
	defer shownEnd.Close()
	process, err := desk.Launch(child.Spec{Command: []string{path}, Env: []string{"GNUSTEP_CONFIG_FILE=" + config}, Pipes: true, Files: []*os.File{commandsEnd, shownEnd}})
	must(t, err)
	patience := time.AfterFunc(2*time.Minute, process.Stop)
	t.Cleanup(func() {
		patience.Stop()
		process.Stop()
		commands.Close()
		shown.Close()
	})
	return &running{process, t, commands, bufio.NewReader(process.Stdout), bufio.NewReader(shown)}
}

func (r *running) exchange(to *os.File, from *bufio.Reader, line string) string {
	r.t.Helper()
	fmt.Fprintln(to, line)
	answer, err := from.ReadString('\n')
	if err != nil {
		r.t.Fatalf("no answer to %q: %s", line, r.ExitReport())
	}
	return strings.TrimSpace(answer)
}

func (r *running) do(command string) string { return r.exchange(r.commands, r.shown, command) }

func (r *running) expect(request string, want lab.State) {
	r.t.Helper()
	var got lab.State
	answer := json.NewDecoder(strings.NewReader(r.exchange(r.Stdin, r.oracle, request)))
	answer.DisallowUnknownFields()
	must(r.t, answer.Decode(&got))
	if want.PID = r.PID(); got != want {
		r.t.Errorf("%s: got %+v, want %+v", request, got, want)
	}
}

func TestTheLabUnderGNUstep(t *testing.T) {
	tools, cache := gnustep(t), t.TempDir()
	path, err := tools.buildLab(t.Context(), cache)
	must(t, err)

	t.Run("is built once", func(t *testing.T) {
		tools.ready = []string{"false"}
		if again, err := tools.buildLab(t.Context(), cache); again != path || err != nil || filepath.Base(path) != lab.Program {
			t.Errorf("got %q, %v after %q", again, err, path)
		}
	})

	t.Run("tells what was done to it", func(t *testing.T) {
		app := launch(t, path)
		app.expect(lab.AskState, lab.State{})
		frame, controls, _ := strings.Cut(app.do("look"), "|")
		if want := "field at 156|button Save at 120|Saved 0 times at 84|button Archive at 48"; controls != want {
			t.Errorf("the window shows %q, want %q", controls, want)
		}

		const text = `größe "9" \ 日本`
		app.do("set|0|" + text)
		app.do("press|1")
		app.do("press|1")
		app.do("press|3")
		state := lab.State{Text: text, Clicks: 2, TargetClicks: 1}
		app.expect(lab.AskState, state)

		state.Twin = true
		app.expect(lab.AskTwin, state)
		app.expect(lab.AskTwin, state)
		if got, want := app.do("press|4"), frame+"|field at 156|button Save at 120|Saved 2 times at 84|button Archive at 48|button Archive at 12"; got != want {
			t.Errorf("the window shows %q, want %q", got, want)
		}
		state.TwinClicks = 1
		app.expect(lab.AskState, state)

		app.Stdin.Close()
		if app.Wait() != nil {
			t.Errorf("at the end of its input, %s", app.ExitReport())
		}
	})

	t.Run("complains of an unknown request", func(t *testing.T) {
		app := launch(t, path)
		fmt.Fprintln(app.Stdin, "dance")
		if app.Wait() == nil || !strings.Contains(app.Tail(), `"dance"`) {
			t.Error(app.ExitReport())
		}
	})
}

func TestALabThatCannotBeBuiltSaysWhy(t *testing.T) {
	cache := t.TempDir()
	_, err := toolchain{ready: []string{"false"}}.buildLab(t.Context(), cache)
	if missing, ok := errors.AsType[*world.Unavailable](err); !ok || !strings.Contains(missing.Advice, "xcode-select --install") {
		t.Errorf("without a compiler: got %v", err)
	}
	broken := toolchain{compile: []string{"sh", "-c", "touch proctor-lab; echo lab.m:7: no such header >&2; exit 1"}}
	for range 2 { // what a failed build leaves must not be taken for the lab
		if _, err := broken.buildLab(t.Context(), cache); err == nil || !strings.Contains(err.Error(), "lab.m:7: no such header") {
			t.Errorf("with a compiler that fails: got %v", err)
		}
	}
}
