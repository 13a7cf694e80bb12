package atspi

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/internal/worlds/desktop/x11"
	"github.com/proctor/proctor/test/testenv"
)

// A factory is GTK's own show of every widget, on a private desktop.
type factory struct {
	*client
	testing.TB
	ctx     context.Context
	session host.Session
	process *child.Process
	window  driver.Window
}

func must[T any](result T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
}

func openFactory(t testing.TB) *factory {
	const program = "gtk3-widget-factory"
	env := testenv.Desktop(t, program)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	f := &factory{TB: t, ctx: ctx}
	f.session = must(x11.Host{}.Open(ctx, host.Options{Private: true, Getenv: func(name string) string { return env[name] }}))(t)
	t.Cleanup(func() { f.session.Close() })
	f.process = must(f.session.Launch(child.Spec{Command: []string{program}}))(t)
	t.Cleanup(f.process.Stop)
	f.client = must(open(ctx, f.session, nil))(t).(*client)
	t.Cleanup(func() { f.Close() })
	testenv.Until(t, "a window", func() bool {
		windows := must(f.Windows(ctx, f.process.PID()))(t)
		if len(windows) > 0 {
			f.window = windows[0]
		}
		return len(windows) > 0
	})
	return f
}

func (f *factory) look(fits func(driver.Element) bool) (driver.Element, bool) {
	f.Helper()
	snapshot := must(f.Snapshot(f.ctx, f.window))(f)
	if snapshot.Truncated {
		f.Fatal("the snapshot is truncated")
	}
	if i := slices.IndexFunc(snapshot.Elements, fits); i >= 0 {
		return snapshot.Elements[i], true
	}
	return driver.Element{}, false
}

func (f *factory) element(fits func(driver.Element) bool) driver.Element {
	f.Helper()
	e, found := f.look(fits)
	if !found {
		f.Fatal("no such element")
	}
	return e
}

func (f *factory) again(e driver.Element) driver.Element {
	f.Helper()
	return f.element(func(now driver.Element) bool { return now.Token == e.Token })
}

func TestOnAnAppWithEveryWidget(t *testing.T) {
	f := openFactory(t)
	run := func(name string, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			f.TB = t
			test(t)
		})
	}
	run("table cells, which the cache lacks, are read", func(*testing.T) {
		f.element(func(e driver.Element) bool { return e.Role == "table cell" && e.Label == "Andrea" })
	})
	run("a slider has its value", func(t *testing.T) {
		if e := f.element(func(e driver.Element) bool { return e.Role == "slider" }); e.Value == "" || e.Clickable || e.Editable {
			t.Errorf("got %+v", e)
		}
	})
	run("a disabled field is not written to", func(t *testing.T) {
		e := f.element(func(e driver.Element) bool { return e.Editable && e.Disabled })
		if _, err := f.SetValue(f.ctx, f.window, e, "written"); !errors.Is(err, driver.ErrRefused) || f.again(e).Value != e.Value {
			t.Errorf("got %v, and the field holds %q", err, f.again(e).Value)
		}
	})
	run("a click is never the Enter key of a field", func(t *testing.T) {
		e := f.element(func(e driver.Element) bool { return e.Editable && !e.Disabled })
		if _, err := f.Click(f.ctx, f.window, e); e.Clickable || !errors.Is(err, driver.ErrUnsupported) {
			t.Errorf("got %v for %+v", err, e)
		}
	})
	for _, role := range []string{"check box", "page tab"} {
		run("a "+role+" is checked by a click", func(t *testing.T) {
			e := f.element(func(e driver.Element) bool { return e.Role == role && !e.Disabled && !e.Checked })
			if _, err := f.Click(f.ctx, f.window, e); err != nil || !f.again(e).Checked {
				t.Errorf("got %v and %+v", err, f.again(e))
			}
		})
	}
	run("what is not showing is left out until it is", func(t *testing.T) {
		hidden := func(e driver.Element) bool { return e.Label == "Inform" }
		if e, found := f.look(hidden); found {
			t.Fatalf("found %+v on the first page", e)
		}
		must(f.Click(f.ctx, f.window, f.element(func(e driver.Element) bool { return e.Label == "Page 2" })))(t)
		testenv.Until(t, "the app to show the change", func() bool {
			_, found := f.look(hidden)
			return found
		})
	})
	run("another process's window is not found", func(t *testing.T) {
		other := f.window
		other.PID++
		if _, err := f.Snapshot(f.ctx, other); !errors.Is(err, driver.ErrMissing) {
			t.Errorf("got %v", err)
		}
	})
	run("an app that has ended is missing", func(t *testing.T) {
		e := f.element(func(e driver.Element) bool { return e.Label == "Page 1" })
		f.process.Stop()
		testenv.Until(t, "the window to go", func() bool { return must(f.Windows(f.ctx, f.window.PID))(t) == nil })
		_, clicked := f.Click(f.ctx, f.window, e)
		if _, err := f.Snapshot(f.ctx, f.window); !errors.Is(err, driver.ErrMissing) || !errors.Is(clicked, driver.ErrMissing) {
			t.Errorf("the snapshot gave %v and the click %v", err, clicked)
		}
	})
}
