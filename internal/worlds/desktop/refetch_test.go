package desktop

import (
	"errors"
	"testing"

	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

func TestRefetch(t *testing.T) {
	button := driver.Element{Token: "old", Role: "button", Label: "Pay", Depth: 2, Frame: driver.Frame{X: 1, Y: 1, Width: 9, Height: 9}}
	clock := driver.Element{Role: "label", Label: "12:00"}
	but := func(e driver.Element, change func(*driver.Element)) driver.Element {
		change(&e)
		return e
	}
	of := func(elements ...driver.Element) view { return view{Snapshot: &driver.Snapshot{Elements: elements}} }
	same := but(button, func(e *driver.Element) { e.Token = "new" })
	moved := but(same, func(e *driver.Element) { e.Frame.Y = 20 })
	nowhere := but(same, func(e *driver.Element) { e.Frame = driver.Frame{} })
	retitled, cut := of(same, clock), of(same, clock)
	retitled.native.Title, cut.Truncated = "Another", true

	for name, c := range map[string]struct {
		now           view
		strict, whole string
	}{
		"in another order":     {of(clock, same), "ok", "ok"},
		"listed twice":         {of(same, same, clock), "ok", "ok"},
		"the clock has ticked": {of(same, but(clock, func(e *driver.Element) { e.Label = "12:01" })), "ok", "target_changed"},
		"gone":                 {of(clock), "stale_frame", "target_changed"},
		"moved":                {of(moved, clock), "stale_frame", "target_changed"},
		"deeper":               {of(but(same, func(e *driver.Element) { e.Depth++ }), clock), "stale_frame", "target_changed"},
		"another value":        {of(but(same, func(e *driver.Element) { e.Value = "5" }), clock), "stale_frame", "target_changed"},
		"checked meanwhile":    {of(but(same, func(e *driver.Element) { e.Checked = true }), clock), "stale_frame", "target_changed"},
		"a twin":               {of(same, moved, clock), "ambiguous_target", "target_changed"},
		"twins with no place":  {of(nowhere, nowhere, clock), "ambiguous_target", "target_changed"},
		"another title":        {retitled, "target_changed", "target_changed"},
		"not read in full":     {cut, "capture_failed", "capture_failed"},
	} {
		for whole, want := range map[bool]string{false: c.strict, true: c.whole} {
			target, err := refetch(of(button, clock), c.now, button, whole)
			refusal, _ := errors.AsType[*world.Error](err)
			if got := (record.Result{Err: refusal}).Code(); got != want || err == nil && target.Token != "new" {
				t.Errorf("%s, fingerprint %t: got %s and the token %q, want %s", name, whole, got, target.Token, want)
			}
		}
	}
}
