package gate

import (
	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

const withheldReason = "reply_not_usable"

// WasWithheld reports whether events begin with a call that Withhold recorded.
func WasWithheld(events []record.Event) bool {
	return len(events) > 1 && events[1].Authorization != nil && events[1].Authorization.Reason == withheldReason
}

// Withhold implements [agent.Recorder]. The call gets the code of a late call, which
// is not run either.
func (g *Gate) Withhold(call agent.Call) {
	call, size := recordable(call)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.admit() != nil || g.countCall(size) != nil {
		return
	}
	refusal := &world.Error{Code: CodeLate, Message: "The reply that held this call was blocked or broke off."}
	g.append(record.Event{Kind: record.KindCall, Call: g.calls, Tool: call.Tool, Args: call.Args})
	g.append(record.Event{Kind: record.KindAuthorization, Call: g.calls, Tool: call.Tool, Authorization: &record.Authorization{Reason: withheldReason}})
	g.append(record.Event{Kind: record.KindResult, Call: g.calls, Tool: call.Tool, Result: &record.Result{Err: refusal}})
}
