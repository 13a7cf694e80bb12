//go:build unix

package macos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/world"
)

// A mac has shell scripts in place of the system's tools. Each prints the file
// that is named for its arguments, and fails if there is none.
type mac struct {
	Host
	t *testing.T
}

func newMac(t *testing.T) mac {
	m := mac{Host{root: t.TempDir()}, t}
	for _, tool := range []string{ioreg, lsappinfo, ps} {
		m.write(tool, "#!/bin/sh\nexec /bin/cat \"$0 $*\"\n")
	}
	m.write(caffeinate, "#!/bin/sh\necho \"$*\" >\"$0.args\"\nexec /bin/sleep 600\n")
	return m
}

func (m mac) write(path, text string) {
	must(m.t, os.MkdirAll(filepath.Dir(m.root+path), 0o700))
	must(m.t, os.WriteFile(m.root+path, []byte(text), 0o700))
}

func (m mac) open() host.Session {
	env := map[string]string{"HOME": "/Users/tester", "ANTHROPIC_API_KEY": "not-for-apps"}
	s, err := m.Open(m.t.Context(), host.Options{Getenv: func(name string) string { return env[name] }})
	must(m.t, err)
	m.t.Cleanup(func() { s.Close() })
	return s
}

func TestProbesRunTheSystemsTools(t *testing.T) {
	m, ctx := newMac(t), t.Context()
	s := m.open()
	if _, err := s.Locked(ctx); err == nil || !strings.Contains(err.Error(), "ioreg -n Root") {
		t.Errorf("a tool that fails gave %v", err)
	}

	m.write(ioreg+" -c IOHIDSystem -d 4 -w 0", hidSample)
	m.write(ioreg+" -n Root -d 1 -w 0", rootSample("No", strings.Replace(ours, "501", strconv.Itoa(os.Getuid()), 1)))
	m.write(ps+" -o lstart= -p 77", "Sun Sep  9 01:46:40 2001\n")
	m.write(lsappinfo+" info -only pid ASN:0x0-0xa:", `"pid"=77`)
	m.write(lsappinfo+" info -only pid ASN:0x0-0xb:", `"pid"=88`)
	got := fmt.Sprintln(s.InputAge(ctx)) + fmt.Sprintln(s.Locked(ctx)) + fmt.Sprintln(s.Started(ctx, 77))
	for _, front := range []string{"ASN:0x0-0xa:", "ASN:0x0-0xb:", "ASN:0x0-0xa:", "[ NULL ]"} {
		m.write(lsappinfo+" front", front)
		got += fmt.Sprintln(s.Frontmost(ctx))
	}
	if want := "2.500000125s <nil>\nfalse <nil>\n1000000000 <nil>\n77 <nil>\n88 <nil>\n77 <nil>\n0 <nil>\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}

	m.write(lsappinfo+" front", "ASN:0x0-0xc:")
	if pid, err := s.Frontmost(ctx); err == nil {
		t.Errorf("an app with no pid was taken for %d", pid)
	}
}

func TestAProbeThatHangsIsEnded(t *testing.T) {
	m := newMac(t)
	m.write(ioreg, "#!/bin/sh\necho '\"HIDIdleTime\" = 9000000000'\nexec /bin/sleep 600\n")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if age, err := m.open().InputAge(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, %v", age, err)
	}
}

func TestASessionOwnsWhatItStarts(t *testing.T) {
	m := newMac(t)
	s := m.open()
	app, err := s.Launch(child.Spec{Command: []string{"/usr/bin/env"}, Env: []string{"OWN=1"}, Pipes: true})
	must(t, err)
	defer app.Stop()
	text, _ := io.ReadAll(app.Stdout)
	if env := strings.Fields(string(text)); !slices.Contains(env, "OWN=1") || !slices.Contains(env, "HOME=/Users/tester") || strings.Contains(string(text), "not-for-apps") {
		t.Errorf("an app's environment is %q", env)
	}

	var args []byte
	testenv.Until(t, "caffeinate to start", func() bool {
		args, _ = os.ReadFile(m.root + caffeinate + ".args")
		return len(args) > 0
	})
	if want := fmt.Sprintf("-dims -w %d\n", os.Getpid()); string(args) != want {
		t.Errorf("caffeinate got %q, want %q", args, want)
	}
	must(t, s.Close())
	select {
	case <-s.(*session).awake.Done():
	default:
		t.Error("caffeinate outlived the session")
	}
	if _, err := os.Stat(s.Dir()); !os.IsNotExist(err) {
		t.Errorf("the session's folder is left: %v", err)
	}
}

func TestWhatAMacLacksIsNamed(t *testing.T) {
	m := newMac(t)
	lacks := func(o host.Options, want string) {
		t.Helper()
		_, err := m.Open(t.Context(), o)
		if missing, ok := errors.AsType[*world.Unavailable](err); !ok || missing.Missing != want {
			t.Errorf("got %v, want %s to be missing", err, want)
		}
	}
	lacks(host.Options{Private: true}, "A private desktop")
	must(t, os.Remove(m.root+lsappinfo))
	lacks(host.Options{}, "lsappinfo")
}
