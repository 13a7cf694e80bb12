package desktop

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/internal/worlds/desktop/lab"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// launchTime is how long an app may take to show its windows. It is long because on macOS the lab
// is compiled on first use.
const launchTime = 90 * time.Second

// A process is one launch of the app.
type process struct {
	*child.Process
	started int64
	// oracle is nil unless the app is the lab.
	oracle *lab.Oracle
}

// A window is one that the launcher found. The agent knows it by its number.
type window struct {
	driver.Window
	number  int
	process *process
}

func (w *window) id() string {
	if w == nil {
		return ""
	}
	return fmt.Sprint("window-", w.number)
}

func open(ctx context.Context, p platform, s *settings, getenv func(string) string) (world.World, error) {
	plan := p.plan(s, getenv)
	if err := host.Unmet(plan.needs); err != nil {
		return nil, err
	}
	session, err := p.host.Open(ctx, plan.options)
	if err != nil {
		return nil, err
	}
	d := &desktop{
		settings: s, session: session, program: plan.program, monitor: startMonitor(session),
		sent: map[mutation]bool{}, tried: map[string]int64{}, stopInput: func() {},
	}
	if _, err := d.enter(ctx, func(ctx context.Context) (any, error) { return nil, d.start(ctx, plan) }); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *desktop) start(ctx context.Context, plan plan) (err error) {
	for _, ledger := range ledgers {
		d.state = d.state.With(ledger, value.Object{})
	}
	display, app := ownDisplay, "command"
	if plan.options.Private {
		display = privateDisplay
	}
	if d.isLab() {
		app = "lab"
	}
	d.write(setup, "session", "driver", plan.driver.Name, "host", runtime.GOOS, "display", display, "app", app, "refetch", d.refetch, "budgets", d.budgets)
	// Most apps take the focus as they start, which on a private desktop
	// disturbs nobody.
	d.monitor.watchFocus = d.isLab() || !plan.options.Private

	if d.driver, err = plan.driver.Open(ctx, d.session, plan.options.Getenv); err != nil {
		return err
	}
	if d.watch.Len() > 0 {
		if d.observer, err = plan.observer.Open(ctx, d.session, plan.options.Getenv); err != nil {
			return err
		}
	}
	if err := d.launch(ctx); err != nil {
		return err
	}
	return d.awaitQuiet(ctx)
}

// launch starts the app and finds its windows. It is the only place that adds to d.owned.
func (d *desktop) launch(ctx context.Context) error {
	p, err := d.session.Launch(child.Spec{Command: d.program, Env: d.env, Pipes: d.isLab()})
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return &world.Unavailable{Missing: d.program[0], Advice: adviceForApp}
	} else if err != nil {
		return err
	}
	app := &process{Process: p}
	d.app = app
	d.monitor.guard(p.PID())

	soon, cancel := context.WithTimeout(ctx, launchTime)
	defer cancel()
	if d.isLab() {
		app.oracle = lab.NewOracle(p)
		if _, err := app.oracle.Ask(soon, lab.AskState); err != nil {
			return fmt.Errorf("starting the lab: %w", err)
		}
	}
	found, err := d.findWindows(soon)
	if err != nil {
		return err
	}
	if app.started, err = d.session.Started(ctx, p.PID()); err != nil {
		return err
	}
	id := d.nextID(processes, "process")
	d.write(processes, id, "pid", p.PID(), "started", app.started)
	for _, native := range found {
		w := &window{Window: native, number: len(d.owned) + 1, process: app}
		d.owned = append(d.owned, w)
		d.write(windows, w.id(), "process", id, "pid", w.PID, "native_id", w.ID)
	}
	return nil
}

// alive returns false if the app has quit, perhaps at the agent's request, or if its pid now
// belongs to another process. A crash, or a probe that fails on a running app, is an error, so that
// the agent is not blamed for it.
func (d *desktop) alive(ctx context.Context) (bool, error) {
	started, err := d.session.Started(ctx, d.app.PID())
	if err == nil {
		return started == d.app.started, nil
	}
	select {
	case <-d.app.Done():
	case <-ctx.Done():
		return false, ctx.Err()
	case <-time.After(d.timeout):
		return false, fmt.Errorf("there is no telling whether the app still runs: %s", err.Error())
	}
	if exit, ok := errors.AsType[*child.ExitError](d.app.Wait()); ok && !exit.Exited() {
		return false, errors.New(d.app.ExitReport())
	}
	return false, nil
}

// findWindows waits until the app shows the expected windows and they have stopped moving.
func (d *desktop) findWindows(ctx context.Context) ([]driver.Window, error) {
	titles, steady := d.titles, 3
	if d.isLab() {
		// The lab's oracle has already confirmed that its window is up.
		titles, steady = []string{lab.Title}, 1
	}
	var last []driver.Window
	var lack error
	for same := 0; ; {
		shown, err := d.driver.Windows(ctx, d.app.PID())
		if errors.Is(err, driver.ErrBroken) {
			return nil, err
		}
		var found []driver.Window
		if err == nil {
			found, err = pick(shown, titles)
		}
		if ctx.Err() == nil {
			lack = err
		}
		if !slices.Equal(found, last) {
			same, last = 0, found
		}
		same++
		if err == nil && same >= steady {
			return found, nil
		}
		select {
		case <-d.app.Done():
			return nil, fmt.Errorf("%s, before it showed a window; the command must be the app itself, not a launcher that exits", d.app.ExitReport())
		case <-ctx.Done():
			return nil, errors.Join(fmt.Errorf("%s did not get ready in time", d.program[0]), lack)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// pick returns the one window with each title, or all windows if there are no titles.
func pick(shown []driver.Window, titles []string) ([]driver.Window, error) {
	if len(shown) == 0 {
		return nil, errors.New("its process shows no window to accessibility")
	}
	if len(titles) == 0 {
		return shown, nil
	}
	var found []driver.Window
	var seen []string
	for _, w := range shown {
		seen = append(seen, w.Title)
	}
	for _, title := range titles {
		i := slices.Index(seen, title)
		if i < 0 || slices.Contains(seen[i+1:], title) {
			return nil, fmt.Errorf("exactly one window must have the title %q, and it shows %q", title, seen)
		}
		found = append(found, shown[i])
	}
	return found, nil
}
