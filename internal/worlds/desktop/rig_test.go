//go:build linux

package desktop

import (
	"cmp"
	"context"
	"errors"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A rig is a real desktop world, called without a gate. Its driver is the real
// one, with hooks for the faults that no app can be made to have on demand.
type rig struct {
	*desktop
	t     *testing.T
	ctx   context.Context
	hooks *hooked
}

type hooked struct {
	driver.Driver
	distort func(*driver.Snapshot) error
	// around runs in place of a mutation, and may send it.
	around func(send func() (driver.Route, error)) (driver.Route, error)
}

func (h *hooked) Snapshot(ctx context.Context, w driver.Window) (*driver.Snapshot, error) {
	s, err := h.Driver.Snapshot(ctx, w)
	if err == nil && h.distort != nil {
		err = h.distort(s)
	}
	return s, err
}

func (h *hooked) mutate(send func() (driver.Route, error)) (driver.Route, error) {
	if h.around != nil {
		return h.around(send)
	}
	return send()
}

func (h *hooked) Click(ctx context.Context, w driver.Window, e driver.Element) (driver.Route, error) {
	return h.mutate(func() (driver.Route, error) { return h.Driver.Click(ctx, w, e) })
}

func (h *hooked) SetValue(ctx context.Context, w driver.Window, e driver.Element, text string) (driver.Route, error) {
	return h.mutate(func() (driver.Route, error) { return h.Driver.SetValue(ctx, w, e, text) })
}

func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func tryOpen(t *testing.T, env map[string]string, settings string) (world.World, error) {
	t.Helper()
	definition, err := Kind(func(name string) string { return env[name] })(t.Context(), testenv.JSON(t, settings).(value.Object))
	if err != nil {
		t.Fatal(err)
	}
	w, err := definition.Open(patiently(t))
	if err == nil {
		t.Cleanup(func() {
			if err := w.Close(); err != nil {
				t.Error(err)
			}
		})
	}
	return w, err
}

func rigIn(t *testing.T, env map[string]string, settings string) *rig {
	t.Helper()
	w, err := tryOpen(t, env, settings)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{desktop: w.(*desktop), t: t, ctx: patiently(t)}
	r.hooks = &hooked{Driver: r.driver}
	r.driver = r.hooks
	return r
}

func newRig(t *testing.T, settings string, programs ...string) *rig {
	t.Helper()
	t.Parallel()
	return rigIn(t, testenv.Desktop(t, programs...), settings)
}

// call checks a call's code, and returns its output or its refusal.
func (r *rig) call(want string, args value.Object) (value.Object, world.Error) {
	r.t.Helper()
	output, err := r.Call(r.ctx, "computer", args)
	refusal, refused := errors.AsType[*world.Error](err)
	if err != nil && !refused || (record.Result{Err: refusal}).Code() != want {
		r.t.Fatalf("%s gave %v, want %s", args, err, want)
	}
	result, _ := output.(value.Object)
	return result, *cmp.Or(refusal, &world.Error{})
}

func (r *rig) look() value.Object {
	r.t.Helper()
	seen, _ := r.call("ok", value.NewObject("action", observe, "window_id", len(r.owned)))
	return seen
}

// on returns the arguments that click the first element with a label, or that
// set it to a text.
func (r *rig) on(seen value.Object, label string, text ...string) value.Object {
	r.t.Helper()
	for _, e := range seen.List("elements") {
		if e := e.(value.Object); e.Text("label") == label {
			args := value.NewObject("action", click, "observation_id", seen.Get("observation_id"), "element_id", e.Get("element_id"))
			if text != nil {
				args = args.With("action", setValue, "value", text[0])
			}
			return args
		}
	}
	r.t.Fatalf("no %q in %s", label, seen)
	return value.Object{}
}

func (r *rig) act(name string, pairs ...any) {
	r.t.Helper()
	if _, err := r.Act(r.ctx, name, value.NewObject(pairs...)); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) now() world.State {
	r.t.Helper()
	state, err := r.Observe(r.ctx)
	if err != nil {
		r.t.Fatal(err)
	}
	return state
}

// tally checks the oracle's count of clicks on any button, and the dispatches.
func (r *rig) tally(clicks int64, dispatched int) {
	r.t.Helper()
	state := r.now()
	form := state.Object(labState).Object("form")
	if form.Int("clicks")+form.Int("target_clicks")+form.Int("twin_clicks") != clicks || state.Object(dispatches).Len() != dispatched {
		r.t.Fatalf("want %d clicks and %d dispatches, got %s and %s", clicks, dispatched, form, state.Object(dispatches))
	}
}

// probed is a session with other answers to two of its probes.
type probed struct {
	host.Session
	age     func() (time.Duration, error)
	started int64
}

func (p probed) InputAge(context.Context) (time.Duration, error) { return p.age() }

func (p probed) Started(context.Context, int) (int64, error) { return p.started, nil }
