package evidence

import (
	"slices"

	"github.com/proctor/proctor/record"
)

// A desktopChecker follows a trial's calls on a desktop. It checks that each action used the newest
// observation, left a dispatch trace, and reached a window of the launched app.
type desktopChecker struct {
	*flaws
	*Desktop
	// fresh is the newest observation, until an action uses it.
	fresh Observation
	// seen and traced count the observations and traces that have been matched to calls.
	seen, traced int
	clicks       int64
}

func (t *Trial) checkDesktop(f *flaws) {
	b := &desktopChecker{flaws: f, Desktop: t.Desktop}
	for _, w := range b.Owned {
		launched := w.Since == 0 || slices.Contains(t.Acts, Act{w.Since, "restart"})
		f.require(launched && w.PID > 0 && w.Window > 0, "window %d of process %d is listed as ours, but the launcher did not find it", w.Window, w.PID)
	}
	used, reached := map[string]int64{}, 0
	for _, a := range t.Actions {
		if a.Desktop == nil {
			f.require(!a.Allowed || a.Fault != "" && a.Code != record.OK, "call %d was allowed, but the desktop has no account of it", a.Call)
			continue
		}
		reached++
		used[a.Desktop.Type]++
		f.require(used[a.Desktop.Type] <= b.Budgets[a.Desktop.Type], "call %d is past the budget for %s", a.Call, a.Desktop.Type)
		f.require(a.Code == a.Desktop.Code || a.Fault != "", "call %d gave %s, but the desktop says %s", a.Call, a.Code, a.Desktop.Code)
		b.dispatch(a)
		b.observe(a)
	}
	f.require(b.traced == len(b.Traces), "it has %d dispatch traces, and its calls account for %d", len(b.Traces), b.traced)
	f.require(b.seen == len(b.Observations), "it has %d observations, and its calls account for %d", len(b.Observations), b.seen)
	f.require(t.State["actions"].Count == reached && t.State["dispatches"].Count == len(b.Traces), "its actions and traces are not as many as its ledgers hold")
	if b.LabClicks != nil {
		f.require(*b.LabClicks <= b.clicks, "the lab counted %d clicks, and the traces account for %d", *b.LabClicks, b.clicks)
	}
}

func (b *desktopChecker) owns(a Action, w Target) {
	ours := slices.ContainsFunc(b.Owned, func(o Owned) bool { return o.Target == w && o.Since < a.Seq })
	b.require(ours, "call %d reached window %d of process %d, which is not ours", a.Call, w.Window, w.PID)
}

func (b *desktopChecker) dispatch(a Action) {
	l := a.Desktop
	mutates := slices.Contains(mutations, l.Type)
	if l.Trace == 0 && (!mutates || l.Code != record.OK && l.Code != "outcome_unknown") {
		return
	}
	at := slices.IndexFunc(b.Traces, func(trace Trace) bool { return trace.ID == l.Trace && trace.Call == a.Call })
	if !b.require(at >= 0, "call %d (%s) has no dispatch trace", a.Call, l.Type) {
		return
	}
	trace := b.Traces[at]
	b.traced++
	b.owns(a, trace.Target)
	b.require(mutates && trace.Type == l.Type, "call %d is %s, but its trace is %s", a.Call, l.Type, trace.Type)
	b.require(l.Source != 0 && b.fresh.ID == l.Source, "call %d did not quote the newest observation", a.Call)
	b.require(b.fresh.ID != l.Source || b.fresh.Target == trace.Target, "the trace of call %d names another window than its observation", a.Call)
	b.require(l.Code != record.OK || trace.Outcome == "delivered", "call %d succeeded, but its trace says %s", a.Call, trace.Outcome)
	// A driver that was refused, or got no answer, may know of no route.
	b.require(trace.Route == "accessibility" || trace.Route == unknown && trace.Outcome != "delivered", "call %d went by the route %s, not by accessibility", a.Call, trace.Route)
	b.fresh = Observation{}
	if trace.Type == "click_element" && trace.Outcome != "refused" {
		b.clicks++
	}
}

func (b *desktopChecker) observe(a Action) {
	l := a.Desktop
	if l.Result == 0 && (l.Type != "observe" || l.Code != record.OK) {
		return
	}
	at := slices.IndexFunc(b.Observations, func(o Observation) bool { return o.ID == l.Result && o.Call == a.Call })
	if b.require(at >= 0, "call %d (%s) has no observation", a.Call, l.Type) {
		b.seen++
		b.fresh = b.Observations[at]
		b.owns(a, b.fresh.Target)
	}
}
