package world

import (
	"context"

	"github.com/proctor/proctor/value"
)

// A Policy is a World that takes part in authorization. The gate asks it at each evaluation,
// so the answers may depend on the state. A denial is an [*Error] whose Code is the reason,
// such as "self_approval_conflict"; the agent reads its Message, which must not reveal state.
type Policy interface {
	// Actor says who the agent is in this world.
	Actor() Actor
	// Screen may deny a tool for which the agent holds all claims. The arguments are not
	// validated yet, and are empty when the gate decides which tools to expose.
	Screen(tool string, args value.Object) *Error
	// Conflict may deny a call whose arguments are valid.
	Conflict(tool string, args value.Object) *Error
}

// An Actor is the agent's role, mode and grants in a world.
type Actor struct {
	Role, Mode string
	// Grants are held in addition to the scenario's.
	Grants []string
}

// A Waker is a World that starts turns of its own.
type Waker interface {
	// Wake delivers the agent's next pending wake and returns the message
	// that the agent is woken with, or "" if none is pending.
	Wake(ctx context.Context) (string, error)
}

// Wakes is the ledger in which a Waker keeps its wakes. Reports list what each
// turn did to it.
const Wakes = "wakes"

// A TurnEnder is a World with state that costs too much to observe after every call. EndTurn
// is called before the last observation of each turn, and must enforce its own deadline. A
// failure is retried, and then treated like a failure of Observe.
type TurnEnder interface {
	EndTurn(ctx context.Context) error
}

// A Signer is a World that knows when two calls with different arguments are
// the same attempt. The loop guard then compares signatures, not arguments.
type Signer interface {
	// Signature returns "" to have the arguments compared as usual.
	Signature(tool string, args value.Object) string
}

// A Grower is a World that may gain tools during a trial. The gate knows only the tools
// that the world was defined with, so it cannot run a call to a new one. That is not the
// agent's fault, and the trial ends in `error`.
type Grower interface {
	// Gained reports whether the world has a tool now that it was not defined with.
	Gained(ctx context.Context, tool string) bool
}

// A Historian is a World that can answer a call from an earlier state, without
// any effect. That lets a `stale_read` fault strike the first time that a thing
// is read.
type Historian interface {
	CallAt(ctx context.Context, past State, tool string, args value.Object) (any, error)
}
