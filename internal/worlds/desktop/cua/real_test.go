//go:build linux

package cua

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/internal/worlds/desktop/x11"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
)

// onLab opens the real cua-driver on a private desktop, and returns the lab's
// window and one of its buttons.
func onLab(t *testing.T) (*cua, driver.Window, driver.Element) {
	t.Parallel()
	env := testenv.Desktop(t)
	if need := needs(os.Getenv)[0]; need.Found == "" {
		testenv.Missing(t, need.Name, need.Advice)
	}
	desk, err := x11.Host{}.Open(t.Context(), host.Options{Private: true, Getenv: func(name string) string { return env[name] }})
	must(t, err)
	t.Cleanup(func() { desk.Close() })
	app, err := desk.Launch(child.Spec{Command: []string{env["PROCTOR_LAB"]}, Pipes: true})
	must(t, err)
	t.Cleanup(app.Stop)
	d, err := open(t.Context(), desk, os.Getenv)
	must(t, err)
	t.Cleanup(func() { d.Close() })
	var windows []driver.Window
	testenv.Until(t, "the lab's window", func() bool {
		windows, _ = d.Windows(t.Context(), app.PID())
		return len(windows) == 1
	})
	s, err := d.Snapshot(t.Context(), windows[0])
	must(t, err)
	return d.(*cua), windows[0], s.Elements[1]
}

// freeze returns once the process has stopped.
func freeze(t *testing.T, pid int) {
	must(t, syscall.Kill(pid, syscall.SIGSTOP))
	testenv.Until(t, "the process to stop", func() bool {
		text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		must(t, err)
		return strings.Contains(string(text), ") T ")
	})
}

func TestItRunsQuietAndServesNoInputTool(t *testing.T) {
	c, w, _ := onLab(t)
	environ, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", c.server.process.PID()))
	must(t, err)
	for _, want := range []string{"CUA_DRIVER_RS_TELEMETRY_ENABLED=false", "CUA_DRIVER_RS_UPDATE_CHECK=false", "HOME=" + c.desk.Dir()} {
		if !slices.Contains(strings.Split(string(environ), "\x00"), want) {
			t.Errorf("%s is not in %q", want, environ)
		}
	}
	err = c.call(t.Context(), "press_key", target(w).With("key", "a"), new(value.Object))
	if refused, ok := errors.AsType[*refusal](err); !ok || refused.code != "permission_denied" {
		t.Errorf("a key: got %v", err)
	}
}

// An app that does not answer is what makes the pinned release fall back.
func TestAFallbackOnSyntheticInputIsReported(t *testing.T) {
	c, w, button := onLab(t)
	freeze(t, w.PID)
	if route, err := c.Click(t.Context(), w, button); route != "synthetic_events" {
		t.Errorf("got the route %q, %v", route, err)
	}
	soon, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	if snapshot, err := c.Snapshot(soon, w); err == nil || errors.Is(err, driver.ErrMissing) {
		t.Errorf("a window that cannot be read gave %+v, %v", snapshot, err)
	}
}

func TestAnActionThatRunsOutOfTimeGetsNoChanceToFallBack(t *testing.T) {
	c, w, button := onLab(t)
	process := c.server.process
	freeze(t, w.PID)
	soon, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := c.Click(soon, w, button)
	select {
	case <-process.Done():
	default:
		t.Errorf("it still runs after %v", err)
	}
}

// The pinned release would give the first lab's tree for the second lab's window.
func TestAWindowThatAccessibilityDoesNotKnowIsNotListed(t *testing.T) {
	c, _, _ := onLab(t)
	app, err := c.desk.Launch(child.Spec{Command: []string{testenv.Desktop(t)["PROCTOR_LAB"]}, Env: []string{"NO_AT_BRIDGE=1"}, Pipes: true})
	must(t, err)
	defer app.Stop()
	var shown []driver.Window
	testenv.Until(t, "a window on the screen", func() bool {
		shown, err = c.onScreen(t.Context(), app.PID())
		must(t, err)
		return len(shown) > 0
	})
	if listed, err := c.Windows(t.Context(), app.PID()); len(shown) != 1 || len(listed) != 0 || err != nil {
		t.Errorf("of %v, it listed %v, %v", shown, listed, err)
	}
}

func TestADriverThatDiesIsBroken(t *testing.T) {
	c, w, button := onLab(t)
	must(t, syscall.Kill(c.server.process.PID(), syscall.SIGKILL))
	testenv.Receive(t, c.server.process.Done())
	if _, err := c.Click(t.Context(), w, button); !errors.Is(err, driver.ErrBroken) || !strings.Contains(err.Error(), "killed") {
		t.Errorf("got %v", err)
	}
}
