// Package x11 is the Linux host: a private desktop for each trial, made of Xvfb,
// a bus and the accessibility registry, or else the user's own X11 display.
package x11

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
)

// Install is the advice for any part of a private desktop that is missing.
const Install = "on Debian or Ubuntu, run `sudo apt-get install xvfb dbus-daemon at-spi2-core libgtk-3-0`"

// Host implements [host.Host].
type Host struct{}

// The programs that a desktop is made of.
const (
	server   = "Xvfb"
	daemon   = "dbus-daemon"
	registry = "at-spi2-registryd"
	inhibit  = "systemd-inhibit"
)

// helpers is where distributions keep the registry.
const helpers = "/usr/libexec:/usr/lib/at-spi2-core:/usr/lib:/usr/libexec/at-spi2"

func find(o host.Options, program string) string {
	if program == registry {
		return host.Program(program, o.Getenv("PATH")+":"+helpers)
	}
	return host.Program(program, o.Getenv("PATH"))
}

// Needs implements [host.Host].
func (Host) Needs(o host.Options) []host.Need {
	if !o.Private {
		return ownNeeds(o)
	}
	var needs []host.Need
	for _, program := range []string{server, daemon, registry} {
		needs = append(needs, host.Need{Name: program, Found: find(o, program), Advice: Install})
	}
	return needs
}

// plainPath fits a folder that can hold sockets, whose paths end at 107 bytes,
// and that needs no escaping in a bus's address or settings.
var plainPath = regexp.MustCompile(`^/[\w/.-]{0,20}$`)

// Open implements [host.Host].
func (h Host) Open(ctx context.Context, o host.Options) (host.Session, error) {
	if err := host.Unmet(h.Needs(o)); err != nil {
		return nil, err
	}
	parent, _ := filepath.EvalSymlinks(os.TempDir())
	if !plainPath.MatchString(parent) {
		parent = "/tmp"
	}
	folder, err := child.NewFolderIn(parent, "desktop")
	if err != nil {
		return nil, err
	}
	dir := folder.Path
	s := &session{options: o, folder: folder, env: []string{
		"PATH=" + o.Getenv("PATH"), "HOME=" + dir, "XDG_RUNTIME_DIR=" + dir, "TMPDIR=" + dir,
		"LANG=C.UTF-8", "GSETTINGS_BACKEND=memory", "GDK_BACKEND=x11", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1",
	}}
	opened := host.Session(s)
	if o.Private {
		opened, err = private{s}, s.create(ctx)
	} else {
		err = s.attach(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return opened, nil
}

type session struct {
	*display
	options host.Options
	folder  *child.Folder
	env     []string
	// user is the session bus and system the system's. The user's own desktop
	// may lack either, and a private one has no system bus.
	user, system *dbus.Conn
	// login is the user's session on the system bus, if there is one.
	login    dbus.BusObject
	children []*child.Process
}

func (s *session) Dir() string   { return s.folder.Path }
func (s *session) Env() []string { return slices.Clone(s.env) }

func (s *session) Launch(spec child.Spec) (*child.Process, error) {
	spec.Env, spec.Dir = slices.Concat(s.env, spec.Env), cmp.Or(spec.Dir, s.folder.Path)
	return child.Start(spec)
}

// keep launches a program that lasts as long as the session.
func (s *session) keep(spec child.Spec) (*child.Process, error) {
	p, err := s.Launch(spec)
	if err == nil {
		s.children = append(s.children, p)
	}
	return p, err
}

// Started counts in clock ticks since the machine booted.
func (s *session) Started(_ context.Context, pid int) (int64, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	// The program's name may hold spaces and brackets. The state follows it.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	const state, start = 0, 19
	if len(fields) <= start || fields[state] == "Z" {
		return 0, fmt.Errorf("process %d has ended", pid)
	}
	return strconv.ParseInt(fields[start], 10, 64)
}

// Pace is shorter on the user's own desktop, where an app that takes the focus even briefly
// disturbs a person.
func (s *session) Pace() time.Duration {
	if s.options.Private {
		return 25 * time.Millisecond
	}
	return 5 * time.Millisecond
}

func (s *session) Close() error {
	if s.display != nil {
		s.close()
	}
	for _, conn := range []*dbus.Conn{s.user, s.system} {
		if conn != nil {
			conn.Close()
		}
	}
	for _, p := range slices.Backward(s.children) {
		p.Stop()
	}
	return s.folder.Remove()
}
