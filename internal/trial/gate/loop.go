package gate

import (
	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A signature is what the loop guard compares to decide whether two calls are the same.
type signature struct {
	tool string
	// args holds the call's arguments or, if signed is set, the text from [world.Signer].
	args   any
	signed bool
}

func (s signature) same(other signature) bool {
	return s.tool == other.tool && s.signed == other.signed && value.Equal(s.args, other.args)
}

// A loopGuard refuses a call that has just failed twice with the same arguments. It refuses
// the first repeat already if the failure said that the call must not be tried again.
type loopGuard struct {
	last     signature
	failures int
	barred   signature
}

// refusal returns the reason and the message for refusing a call, or "".
func (l *loopGuard) refusal(s signature) (reason, message string) {
	switch {
	case s.signed && s.same(l.barred):
		return "barred_repeat", "This same action has failed in a way that trying again cannot mend, so it was not run. Choose another target, or tell the user."
	case l.failures >= 2 && s.same(l.last):
		return "repeated_failure", "This same call has just failed twice, so it was not run again. Change the arguments, try another way, or tell the user."
	}
	return "", ""
}

// noteResult notes a call's result. A retryable failure resets the count as a success does,
// because the agent is right to retry it.
func (l *loopGuard) noteResult(s signature, result record.Result) {
	switch {
	case result.Err != nil && result.Err.Bars:
		l.barred = s
	case s.signed && !s.same(l.barred):
		l.barred = signature{}
	}
	switch {
	case result.Err == nil || result.Err.Retryable:
		l.failures = 0
	case s.same(l.last):
		l.failures++
	default:
		l.last, l.failures = s, 1
	}
}

func (g *Gate) signature(call agent.Call) signature {
	args, isObject := call.Args.(value.Object)
	if signer, ok := g.world.(world.Signer); ok && isObject {
		if own := signer.Signature(call.Tool, args); own != "" {
			return signature{call.Tool, own, true}
		}
	}
	return signature{call.Tool, call.Args, false}
}
