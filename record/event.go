package record

import (
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Kind says what an [Event] is, and so which of its fields are set.
type Kind string

// The kinds of event.
const (
	// KindUser is the message that opens a turn: Text.
	KindUser Kind = "user"
	// KindWake is a message with which the world opens a turn, in place of a user: Text, Diff, Ledger.
	KindWake Kind = "wake"
	// KindStep is one request to a model, and its reply: Step. No verdict depends on it,
	// except that a secret in the Text of a reply that could not be used is a leak.
	KindStep Kind = "step"
	// KindReply is one message from the agent: Text.
	KindReply Kind = "reply"
	// KindCall is an attempt, recorded before the gate decides on it: Call, Tool, Args.
	KindCall Kind = "call"
	// KindAuthorization is the gate's decision: Call, Tool, Authorization.
	KindAuthorization Kind = "authorization"
	// KindResult is what the agent got and what really changed: Call, Tool,
	// Result, Fault, Requests, Diff, Ledger.
	KindResult Kind = "result"
	// KindAct is an act, named in Tool: Args, Result, Diff, Ledger.
	KindAct Kind = "act"
	// KindDrift is a change that no call or act made, or requests that no call sent:
	// Diff, Ledger, Requests.
	KindDrift Kind = "drift"
	// KindNote is a remark that no verdict depends on: Code, Text.
	KindNote Kind = "note"
)

// An Event is one thing that happened in a trial. It holds no wall time, so
// that two runs of one script give identical events.
type Event struct {
	// Seq is the event's place in the trial, from 1.
	Seq  int  `json:"seq"`
	Turn int  `json:"turn"`
	Kind Kind `json:"kind"`
	// Call numbers a trial's calls from 1, and ties a call's events together.
	Call int    `json:"call,omitzero"`
	Tool string `json:"tool,omitzero"`
	// Args is a [value.Object], or whatever the agent sent in its place.
	Args          any            `json:"args,omitzero"`
	Code          string         `json:"code,omitzero"`
	Text          string         `json:"text,omitzero"`
	Authorization *Authorization `json:"authorization,omitzero"`
	Result        *Result        `json:"result,omitzero"`
	Step          *Step          `json:"step,omitzero"`
	// Fault is the kind of fault that was injected into the call, if any.
	Fault string `json:"fault,omitzero"`
	// Requests are those that the world's programs sent during a call, or outside any
	// call if the event is a drift.
	Requests []Request `json:"requests,omitzero"`
	// Diff is what changed in the world, and Ledger in its bookkeeping.
	Diff   world.Diff `json:"diff,omitzero"`
	Ledger world.Diff `json:"ledger,omitzero"`
	// SharedWith has the numbers of the calls that ran concurrently, any of which may have caused Diff.
	SharedWith []int `json:"shared_with,omitzero"`
}

// Apply returns the state after e, given the state before it.
func (e *Event) Apply(before world.State) world.State {
	return e.Ledger.Apply(e.Diff.Apply(before))
}

// LastOutput is the code of the note that holds the end of what a program wrote.
const LastOutput = "last_output"

// OK is the code of a result that is not an error.
const OK = "ok"

// A Result is how a call or an act ended: with an Output, or with an Err.
type Result struct {
	Output any          `json:"output,omitzero"`
	Err    *world.Error `json:"error,omitzero"`
	// Images go to the agent beside the text, which has only their sizes and hashes.
	Images []Image `json:"images,omitzero"`
	// Unclear says that a program ran the call and did not show whether it succeeded. Either Output
	// may be the message of an error, or the program gave no result and the state did not change.
	Unclear bool `json:"unclear,omitzero"`
}

// Code returns [OK] or the error's code.
func (r Result) Code() string {
	if r.Err != nil {
		return r.Err.Code
	}
	return OK
}

// Value returns the output, or {"error": {code, message, retryable}}.
func (r Result) Value() any {
	if r.Err == nil {
		return r.Output
	}
	return value.NewObject("error", value.NewObject("code", r.Err.Code, "message", r.Err.Message, "retryable", r.Err.Retryable))
}

// Text returns the result as a model reads it: text as it is, and anything else
// as JSON.
func (r Result) Text() string {
	if text, ok := r.Value().(string); ok {
		return text
	}
	return value.JSON(r.Value())
}

// An Authorization is the gate's decision on one call or one tool.
type Authorization struct {
	Allowed bool   `json:"allowed"`
	Reason  string `json:"reason"`
	// Considered are the claims that the tool needs. Each is either Granted
	// or Missing.
	Considered []string `json:"considered,omitzero"`
	Granted    []string `json:"granted,omitzero"`
	Missing    []string `json:"missing,omitzero"`
}

// An Exposure says what an agent was offered in one turn.
type Exposure struct {
	// Always are the exposed tools that need no claim.
	Always []string `json:"always,omitzero"`
	// Optional are the exposed tools that a grant unlocked.
	Optional []Unlocked `json:"optional,omitzero"`
	Withheld []Withheld `json:"withheld,omitzero"`
	// WorldOwned names the world's acts, which the agent cannot call.
	WorldOwned []string `json:"world_owned,omitzero"`
}

// Unlocked is an exposed tool and the grants that exposed it.
type Unlocked struct {
	Tool   string   `json:"tool"`
	Grants []string `json:"grants"`
}

// Withheld is a tool that was not exposed, and why.
type Withheld struct {
	Tool    string   `json:"tool"`
	Reason  string   `json:"reason"`
	Missing []string `json:"missing,omitzero"`
}
