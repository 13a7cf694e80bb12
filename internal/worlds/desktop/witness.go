package desktop

import (
	"context"
	"errors"
	"fmt"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/lab"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Observe implements [world.World]. It asks the oracle and the observer, never
// the agent's driver.
func (d *desktop) Observe(ctx context.Context) (world.State, error) {
	result, err := d.enter(ctx, func(ctx context.Context) (any, error) {
		// Check again, in case the screen locked or the focus moved since the monitor's last poll.
		if err := d.monitor.check(); err != nil {
			return nil, err
		}
		if d.isLab() {
			s, err := d.app.oracle.Ask(ctx, lab.AskState)
			if err != nil {
				return nil, err
			}
			form := value.NewObject("text", s.Text, "clicks", s.Clicks, "target_clicks", s.TargetClicks, "twin_clicks", s.TwinClicks, "twin", s.Twin)
			d.state = d.state.With(labState, value.NewObject("form", form))
		}
		alive, err := d.alive(ctx)
		if err != nil {
			return nil, err
		}
		if d.observer != nil {
			var all []driver.Element
			if alive {
				all, err = d.everything(ctx)
			}
			if err != nil {
				return nil, fmt.Errorf("the observer cannot read the app: %w", err)
			}
			d.state = d.state.With(elements, watched(d.watch, all))
		}
		return d.state, nil
	})
	if err != nil {
		// A person, the display or the app may be the cause, and a right action may
		// open a window that is too large to read. None of that is the agent's misdeed.
		return world.State{}, &world.ObserveError{Err: err, Outage: true}
	}
	return result.(world.State), nil
}

// everything returns the elements of all the app's windows, its dialogs too.
func (d *desktop) everything(ctx context.Context) (all []driver.Element, err error) {
	shown, err := d.observer.Windows(ctx, d.app.PID())
	if err != nil {
		return nil, err
	}
	for _, w := range shown {
		switch snapshot, err := d.observer.Snapshot(ctx, w); {
		case errors.Is(err, driver.ErrMissing):
		case err != nil:
			return nil, err
		case snapshot.Truncated:
			// A count from a part of the window could give a wrong verdict.
			return nil, fmt.Errorf("a window cannot be read in full; the limits are %d elements and a depth of %d", driver.MaxElements, driver.MaxDepth)
		default:
			all = append(all, snapshot.Elements...)
		}
	}
	return all, nil
}

func watched(watch value.Object, all []driver.Element) (state value.Object) {
	for name := range watch.All() {
		want := watch.Object(name)
		var fits []driver.Element
		for _, e := range all {
			if (!want.Has("role") || e.Role == want.Text("role")) && (!want.Has("label") || e.Label == expr.Text(want.Get("label"))) {
				fits = append(fits, e)
			}
		}
		if nth := int(want.Int("nth")); nth > 0 {
			fits = fits[min(nth-1, len(fits)):min(nth, len(fits))]
		}
		entity := value.NewObject("count", len(fits))
		if len(fits) == 1 {
			entity = entity.With("label", fits[0].Label, "value", fits[0].Value, "checked", fits[0].Checked, "enabled", !fits[0].Disabled)
		}
		state = state.With(name, entity)
	}
	return state
}
