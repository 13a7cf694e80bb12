package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A mutation is a click or a new value, with the observation and the element that the agent named.
type mutation struct{ action, observation, element, text string }

func mutationOf(args value.Object) mutation {
	return mutation{args.Text("action"), args.Text("observation_id"), args.Text("element_id"), args.Text("value")}
}

// Signature implements [world.Signer]. It leaves out the ids and the element's position, so that
// repeating an action on a new observation, or on an identical element, counts as the same attempt.
func (d *desktop) Signature(_ string, args value.Object) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	m := mutationOf(args)
	if m.action != click && m.action != setValue || d.latest == nil || d.latest.id != m.observation {
		return ""
	}
	e := d.latest.element(m.element)
	if e == nil {
		return ""
	}
	return fmt.Sprintf("%q", []string{m.action, m.text, d.latest.window.id(), e.Role, e.Label, e.Value})
}

func (d *desktop) mutate(ctx context.Context, a *attempt) (any, error) {
	m := mutationOf(a.args)
	seen, err := d.bind(a, m)
	if err != nil {
		return nil, err
	}
	source := d.latest
	now, err := d.read(ctx, a.window)
	if err != nil {
		return nil, err
	}
	target, err := refetch(source.view, now, *seen, d.refetch == fingerprint)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(ready(m.action, target), d.uncovered(ctx, now.native, target), d.monitor.check()); err != nil {
		return nil, err
	}
	if err := d.fence(ctx, source.began); err != nil {
		return nil, err
	}
	if err := d.dispatch(ctx, a, m, now.native, target); err != nil {
		return nil, err
	}
	return d.readBack(ctx, a, m, target)
}

// placeholder fits what stands for redacted text in a record.
var placeholder = regexp.MustCompile(`^(\[secret:[\w.-]+\]|<text:\d+>)$`)

// bind checks that a mutation refers to the newest observation and has not been sent before. It
// returns the element as it was observed.
func (d *desktop) bind(a *attempt, m mutation) (*driver.Element, error) {
	known := d.state.Object(observations)
	if known.Has(m.observation) {
		a.source = m.observation
		for _, w := range d.owned {
			if w.id() == known.Object(m.observation).Text("window") {
				a.window = w
			}
		}
	}
	name, number := a.args.Text("app"), a.args.Int("window_id")
	switch {
	case known.Len() == 0:
		return nil, errUnobserved
	case d.sent[m]:
		return nil, errDuplicate
	case d.latest == nil || d.latest.id != m.observation:
		return nil, errSuperseded
	case name != "" && !d.answersTo(a.window, name), number != 0 && number != int64(a.window.number):
		return nil, world.Refuse(codeMismatch, "The observation is of window %d of %q.", a.window.number, d.appName(a.window))
	case placeholder.MatchString(m.text):
		return nil, errWithheld
	}
	if e := d.latest.element(m.element); e != nil {
		return e, nil
	}
	return nil, world.Refuse(codeStale, "The observation has no element %q. Quote an element_id from it.", m.element)
}

// ready refuses an element that is disabled or lacks the action. The app cannot be relied on for that:
// GTK reports success for a click on a disabled button, and really writes to a disabled field.
func ready(action string, e driver.Element) error {
	switch {
	case e.Disabled:
		return world.Refuse(codeRefused, "The element is disabled. Nothing was done.")
	case action == click && !e.Clickable, action == setValue && !e.Editable:
		return errUnsupported
	}
	return nil
}

// uncovered refuses an element that a person could not see.
func (d *desktop) uncovered(ctx context.Context, w driver.Window, e driver.Element) error {
	if d.allowCovered || !placed(e.Frame) || !placed(w.Frame) {
		return nil
	}
	x, y := e.Frame.X+e.Frame.Width/2, e.Frame.Y+e.Frame.Height/2
	if x < w.Frame.X || y < w.Frame.Y || x >= w.Frame.X+w.Frame.Width || y >= w.Frame.Y+w.Frame.Height {
		return world.Refuse(codeChanged, "The element lies outside its window. Nothing was done.")
	}
	stacker, ok := d.session.(host.Stacker)
	if !ok {
		return nil
	}
	soon, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	if top, err := stacker.Uppermost(soon, w.PID, x, y); err != nil || !top {
		return cmp.Or(ctx.Err(), error(errOccluded))
	}
	return nil
}

// dispatch invalidates the observation, sends the action once, and records it in the dispatches ledger.
func (d *desktop) dispatch(ctx context.Context, a *attempt, m mutation, w driver.Window, e driver.Element) (err error) {
	d.latest, d.sent[m] = nil, true
	soon, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	var route driver.Route
	if m.action == click {
		route, err = d.driver.Click(soon, w, e)
	} else {
		route, err = d.driver.SetValue(soon, w, e, m.text)
	}
	outcome, refusal := "delivered", undelivered(err)
	if refusal != nil {
		outcome = "refused"
	} else if err != nil {
		outcome = "unknown"
	}
	named := cmp.Or(string(route), "unknown")
	a.dispatch = d.nextID(dispatches, "dispatch")
	d.write(dispatches, a.dispatch, "action", a.id, "type", m.action, "window", a.window.id(), "pid", w.PID, "native_id", w.ID, "route", named, "outcome", outcome)

	switch {
	case route != driver.Accessibility && (route != "" || err == nil):
		return fatal("forbidden_route", "The action went by the route %s, and only accessibility is allowed.", named)
	case refusal != nil:
		return refusal
	case err == nil, errors.Is(err, driver.ErrBroken):
		return err
	}
	return cmp.Or(ctx.Err(), error(errUnknown))
}

// readBack returns the next observation, and for a value checks that it is there.
func (d *desktop) readBack(ctx context.Context, a *attempt, m mutation, target driver.Element) (any, error) {
	if err := bounded.Sleep(ctx, d.settle); err != nil {
		return nil, err
	}
	after, err := d.read(ctx, a.window)
	if _, refused := errors.AsType[*world.Error](err); refused {
		return nil, errUnknown
	} else if err != nil {
		return nil, err
	}
	// Only the app knows what a click should do, so its effect cannot be confirmed.
	effect := "unverifiable"
	if m.action == setValue && target.Role != driver.RolePassword {
		switch field := sameField(after.Elements, target); {
		case field != nil && field.Value == m.text:
			effect = "confirmed"
		case field != nil && field.Value == target.Value:
			return nil, world.Refuse(codeRefused, "The field kept its old text. Observe again before you go on.")
		default:
			return nil, world.Refuse(codeUnknown, "The field does not read back as the value that was sent. Observe to see what it holds.")
		}
	}
	return d.publish(a, after).With("effect", effect), nil
}
