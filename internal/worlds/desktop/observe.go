package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/lab"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A view is a window as the driver read it at one time.
type view struct {
	*driver.Snapshot
	native driver.Window
	// began is when the reading began: input after that may not show in it.
	began time.Time
}

// An observation is a view that the agent was given.
type observation struct {
	view
	id     string
	window *window
}

// element returns the element with an id that render gave, or nil.
func (o *observation) element(id string) *driver.Element {
	for i := range o.Elements {
		if elementID(i) == id {
			return &o.Elements[i]
		}
	}
	return nil
}

func elementID(index int) string { return fmt.Sprint("e", index+1) }

// current returns a window as it is now.
func (d *desktop) current(ctx context.Context, w *window) (driver.Window, error) {
	if w.process != d.app {
		return driver.Window{}, errMissing
	}
	if alive, err := d.alive(ctx); !alive {
		return driver.Window{}, cmp.Or(err, error(errMissing))
	}
	soon, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	shown, err := d.driver.Windows(soon, w.PID)
	i := slices.IndexFunc(shown, func(s driver.Window) bool { return s.ID == w.ID && s.PID == w.PID })
	if err == nil && i >= 0 {
		return shown[i], nil
	} else if err == nil {
		err = driver.ErrMissing
	}
	return driver.Window{}, readFailure(ctx, err)
}

func (d *desktop) read(ctx context.Context, w *window) (v view, err error) {
	v.began = time.Now()
	if v.native, err = d.current(ctx, w); err != nil {
		return v, err
	}
	soon, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	v.Snapshot, err = d.driver.Snapshot(soon, v.native)
	return v, readFailure(ctx, err)
}

// appName returns the name of a window's app. The lab has the same name under every driver.
func (d *desktop) appName(w *window) string {
	if d.isLab() {
		return lab.Program
	}
	return w.App
}

// answersTo reports whether name is a window's app name or its title, which people also use to name apps.
func (d *desktop) answersTo(w *window, name string) bool {
	return strings.EqualFold(name, d.appName(w)) || strings.EqualFold(name, w.Title)
}

// shown returns the owned windows that are there now. No other is ever listed.
func (d *desktop) shown(ctx context.Context) ([]*window, error) {
	var list []*window
	for _, w := range d.owned {
		native, err := d.current(ctx, w)
		if errors.Is(err, errMissing) {
			continue
		} else if err != nil {
			return nil, err
		}
		w.Title = native.Title
		list = append(list, w)
	}
	return list, nil
}

func (d *desktop) listApps(ctx context.Context) (any, error) {
	shown, err := d.shown(ctx)
	var apps, list []value.Object
	for _, w := range shown {
		list = append(list, value.NewObject("window_id", w.number, "title", w.Title))
	}
	if list != nil {
		apps = append(apps, value.NewObject("app", d.appName(shown[0]), "windows", list))
	}
	return value.NewObject("apps", apps), err
}

func (d *desktop) observe(ctx context.Context, a *attempt) (_ any, err error) {
	if a.window, err = d.choose(ctx, a.args.Text("app"), a.args.Int("window_id")); err != nil {
		return nil, err
	}
	v, err := d.read(ctx, a.window)
	if err != nil {
		return nil, err
	}
	return d.publish(a, v), nil
}

func (d *desktop) choose(ctx context.Context, name string, number int64) (*window, error) {
	switch {
	case name == "" && number == 0:
		return nil, world.Refuse(codeInvalid, "observe needs app or window_id.")
	case number > int64(len(d.owned)):
		return nil, world.Refuse(codeMissing, "There is no window %d. List the apps.", number)
	case number > 0 && name != "" && !d.answersTo(d.owned[number-1], name):
		return nil, world.Refuse(codeMismatch, "Window %d belongs to %q, not to %q.", number, d.appName(d.owned[number-1]), name)
	case number > 0:
		return d.owned[number-1], nil
	}
	shown, err := d.shown(ctx)
	if err != nil {
		return nil, err
	} else if shown == nil {
		return nil, errMissing
	}
	hint := suggest.Hint(name, []string{d.appName(shown[0])})
	shown = slices.DeleteFunc(shown, func(w *window) bool { return !d.answersTo(w, name) })
	switch len(shown) {
	case 0:
		return nil, world.Refuse(codeMissing, "There is no app %q; %s", name, hint)
	case 1:
		return shown[0], nil
	}
	return nil, world.Refuse(codeAmbiguous, "The app has %d windows. List the apps, and give a window_id.", len(shown))
}

// publish makes a view the newest observation, and returns it as the agent sees
// it: with no pid and no coordinates, so that two runs give the same results.
func (d *desktop) publish(a *attempt, v view) value.Object {
	o := &observation{view: v, id: d.nextID(observations, "obs"), window: a.window}
	d.latest, a.result = o, o.id
	d.write(observations, o.id, "action", a.id, "window", o.window.id(), "pid", v.native.PID, "native_id", v.native.ID,
		"elements", len(v.Elements), "truncated", v.Truncated, "parent", a.source)

	list := make([]value.Object, len(v.Elements))
	for i, e := range v.Elements {
		list[i] = render(elementID(i), e)
	}
	result := value.NewObject("observation_id", o.id, "app", d.appName(o.window), "window_id", o.window.number, "window_title", v.native.Title, "elements", list)
	if v.Truncated {
		result = result.With("truncated", true)
	}
	return result
}

// maxValue is the most characters that an agent can set, or is shown of a text.
const maxValue = 8000

func render(id string, e driver.Element) value.Object {
	o := value.NewObject("element_id", id, "role", e.Role, "label", e.Label)
	if text := []rune(e.Value); len(text) > maxValue {
		// Cut at white space, because redaction would not recognize half of a secret.
		kept := string(text[:maxValue])
		o = o.With("value", kept[:max(strings.LastIndexAny(kept, " \t\n"), 0)], "truncated", true)
	} else if e.Value != "" || e.Editable && e.Role != driver.RolePassword {
		o = o.With("value", e.Value)
	}
	if e.Disabled {
		o = o.With("disabled", true)
	}
	if e.Checked {
		o = o.With("checked", true)
	}
	return o
}
