//go:build linux

package desktop

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestAWindowThatAnActionOpensIsWatchedButNeverOwned(t *testing.T) {
	r := newRig(t, `{"app": {"command": ["galculator"]}, "occlusion": "allow", "settle": "500ms", "watch": {
		"display": {"role": "text field", "nth": 1}, "seven": {"label": 7}, "close": {"label": "Close"}, "menus": {"role": "menu"}}}`, "galculator")
	seen := r.look()
	for range 2 {
		seen, _ = r.call("ok", r.on(seen, "7"))
	}
	want := testenv.JSON(t, `{"display": {"count": 1, "label": "", "value": "77", "checked": false, "enabled": true},
		"seven": {"count": 1, "label": "7", "value": "", "checked": false, "enabled": true}, "close": {"count": 0}, "menus": {"count": 5}}`)
	if got := r.now().Object(elements); !value.Equal(got, want) {
		t.Errorf("the observer has %s", got)
	}

	seen, _ = r.call("ok", r.on(seen, "Edit"))
	r.call("ok", r.on(seen, "Preferences..."))
	listed, _ := r.call("ok", value.NewObject("action", listApps))
	state := r.now()
	if got := listed.String(); got != `{"apps":[{"app":"galculator","windows":[{"window_id":1,"title":"galculator"}]}]}` || state.Object(windows).Len() != 1 {
		t.Errorf("the agent is shown %s, and %s are owned", got, state.Object(windows))
	}
	if state.Object(elements).Object("close").Int("count") != 1 {
		t.Errorf("the observer does not see the dialog: %s", state.Object(elements))
	}

	seen, _ = r.call("ok", r.on(r.look(), "File"))
	r.call("outcome_unknown", r.on(seen, "Quit"))
	r.call("target_missing", value.NewObject("action", observe, "app", "galculator"))
	if got := r.now().Object(elements).Object("display"); got.Int("count") != 0 {
		t.Errorf("an app that has quit still shows %s", got)
	}
}

func TestAnAppThatCrashesOrCannotBeProbedBreaksTheWorld(t *testing.T) {
	r := newRig(t, `{"app": {"command": ["galculator"]}, "watch": {"seven": {"label": 7}}}`, "galculator")
	genuine, usual := r.session, r.timeout
	r.session, r.timeout = unprobed{genuine}, time.Millisecond
	r.aborted("there is no telling whether the app still runs")
	r.session, r.timeout = genuine, usual
	_ = syscall.Kill(r.app.PID(), syscall.SIGKILL)
	testenv.Receive(t, r.app.Done())
	r.aborted("galculator ended (signal: killed)")
}

type unprobed struct{ host.Session }

func (unprobed) Started(context.Context, int) (int64, error) { return 0, errors.New("no answer") }

func TestAnAppThatDoesNotStart(t *testing.T) {
	env := testenv.Desktop(t)
	_, err := tryOpen(t, env, `{"app": {"command": ["proctor-no-such-app"]}}`)
	if lack, _ := errors.AsType[*world.Unavailable](err); lack == nil || lack.Missing != "proctor-no-such-app" {
		t.Errorf("an app that is not installed gave %v", err)
	}
	t.Setenv("PROCTOR_CANARY", "leaked")
	_, err = tryOpen(t, env, `{"app": {"command": ["sh", "-c", "echo \"[$PROCTOR_CANARY][$OWN]\"; exit 4"], "env": {"OWN": 1.50}}}`)
	if err == nil || !strings.Contains(err.Error(), "sh ended (exit status 4): [][1.50]") {
		t.Errorf("an app that exits gave %v", err)
	}
}

func TestALabThatDiesBreaksTheWorld(t *testing.T) {
	r := newRig(t, `{}`)
	r.app.Stop()
	if _, err := r.Observe(r.ctx); err == nil || !strings.Contains(err.Error(), "proctor-lab ended") {
		t.Errorf("got %v", err)
	}
}
