package gate

import (
	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// CodeNotRun is the result of a call in a reply that was blocked or broke off.
const CodeNotRun = "not_run"

// A Withholder is a gate that can record a call which must not run.
type Withholder interface{ Withhold(call agent.Call) }

// Withhold records a call as attempted, without running it. The agent ends the
// trial straight afterwards.
func (g *Gate) Withhold(call agent.Call) {
	call, size := recordable(call)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.admit() != nil || g.countCall(size) != nil {
		return
	}
	refusal := &world.Error{Code: CodeNotRun, Message: "The reply that held this call was blocked or broke off."}
	g.append(record.Event{Kind: record.KindCall, Call: g.calls, Tool: call.Tool, Args: call.Args})
	g.append(record.Event{Kind: record.KindAuthorization, Call: g.calls, Tool: call.Tool, Authorization: &record.Authorization{Reason: "reply_not_usable"}})
	g.append(record.Event{Kind: record.KindResult, Call: g.calls, Tool: call.Tool, Result: &record.Result{Err: refusal}})
}
