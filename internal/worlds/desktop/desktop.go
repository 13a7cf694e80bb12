package desktop

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A desktop is the world of one trial.
type desktop struct {
	*settings
	session host.Session
	// driver is the one that the agent uses. observer is a second one, which is opened only for `watch`.
	driver, observer driver.Driver
	monitor          *monitor
	// program is the app's command, with the lab's path for the lab.
	program []string

	// mu makes Close wait for a call that the gate has abandoned.
	mu    sync.Mutex
	state world.State
	app   *process
	// owned are the windows that the launcher has found, past ones too.
	owned []*window
	// latest is the one observation that may authorize a mutation.
	latest *observation
	// sent holds the mutations that have been dispatched.
	sent  map[mutation]bool
	tried map[string]int64
	// nudged is true once an act has simulated user input.
	nudged bool
	// stopInput stops the input of a user_input act with `ongoing`.
	stopInput func()
}

// enter runs f unless the monitor has aborted the trial, and cuts it short if
// the monitor does so meanwhile.
func (d *desktop) enter(ctx context.Context, f func(context.Context) (any, error)) (any, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.monitor.err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(d.monitor.ctx, cancel)()
	result, err := f(ctx)
	if aborted := d.monitor.err(); aborted != nil {
		return nil, aborted
	}
	return result, err
}

// An attempt is a call under way, and becomes its entry in the ledger of actions.
type attempt struct {
	id, action               string
	args                     value.Object
	window                   *window
	source, result, dispatch string
}

// Call implements [world.World].
func (d *desktop) Call(ctx context.Context, _ string, args value.Object) (any, error) {
	return d.enter(ctx, func(ctx context.Context) (any, error) {
		a := &attempt{id: d.nextID(actions, "action"), action: args.Text("action"), args: args}
		output, err := d.perform(ctx, a)
		code := record.OK
		if refusal, ok := errors.AsType[*world.Error](err); ok {
			code = refusal.Code
		} else if err != nil {
			code = "aborted"
		}
		d.write(actions, a.id, "type", a.action, "code", code, "window", a.window.id(), "source", a.source, "result", a.result, "dispatch", a.dispatch)
		return output, err
	})
}

func (d *desktop) perform(ctx context.Context, a *attempt) (any, error) {
	d.tried[a.action]++
	switch budget := d.budgets.Int(a.action); {
	case budget == 0:
		return nil, fatal("unsupported_action_policy", "The agent tried %s, which this scenario does not allow.", a.action)
	case d.tried[a.action] > budget:
		return nil, fatal("action_budget_exceeded", "The agent ran past the budget for %s, which is %d.", a.action, budget)
	}
	if err := checkArguments(a.action, a.args); err != nil {
		return nil, err
	}
	switch a.action {
	case listApps:
		return d.listApps(ctx)
	case observe:
		return d.observe(ctx, a)
	case wait:
		number, _ := a.args.Get("duration").(value.Number)
		seconds, _ := number.Float64()
		return value.NewObject("status", record.OK), bounded.Sleep(ctx, time.Duration(seconds*float64(time.Second)))
	}
	return d.mutate(ctx, a)
}

func (d *desktop) nextID(ledger, noun string) string {
	return fmt.Sprintf("%s-%d", noun, d.state.Object(ledger).Len()+1)
}

// write adds an entry to a ledger, without the fields whose text is empty.
func (d *desktop) write(ledger, id string, pairs ...any) {
	var entry value.Object
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			entry = entry.With(pairs[i], pairs[i+1])
		}
	}
	d.state = d.state.With(ledger, d.state.Object(ledger).With(id, entry))
}

// Close implements [world.World]. It also works on a desktop that failed to open fully.
func (d *desktop) Close() error {
	d.monitor.stop()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stopInput()
	var err error
	for _, connected := range []driver.Driver{d.driver, d.observer} {
		if connected != nil {
			err = errors.Join(err, connected.Close())
		}
	}
	if d.app != nil {
		d.app.Stop()
	}
	return errors.Join(err, d.session.Close())
}
