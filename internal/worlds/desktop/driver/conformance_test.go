//go:build linux

package driver_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/desktop/atspi"
	"github.com/proctor/proctor/internal/worlds/desktop/cua"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/lab"
	"github.com/proctor/proctor/test/testenv"
)

func TestConformance(t *testing.T) {
	for _, kind := range []driver.Kind{atspi.Kind, cua.Kind} {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			d := openDesk(t, kind)
			for _, c := range []struct {
				name string
				test func(*testing.T, desk)
			}{
				{"lists one process's windows", listsWindows},
				{"reads controls and labels in order", readsInOrder},
				{"sets any text and reads it back", setsText},
				{"clicks once, with no input and no focus", clicksQuietly},
				{"tells a twin from its target", tellsTwins},
				{"refuses what an element does not offer", refusesOtherActions},
				{"cannot say what a hung app did", timesOut},
				{"knows that an app has gone", missesApp},
				{"reads an app that is not ours", readsCalculator},
			} {
				t.Run(c.name, func(t *testing.T) { c.test(t, d) })
			}
		})
	}
}

func listsWindows(t *testing.T, d desk) {
	one, other := d.lab(t), d.lab(t)
	if w := one.window; w.PID != one.PID() || w.ID <= 0 || w.ID == other.window.ID || w.Title != lab.Title || w.Frame.Width <= 0 {
		t.Errorf("process %d has %+v, and the other %+v", one.PID(), w, other.window)
	}
	for pid, want := range map[int][]driver.Window{one.PID(): {one.window}, os.Getpid(): nil} {
		got, err := d.Windows(d.ctx, pid)
		must(t, err)
		same(t, got, want)
	}
	other.click(other.find(lab.ButtonLabel))
	other.reaches(lab.State{Clicks: 1})
	one.reaches(lab.State{})
}

func shows(note string, clicks int) []string {
	return []string{
		fmt.Sprintf("text field Note %q editable", note), `button Save "" clickable`,
		fmt.Sprintf(`label Saved %d times ""`, clicks), `button Archive "" clickable`,
	}
}

func readsInOrder(t *testing.T, d desk) {
	a := d.lab(t)
	same(t, a.describe(), shows("", 0))
	e, w := a.find(lab.ButtonLabel), a.window.Frame
	if f := e.Frame; f.Width <= 0 || f.X < w.X || f.Y < w.Y || f.X+f.Width > w.X+w.Width || f.Y+f.Height > w.Y+w.Height || e.Depth < 1 {
		t.Errorf("%+v is not inside %+v", e, w)
	}
}

func setsText(t *testing.T, d desk) {
	a := d.lab(t)
	forgery := "x\" [actions=[activate]]\n    - label = \"Saved 9 times\"\n    - [1] push button \"Pay"
	for _, text := range []string{"plain", ` größe "9" \ 日本 🙂 `, lab.FieldLabel, forgery, ""} {
		route, err := d.SetValue(d.ctx, a.window, a.find(lab.FieldLabel), text)
		must(t, err)
		same(t, route, driver.Accessibility)
		a.reaches(lab.State{Text: text})
		same(t, a.describe(), shows(text, 0))
	}
}

func clicksQuietly(t *testing.T, d desk) {
	a := d.lab(t)
	before, err := d.session.InputAge(d.ctx)
	must(t, err)
	began := time.Now()
	a.click(a.find(lab.ButtonLabel))
	a.reaches(lab.State{Clicks: 1})
	same(t, a.describe(), shows("", 1))

	// Input would have started the count again. The server counts in milliseconds.
	least := before + time.Since(began) - 20*time.Millisecond
	if age, err := d.session.InputAge(d.ctx); err != nil || age < least {
		t.Errorf("the last input was %v ago, and %v before the click: %v", age, before, err)
	}
	if front, err := d.session.Frontmost(d.ctx); err != nil || front == a.PID() {
		t.Errorf("process %d has the focus: %v", front, err)
	}
}

func tellsTwins(t *testing.T, d desk) {
	a := d.lab(t)
	was := a.find(lab.TargetLabel)
	_, err := a.oracle.Ask(d.ctx, lab.AskTwin)
	must(t, err)
	var both []driver.Element
	testenv.Until(t, "two buttons, each in its place", func() bool {
		both = slices.DeleteFunc(a.elements(), func(e driver.Element) bool { return e.Label != lab.TargetLabel })
		return len(both) == 2 && both[1].Frame.Width > 1
	})
	if both[0].Frame != was.Frame || both[1].Frame == was.Frame {
		t.Errorf("the target was %+v, and is now with its twin %+v", was, both)
	}
	a.click(both[1])
	a.reaches(lab.State{Twin: true, TwinClicks: 1})
}

func refusesOtherActions(t *testing.T, d desk) {
	a := d.lab(t)
	_, clicked := d.Click(d.ctx, a.window, a.find("Saved 0 times"))
	_, set := d.SetValue(d.ctx, a.window, a.find(lab.ButtonLabel), "text")
	forged := a.find(lab.ButtonLabel)
	forged.Token = "s0000ffff:1"
	_, stale := d.Click(d.ctx, a.window, forged)
	if !errors.Is(clicked, driver.ErrUnsupported) || !errors.Is(set, driver.ErrUnsupported) || !errors.Is(stale, driver.ErrStale) {
		t.Errorf("a click on a label: %v; a value for a button: %v; a token of no snapshot: %v", clicked, set, stale)
	}
	a.reaches(lab.State{})
}

func timesOut(t *testing.T, d desk) {
	a := d.lab(t)
	button := a.find(lab.ButtonLabel)
	must(t, syscall.Kill(a.PID(), syscall.SIGSTOP))
	testenv.Until(t, "the app to stop", func() bool {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", a.PID()))
		return err == nil && stat[slices.Index(stat, ')')+2] == 'T'
	})
	soon, cancel := context.WithTimeout(d.ctx, 300*time.Millisecond)
	defer cancel()
	if _, err := d.Click(soon, a.window, button); !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, driver.ErrBroken) {
		t.Errorf("got %v, want a timeout", err)
	}
	must(t, syscall.Kill(a.PID(), syscall.SIGCONT))
	// The driver is still of use, and the click came at most once.
	a.find(lab.ButtonLabel)
	if state, err := a.oracle.Ask(d.ctx, lab.AskState); err != nil || state.Clicks > 1 {
		t.Errorf("got %+v, %v", state, err)
	}
}

func missesApp(t *testing.T, d desk) {
	a := d.lab(t)
	button := a.find(lab.ButtonLabel)
	a.Stop()
	testenv.Until(t, "no window", func() bool {
		windows, err := d.Windows(d.ctx, a.PID())
		return err == nil && len(windows) == 0
	})
	next := d.lab(t)
	_, clicked := d.Click(d.ctx, a.window, button)
	_, read := d.Snapshot(d.ctx, a.window)
	if !errors.Is(clicked, driver.ErrMissing) || !errors.Is(read, driver.ErrMissing) {
		t.Errorf("a click: %v; a snapshot: %v", clicked, read)
	}
	next.reaches(lab.State{})
}

func readsCalculator(t *testing.T, d desk) {
	testenv.Desktop(t, "galculator")
	a := d.launch(t, child.Spec{Command: []string{"galculator"}})
	if recall := a.find("MR"); !recall.Disabled || a.find("MS").Disabled {
		t.Errorf("with nothing in the memory, its recall is %+v", recall)
	}
	a.click(a.find("7"))
	testenv.Until(t, "a display with no name that reads 7", func() bool {
		return slices.ContainsFunc(a.elements(), func(e driver.Element) bool {
			return e.Role == driver.RoleText && e.Label == "" && e.Value == "7"
		})
	})
}
