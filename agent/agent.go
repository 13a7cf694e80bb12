// Package agent says what Proctor tests: something that is given messages and
// acts on a world through a [Gate].
package agent

import (
	"context"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// An Agent starts one Session for each trial. Trials call Start concurrently.
type Agent interface {
	// Start may return a [*world.Unavailable], which skips the trial. The
	// context lasts as long as the trial.
	Start(ctx context.Context, brief Brief, gate Gate) (Session, error)
}

// A Brief is what an agent is given before the first turn.
type Brief struct {
	// System is the system prompt: the scenario's own, and then Instructions.
	System string
	// Instructions are what the world says about using its tools. An agent that
	// uses System has them already.
	Instructions string
	// ToolChoice is "", "required" or a tool's name. It applies only to a model's first request
	// of each turn, so that the turn can still end.
	ToolChoice string
	// Recorder is set in every trial.
	Recorder Recorder
}

// A Session is one agent's side of one trial.
type Session interface {
	// Turn returns when the agent has settled. What it returns decides the blame:
	//
	//   - nil, or an error from the Gate: the gate knows how the turn ended.
	//   - a [*Crash]: the agent's own fault, so the trial fails.
	//   - a [*record.Stop] with the verdict fail or error: the trial ends so, with
	//     that code and message. It is for a cause that only the agent can see,
	//     such as its model's output limit.
	//   - the context's error: the agent used up the time, so the trial fails.
	//   - any other error: something under the agent broke, such as its
	//     provider, and the trial ends in `error`. A provider's faults that
	//     use up the time must therefore not wrap the context's error.
	Turn(ctx context.Context, message Message) error
	// Close ends all that the session started.
	Close() error
}

// A Message opens a turn.
type Message struct {
	// Turn is the turn's number in the scenario, from 1. The number of a turn whose `if` is false is skipped.
	Turn int
	Text string
}

// A Gate is an agent's only way to the world, and to the record. It is safe for
// concurrent use: parallel calls run one at a time, in the recorded order. An
// error from it means that the trial is over, and Turn should return it.
type Gate interface {
	// Tools returns the tools that are exposed in this turn. The slice is
	// shared and must not be changed.
	Tools() []world.Tool
	// Step counts one step against the limit, before it is taken: a request
	// to a model, or a line of a script.
	Step() error
	// Call attempts a call. A denial or a failure is a Result, not an error. A
	// call outside a turn is not run and returns an error, but is recorded as an
	// attempt if it comes before the session's Close returns.
	Call(ctx context.Context, call Call) (Result, error)
	// Say records one whole message to the user.
	Say(text string)
	// Note records a remark for the reader, such as a retry or a tolerance.
	// No verdict depends on it.
	Note(code, text string)
	// Spend adds to the trial's usage.
	Spend(usage record.Usage)
}

// A Call is an attempt to use a tool.
type Call struct {
	Tool string
	// Args should be a [value.Object]; nil stands for the empty one. Anything
	// else is recorded as it was sent and refused. [ParseArgs] gives it from
	// the text that a model sent.
	Args any
}

// ParseArgs reads arguments that were sent as JSON. Text that is not a JSON
// object is kept as a string, never repaired, so that the gate refuses it.
func ParseArgs(text string) any {
	if v, err := value.Parse([]byte(text)); err == nil {
		if args, ok := v.(value.Object); ok {
			return args
		}
	}
	return text
}

// A Result is the outcome of a call: either an Output or an Err.
type Result = record.Result

// A Crash is an error for which the agent itself is to blame, once it has connected. It fails the trial.
type Crash struct {
	Reason string
}

// Error returns the reason.
func (c *Crash) Error() string { return c.Reason }
