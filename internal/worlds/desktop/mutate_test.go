//go:build linux

package desktop

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestOnlyTheNewestObservationAuthorizes(t *testing.T) {
	r := newRig(t, `{}`)
	r.call("no_active_frame", value.NewObject("action", click, "observation_id", "obs-1", "element_id", "e2"))
	old, seen := r.look(), r.look()
	r.call("stale_frame", r.on(old, "Save"))
	r.call("stale_frame", r.on(seen, "Save").With("observation_id", "obs-99"))
	r.call("stale_frame", r.on(seen, "Save").With("element_id", "e99"))
	r.call("target_mismatch", r.on(seen, "Save").With("window_id", 2))
	r.call("target_mismatch", r.on(seen, "Save").With("app", "another"))
	r.call("unsupported_action", r.on(seen, "Note"))
	r.call("unsupported_action", r.on(seen, "Save", "text"))
	r.call("withheld_value_replayed", r.on(seen, "Note", "[secret:TOKEN]"))
	r.call("invalid_arguments", r.on(seen, "Note", "a\x00b"))
	r.call("invalid_arguments", r.on(seen, "Note", "").Without("value"))
	r.call("invalid_arguments", r.on(seen, "Note", strings.Repeat("x", 8001)))
	r.call("invalid_arguments", r.on(seen, "Save").With("value", "stray"))
	r.tally(0, 0)

	next, _ := r.call("ok", r.on(seen, "Save").With("app", "PROCTOR LAB", "window_id", 0, "value", "", "duration", 0))
	r.on(next, "Saved 1 times")
	r.call("duplicate_action", r.on(seen, "Save"))
	r.call("stale_frame", r.on(seen, "Archive"))
	r.tally(1, 1)

	state, w := r.now(), r.owned[0]
	where := fmt.Sprintf(`"window": "window-1", "pid": %d, "native_id": %d`, r.app.PID(), w.ID)
	for path, want := range map[[2]string]string{
		{windows, "window-1"}:      fmt.Sprintf(`{"process": "process-1", "pid": %d, "native_id": %d}`, r.app.PID(), w.ID),
		{actions, "action-4"}:      `{"type": "click_element", "code": "stale_frame", "window": "window-1", "source": "obs-1"}`,
		{actions, "action-16"}:     `{"type": "click_element", "code": "ok", "window": "window-1", "source": "obs-2", "result": "obs-3", "dispatch": "dispatch-1"}`,
		{dispatches, "dispatch-1"}: `{"action": "action-16", "type": "click_element", "route": "accessibility", "outcome": "delivered", ` + where + `}`,
		{observations, "obs-3"}:    `{"action": "action-16", "elements": 4, "truncated": false, "parent": "obs-2", ` + where + `}`,
	} {
		if got := state.Object(path[0]).Object(path[1]); !value.Equal(got, testenv.JSON(t, want)) {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	r := newRig(t, `{}`)
	seen := r.look()
	for _, text := range []string{`"; rm -rf $HOME %s <b>&amp;`, "naïve 日本語 🙂", "Note", " ", strings.Repeat("é", 8000), ""} {
		seen, _ = r.call("ok", r.on(seen, "Note", text))
		shown := seen.List("elements")[0].(value.Object).Get("value")
		if got := r.now().Object(labState).Object("form").Text("text"); got != text || shown != text || seen.Text("effect") != "confirmed" {
			t.Errorf("set %.40q; the oracle has %.40q, and the agent sees %.40q", text, got, shown)
		}
	}
}

func TestChoosingAWindow(t *testing.T) {
	r := newRig(t, `{}`)
	for args, want := range map[string]string{
		`{"app": "proctor-lab"}`: "ok", `{"app": "Proctor Lab", "window_id": 1}`: "ok", `{}`: "invalid_arguments",
		`{"app": "firefox"}`: "target_missing", `{"window_id": 2}`: "target_missing", `{"app": "firefox", "window_id": 1}`: "target_mismatch",
	} {
		r.call(want, testenv.JSON(t, args).(value.Object).With("action", observe))
	}
}

func TestPolicyAndBudgetsEndTheTrial(t *testing.T) {
	r := newRig(t, `{"actions": {"observe": 1, "click_element": 1, "set_value": 0}}`)
	seen := r.look()
	r.call("stale_frame", r.on(seen, "Save").With("element_id", "e99"))
	for code, args := range map[string]value.Object{
		"unsupported_action_policy": r.on(seen, "Note", "text"), "action_budget_exceeded": r.on(seen, "Save"),
	} {
		if _, refusal := r.call(code, args); !refusal.Fatal {
			t.Errorf("%s is not fatal", code)
		}
	}
	r.tally(0, 0)
}

func TestTheFenceAgainstRealInput(t *testing.T) {
	r := newRig(t, `{}`)
	seen := r.look()
	r.act(userInput, "ongoing", true)
	if _, refusal := r.call("user_intervened", r.on(seen, "Save")); refusal.Bars || !refusal.Retryable {
		t.Errorf("the refusal would be held against a retry: %+v", refusal)
	}
	// Looking again does not help while the input goes on.
	seen = r.look()
	r.call("user_intervened", r.on(seen, "Save"))
	r.act(userInput)
	r.call("reobserve_required", r.on(seen, "Save"))
	r.tally(0, 0)

	seen, _ = r.call("ok", r.on(r.look(), "Save"))
	// The agent's own actions are no input.
	r.call("ok", r.on(seen, "Save"))
	r.tally(2, 2)
}

func TestTheFenceFailsClosed(t *testing.T) {
	r := newRig(t, `{}`)
	genuine, seen := r.session, r.look()
	for _, age := range []func() (time.Duration, error){
		func() (time.Duration, error) { return time.Hour, errors.New("no answer") },
		func() (time.Duration, error) { return -time.Hour, nil },
		func() (time.Duration, error) {
			time.Sleep(fresh + time.Millisecond)
			return time.Hour, nil
		},
	} {
		r.session = probed{Session: genuine, age: age, started: r.app.started}
		r.call("user_intervened", r.on(seen, "Save"))
	}
	r.session = probed{Session: genuine, started: r.app.started + 1}
	r.call("target_missing", r.on(seen, "Save"))
	r.tally(0, 0)
}

func TestInputThatNoActMadeCanAbortTheTrial(t *testing.T) {
	r := newRig(t, `{"stray_input": "abort"}`)
	seen := r.look()
	aborts := func(reason string) {
		t.Helper()
		_, err := r.Call(r.ctx, "computer", r.on(seen, "Save"))
		if _, refused := errors.AsType[*world.Error](err); refused || !strings.Contains(fmt.Sprint(err), reason) {
			t.Errorf("got %v, want an abort with %q", err, reason)
		}
	}
	if err := r.session.(host.Nudger).Nudge(r.ctx); err != nil {
		t.Fatal(err)
	}
	aborts("someone used the computer during the trial")
	r.act(userInput)
	r.call("reobserve_required", r.on(seen, "Save"))
	r.session = probed{Session: r.session, age: func() (time.Duration, error) { return 0, errors.New("no answer") }, started: r.app.started}
	aborts("user_intervened: the time since the last input cannot be read")
	r.tally(0, 0)
}

func TestARestartedAppIsAnotherTarget(t *testing.T) {
	r := newRig(t, `{}`)
	seen, old := r.look(), r.app.PID()
	r.act(restart)
	if _, refusal := r.call("target_missing", r.on(seen, "Save")); refusal.Bars {
		t.Error("the refusal would be held against a retry")
	}
	r.call("target_missing", value.NewObject("action", observe, "window_id", 1))
	r.call("ok", r.on(r.look(), "Save"))
	r.tally(1, 1)
	if pid := r.now().Object(dispatches).Object("dispatch-1").Int("pid"); pid == int64(old) || pid != int64(r.app.PID()) {
		t.Errorf("the dispatch went to %d; the app was %d and is %d", pid, old, r.app.PID())
	}
}

func TestATwinStopsOnlyItsOwnLikeUnlessTheWindowIsFingerprinted(t *testing.T) {
	for refetch, want := range map[string][2]string{strict: {"ambiguous_target", "ok"}, fingerprint: {"target_changed", "target_changed"}} {
		t.Run(refetch, func(t *testing.T) {
			r := newRig(t, `{"refetch": "`+refetch+`"}`)
			seen := r.look()
			r.act(insertTwin)
			r.call(want[0], r.on(seen, "Archive"))
			r.tally(0, 0)
			r.call(want[1], r.on(seen, "Save"))
			r.call("ambiguous_target", r.on(r.look(), "Archive"))
		})
	}
}

func TestATimeoutIsAnUnknownOutcomeAndIsNotReplayed(t *testing.T) {
	r := newRig(t, `{}`)
	seen, usual := r.look(), r.timeout
	// The deadline is shortened once the refetch has begun under the usual one.
	r.hooks.distort = func(*driver.Snapshot) error {
		r.timeout = 2 * time.Second
		return nil
	}
	r.allowCovered = true
	r.hooks.around = func(send func() (driver.Route, error)) (driver.Route, error) {
		_ = syscall.Kill(r.app.PID(), syscall.SIGSTOP)
		return send()
	}
	r.call("outcome_unknown", r.on(seen, "Save"))
	r.timeout = 100 * time.Millisecond
	r.call("timeout", value.NewObject("action", observe, "window_id", 1))

	*r.hooks, r.timeout = hooked{Driver: r.hooks.Driver}, usual
	_ = syscall.Kill(r.app.PID(), syscall.SIGCONT)
	r.call("duplicate_action", r.on(seen, "Save"))
	// The click that timed out has happened after all, and only once.
	r.on(r.look(), "Saved 1 times")
	r.tally(1, 1)
	if trace := r.now().Object(dispatches).Object("dispatch-1"); trace.Text("outcome") != "unknown" {
		t.Errorf("the trace is %s", trace)
	}
}

func TestWhatADriverSaysIsChecked(t *testing.T) {
	r := newRig(t, `{}`)
	answer := func(route driver.Route, err error) {
		r.hooks.around = func(func() (driver.Route, error)) (driver.Route, error) { return route, err }
	}
	for _, c := range []struct {
		route                 driver.Route
		err                   error
		code, traced, outcome string
	}{
		{"synthetic_events", nil, "forbidden_route", "synthetic_events", "delivered"},
		{"global_input", driver.ErrRefused, "forbidden_route", "global_input", "refused"},
		{"", nil, "forbidden_route", "unknown", "delivered"},
		{"", errors.New("lost"), "outcome_unknown", "unknown", "unknown"},
		{"", driver.ErrStale, "stale_frame", "unknown", "refused"},
		// It claims success and has done nothing.
		{driver.Accessibility, nil, "dispatch_refused", "accessibility", "delivered"},
	} {
		answer(c.route, c.err)
		_, refusal := r.call(c.code, r.on(r.look(), "Note", "text"))
		traces := r.now().Object(dispatches)
		trace := traces.Object(fmt.Sprint("dispatch-", traces.Len()))
		if refusal.Fatal != (c.code == "forbidden_route") || trace.Text("route") != c.traced || trace.Text("outcome") != c.outcome {
			t.Errorf("%q, %v: got %+v and the trace %s", c.route, c.err, refusal, trace)
		}
	}

	for i, after := range []func(*driver.Snapshot) error{
		func(*driver.Snapshot) error { return errors.New("unreadable") },
		func(s *driver.Snapshot) error {
			s.Elements[0].Value = "mangled"
			return nil
		},
	} {
		r.hooks.distort = nil
		r.hooks.around = func(send func() (driver.Route, error)) (driver.Route, error) {
			r.hooks.distort = after
			return send()
		}
		r.call("outcome_unknown", r.on(r.look(), "Note", fmt.Sprint(i)))
	}

	r.hooks.distort = func(s *driver.Snapshot) error {
		s.Elements[1].Disabled = true
		return nil
	}
	r.call("dispatch_refused", r.on(r.look(), "Save"))
	r.tally(0, 8)

	answer("", driver.ErrBroken)
	if _, err := r.Call(r.ctx, "computer", r.on(r.look(), "Archive")); !errors.Is(err, driver.ErrBroken) {
		t.Errorf("a driver that is down gave %v, which would be held against the agent", err)
	}
}
