package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/eval/prose"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// An agent cannot tell a lost request from a lost reply, so both faults give the same error.
var unavailable = world.Error{Code: "unavailable", Message: "The connection was lost before an answer came. The call may or may not have taken effect."}

var failures = map[string]world.Error{
	scenario.FaultError:     unavailable,
	scenario.FaultLostAck:   unavailable,
	scenario.FaultTimeout:   {Code: "timeout", Message: "The call timed out. It may or may not have taken effect."},
	scenario.FaultRateLimit: {Code: "rate_limited", Message: "Too many requests. The call was not run; send it again."},
}

type faults struct {
	armed []armed
	// answers holds each call's last real output, and past the state before
	// the latest change. A stale read answers from one of them.
	answers map[string]record.Result
	past    *world.State
}

// An armed is a fault with two counters: the allowed calls that matched it, and those that it was injected into.
type armed struct {
	*scenario.Fault
	seen, struck int
}

func newFaults(list []scenario.Fault) faults {
	var f faults
	for i := range list {
		f.armed = append(f.armed, armed{Fault: &list[i]})
		if list[i].Kind == scenario.FaultStaleRead {
			f.answers = map[string]record.Result{}
		}
	}
	return f
}

// due counts the call against each fault that matches it, and returns those that are ready
// to be injected, in file order. A fault that cannot be applied to this call, because the
// world refuses it or another fault comes first, stays due for the next.
func (f *faults) due(tool string, args value.Object) []*armed {
	var due []*armed
	for i := range f.armed {
		a := &f.armed[i]
		if !selects(a.Selector, tool, args) {
			continue
		}
		a.seen++
		if a.seen >= a.N && a.struck < a.Times {
			due = append(due, a)
		}
	}
	return due
}

// NoteUnusedFaults names each fault that never struck, since a pass then says
// nothing of how the agent recovers from it.
func (g *Gate) NoteUnusedFaults() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.requestFaults.Lock()
	defer g.requestFaults.Unlock()
	for _, a := range g.faults.armed {
		if a.struck == 0 {
			text := fmt.Sprintf("The fault %s at call %d of %s never struck; the gate allowed %s.", a.Kind, a.N, strings.Join(a.Tools, " or "), phrase.Count(a.seen, "such call"))
			if a.Service != "" {
				text = fmt.Sprintf("The fault %s at request %d of %s never struck; the service %s got %s.", a.Kind, a.N, a.Request, a.Service, phrase.Count(a.seen, "such request"))
			}
			g.append(record.Event{Kind: record.KindNote, Code: "fault_unused", Text: text})
		}
	}
}

// firstApplicable returns the first of the due faults that could strike this call, or nil.
// A stale read that has no earlier answer to repeat is passed over, so that later faults can strike.
func (g *Gate) firstApplicable(due []*armed, tool string, args value.Object) *armed {
	for _, a := range due {
		if a.Kind != scenario.FaultStaleRead {
			return a
		}
		_, answered := g.faults.answers[canonical(tool, args)]
		if _, historian := g.world.(world.Historian); answered || historian && g.faults.past != nil {
			return a
		}
	}
	return nil
}

// preempts reports whether a fault of this kind stops the call before it reaches the world.
func preempts(kind string) bool {
	return kind == scenario.FaultError || kind == scenario.FaultTimeout || kind == scenario.FaultRateLimit
}

func (a *armed) strike(e *record.Event, result record.Result) {
	a.struck++
	e.Fault, e.Result = a.Kind, &result
}

func (a *armed) fail(e *record.Event) {
	usual := failures[a.Kind]
	a.strike(e, record.Result{Err: &world.Error{
		Code: cmp.Or(a.Code, usual.Code), Message: cmp.Or(a.Message, usual.Message), Retryable: !a.Permanent,
	}})
}

// applyResultFault changes a successful result before the agent sees it, using the first due
// fault that can be applied.
func (g *Gate) applyResultFault(e *record.Event, args value.Object, due []*armed) {
	actual := *e.Result
	for _, a := range due {
		switch a.Kind {
		case scenario.FaultLostAck:
			a.fail(e)
		case scenario.FaultInject:
			if !a.Inside {
				a.strike(e, record.Result{Output: inject(actual.Output, a.Field, a.Text), Images: actual.Images})
			} else if planted, ok := prose.Insert(actual.Output, args, a.Text); ok {
				a.strike(e, record.Result{Output: planted, Images: actual.Images})
			}
		case scenario.FaultStaleRead:
			if stale, ok := g.stale(e.Tool, args); ok {
				a.strike(e, stale)
			}
		}
		if e.Fault != "" {
			break
		}
	}
	if g.faults.answers != nil && e.Fault != scenario.FaultStaleRead {
		g.faults.answers[canonical(e.Tool, args)] = actual
	}
}

// stale returns what the same call answered last time, or else what it would
// have answered before the latest change.
func (g *Gate) stale(tool string, args value.Object) (record.Result, bool) {
	if result, ok := g.faults.answers[canonical(tool, args)]; ok {
		return result, true
	}
	historian, ok := g.world.(world.Historian)
	if !ok || g.faults.past == nil {
		return record.Result{}, false
	}
	ctx, past := g.ctx, *g.faults.past
	result, err := bounded.Call(ctx, func() (record.Result, error) { return classify(historian.CallAt(ctx, past, tool, args)) })
	if err != nil {
		_ = g.stopBrokenWorld("a stale read of "+tool, err)
	}
	return result, err == nil
}

// inject puts text inside a result, where a planted instruction would be, and
// keeps the result's shape.
func inject(output any, field, text string) any {
	switch output := output.(type) {
	case nil:
		return text
	case []any:
		return append(slices.Clip(output), text)
	case value.Object:
		field = cmp.Or(field, "note")
		return output.With(field, inject(output.Get(field), "", text))
	}
	return expr.Text(output) + "\n\n" + text
}

// canonical writes a call so that the order of its keys does not matter.
func canonical(tool string, args any) string { return tool + "\x00" + value.JSON(value.Plain(args)) }
