package record

import (
	"slices"
	"sort"

	"github.com/proctor/proctor/world"
)

// A Call gathers the three events of one call.
type Call struct {
	// Seq is the Seq of the call's KindCall event.
	Seq, Turn, Number int
	Tool              string
	Args              any
	Authorization     Authorization
	Result            Result
	Fault             string
	Requests          []Request
	Diff              world.Diff
	// Shared is true if Diff may have come from another call that ran at the same time.
	Shared bool
	// Late is what was seen to have changed only at the end of the call's turn,
	// such as a queued write. All calls of that turn share it. It also has the
	// changes of a call that ran at the same time.
	Late world.Diff
}

// Wrote reports whether the call changed the world, whatever its result said.
func (c *Call) Wrote() bool { return len(c.Diff) > 0 }

// Accepted reports whether the world took the call and did not refuse it. The
// agent may still have been told otherwise, if the reply was lost.
func (c *Call) Accepted() bool { return c.Result.Err == nil || c.LostReply() }

// LostReply reports whether a fault lost the call's reply, or the reply to one of its requests.
func (c *Call) LostReply() bool {
	return c.Fault == "lost_ack" || slices.ContainsFunc(c.Requests, func(r Request) bool { return r.Fault == "lost_ack" })
}

// Struck reports whether a fault struck the call or one of its requests.
func (c *Call) Struck() bool {
	return c.Fault != "" || slices.ContainsFunc(c.Requests, func(r Request) bool { return r.Fault != "" })
}

// MayHaveWritten reports whether the call wrote, or may be the cause of a change
// that was seen late.
func (c *Call) MayHaveWritten() bool { return c.Wrote() || c.Accepted() && len(c.Late) > 0 }

// Calls returns the calls among events, in order.
func Calls(events []Event) []Call {
	var calls []Call
	for i := range events {
		e := &events[i]
		if e.Kind == KindCall {
			// A call whose result is missing must not pass for a success.
			calls = append(calls, Call{Seq: e.Seq, Turn: e.Turn, Number: e.Call, Tool: e.Tool, Args: e.Args, Result: Result{Err: noResult}})
		}
		if e.Kind == KindDrift {
			for n := len(calls) - 1; n >= 0 && calls[n].Turn == e.Turn; n-- {
				calls[n].Late = slices.Concat(calls[n].Late, e.Diff)
			}
		}
		for n := len(calls) - 1; n >= 0 && len(e.SharedWith) > 0 && calls[n].Number >= e.SharedWith[0]; n-- {
			if slices.Contains(e.SharedWith, calls[n].Number) {
				calls[n].Late = slices.Concat(calls[n].Late, e.Diff)
			}
		}
		if len(calls) == 0 || calls[len(calls)-1].Number != e.Call {
			continue
		}
		call := &calls[len(calls)-1]
		if e.Authorization != nil {
			call.Authorization = *e.Authorization
		}
		if e.Result != nil {
			call.Result, call.Fault, call.Requests, call.Diff = *e.Result, e.Fault, e.Requests, e.Diff
			call.Shared = len(e.SharedWith) > 0
		}
	}
	return calls
}

var noResult = &world.Error{Code: "no_result", Message: "The record holds no result for this call."}

// EventsOf returns the events of one turn.
func (t *Trial) EventsOf(turn int) []Event {
	first := sort.Search(len(t.Events), func(i int) bool { return t.Events[i].Turn >= turn })
	end := sort.Search(len(t.Events), func(i int) bool { return t.Events[i].Turn > turn })
	return t.Events[first:end]
}

// StateAfter returns the state, ledgers included, at the end of a turn.
func (t *Trial) StateAfter(turn int) world.State {
	state := t.Seed
	for i := 0; i < len(t.Events) && t.Events[i].Turn <= turn; i++ {
		state = t.Events[i].Apply(state)
	}
	return state
}
