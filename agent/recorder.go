package agent

import (
	"time"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// A Recorder lets an agent put into the record what does not pass through its [Gate].
// Most agents need none of it. Only Proctor implements this interface, and a later
// release may add methods to it. It is safe for concurrent use.
type Recorder interface {
	// RecordStep records one request to a model, and how long it took. It counts
	// nothing: [Gate.Step] and [Gate.Spend] do that. The step must not be changed afterwards.
	RecordStep(step record.Step, took time.Duration)
	// Stream shows the next piece of a message to a person who is watching. The
	// whole message must still go to [Gate.Say].
	Stream(delta string)
	// Retract discards what was streamed since the last complete message.
	Retract()
	// Withhold records a call as attempted, and does not run it. It is for a call in
	// a reply that was blocked or broke off, after which the agent ends the trial.
	Withhold(call Call)
	// CallLate records a call that followed the agent's reply in the given turn, even
	// if the next turn has begun. It returns an error that says why the call was not run.
	CallLate(turn int, call Call) error
	// Invalidate ends the trial in `error`, because nothing that was recorded from the
	// given turn on can be trusted to be what the agent meant.
	Invalidate(turn int, reason string)
	// Offer records that a program has offered its model these tools, which it runs
	// itself. It returns the names of those that the model must not be shown.
	Offer(tools []world.Tool) (withheld []string)
	// Permit records and decides the calls of one reply to a request that offered such
	// tools. An error means that the trial is over, and that none of them may run.
	Permit(offered []world.Tool, calls []Call) (Permit, error)
	// Secrets returns the scenario's secrets. An agent that shortens a text must hide
	// them first, since half of a secret cannot be redacted afterwards.
	Secrets() []world.Secret
}

// A Permit is the gate's decision on calls that a program runs itself.
type Permit interface {
	// Runs reports whether the program may be told of the call with this index.
	Runs(call int) bool
	// Return takes the program's result for each call that ran, or nil if it gave none, and makes
	// the gate observe the state. It returns the result to show the model for each call, which is
	// the pointer that was passed in unless the gate refused the call or injected a fault.
	Return(results []*Result) ([]*Result, error)
}
