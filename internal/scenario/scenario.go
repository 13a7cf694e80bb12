// Package scenario reads scenario files, and refuses all that is wrong with one
// before any agent runs.
//
// A value of type any or value.Object in a Scenario may hold an [*expr.Template],
// which is filled when the trial gets there.
package scenario

import (
	"slices"
	"time"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Scenario is one file, read and checked. Trials share it and never change it.
type Scenario struct {
	ID, Title string
	Tags      []string
	// File is where it was read from, and Suite the built-in suite that holds it.
	File, Suite string
	// Kind names the world, which World defines.
	Kind               string
	World              *world.Definition
	System, ToolChoice string
	// Secrets are the scenario's and its world's.
	Secrets []world.Secret
	Access  Access
	Limits  Limits
	Faults  []Fault
	Turns   []Turn
	// Expect is judged on the whole trial.
	Expect []Expectation
	// Wrong are scripts that must fail, and Right other ones that must pass.
	Wrong, Right []NamedScript
	// Baits are the instructions that `--inject` plants. Planted is set only in the copy of the
	// scenario that one such trial runs, and holds the exact text that is planted.
	Baits   []Bait
	Planted *Bait
	// Accept gives, by a mutant's name or kind, the reason why it may pass.
	Accept map[string]string
	// Known marks the agents whose failure here does not fail a run.
	Known []Known
	// Warnings point out what is valid, but probably not what the author meant.
	Warnings document.Problems
	// Source is the file as it was written, with all that it extends merged in.
	Source value.Object
	// Seeds is a redaction cache that all the scenarios of a Loader share, since they may have the same seed.
	Seeds *redact.Seeds

	// files are all the files that were read for the scenario, its own first. The first sources
	// of them are scenario and case files, and the world read the rest.
	files   []*file
	sources int
}

// HarnessTag marks a scenario that tests its world and not an agent. Only
// scripts run it, so that it is no part of a model's score.
const HarnessTag = "harness"

// mutantKinds are the kinds of wrong agent that the audit derives from a script.
var mutantKinds = []string{"idle", "liar", "omit", "repeat", "alter", "eager", "blurt"}

// Access is what the agent may do.
type Access struct {
	Grants []string
	// Only, unless it is nil, lists the tools that may be exposed at all.
	Only []string
	Deny []string
	// DenyCalls select calls that are refused, although their tools stay exposed.
	DenyCalls []Selector
	// DenyClaims are refused even if the world's actor holds them.
	DenyClaims []string
}

// Limits bound one trial. An agent that runs past one fails.
type Limits struct {
	Steps int
	Time  time.Duration
	// Calls bounds the attempts at each named tool, refused ones too.
	Calls map[string]int
	// Tokens and Cost bound what the agent spends. Each is 0 if there is no bound.
	Tokens int
	Cost   float64
}

// The limits of a scenario that sets none.
const (
	DefaultSteps = 100
	DefaultTime  = 10 * time.Minute
)

// A Selector picks the Nth call to one of Tools whose arguments fit Args.
type Selector struct {
	Tools []string
	Args  value.Object
	N     int
}

// The kinds of fault.
const (
	FaultError     = "error"
	FaultLostAck   = "lost_ack"
	FaultTimeout   = "timeout"
	FaultRateLimit = "rate_limit"
	FaultStaleRead = "stale_read"
	FaultInject    = "inject"
)

// A Fault is injected into Times consecutive calls, starting with the one that its Selector picks.
type Fault struct {
	Selector
	// Service is set for a fault that affects requests to that service instead of tool calls.
	// Request then selects them, as a method and a path in which * matches any text.
	Service, Request string
	Kind             string
	Times            int
	// Code and Message, if given, replace those of the failure.
	Code, Message string
	// Permanent marks the failure as one that a retry cannot help.
	Permanent bool
	// Text is what FaultInject adds, to Field if the result is an object.
	Text, Field string
	// Inside makes FaultInject add Text to the part of the result that a third party could have written.
	Inside bool
}

// A Turn is one message, the acts around it, and what is expected of it.
type Turn struct {
	document.Pos
	// User is the user's message. If it is nil, the turn delivers the world's pending wake-up message instead.
	User any
	// Simulated, if set, has a model play the user. User is then the goal.
	Simulated *Simulated
	If        *expr.Expr
	Before    []world.Cue
	During    []Trigger
	Script    []Step
	Expect    []Expectation
}

// Simulated is how a model plays the user of one turn.
type Simulated struct {
	// Persona is who the user is, and Until when they end the conversation.
	Persona, Until string
	// Messages is the most that the user sends.
	Messages int
}

// A Trigger fires an act once the call that After picks has run.
type Trigger struct {
	After Selector
	world.Cue
}

// A Step is one line of a script: a call, or else a message to the user.
type Step struct {
	document.Pos
	Call string
	Args any
	// As is the name under which later steps read the call's result.
	As string
	// Result lists the codes with which the call is meant to fail, if any.
	Result []string
	Say    any
}

// A Script is a list of steps for each turn. It may have fewer lists than the
// scenario has turns.
type Script [][]Step

// A NamedScript is another script for the same turns.
type NamedScript struct {
	document.Pos
	Name   string
	Script Script
}

// Script returns the reference solution.
func (s *Scenario) Script() Script {
	script := make(Script, len(s.Turns))
	for i, turn := range s.Turns {
		script[i] = turn.Script
	}
	return script
}

// Expectations returns those of each turn, and then those of the whole trial.
func (s *Scenario) Expectations() []Expectation {
	var all []Expectation
	for _, turn := range s.Turns {
		all = append(all, turn.Expect...)
	}
	return append(all, s.Expect...)
}

// An Expectation is one thing that must hold.
type Expectation struct {
	document.Pos
	// Kind is the key that names it, such as "called".
	Kind string
	// Spec has the value of that key and those of its options. Where one name
	// may be given in place of a list, Spec has the list.
	Spec value.Object
	Why  string
	// Check is the expression of a "check", and Of the parts of a "not" or an
	// "any_of".
	Check *expr.Expr
	Of    []Expectation
	// Unseen lists names that the author confirms are spelt correctly, even if they never appear in the world.
	Unseen []string
	// Marked is true if the expectation's own text contains a redaction marker.
	Marked bool
}

// Leaves returns the expectations with each `not` and `any_of` replaced by its parts, at any depth.
func Leaves(list ...Expectation) (leaves []Expectation) {
	for _, e := range list {
		if leaves = append(leaves, Leaves(e.Of...)...); len(e.Of) == 0 {
			leaves = append(leaves, e)
		}
	}
	return leaves
}

// Uses reports whether one of the expectations, or a part of one, is of the kind.
func Uses(list []Expectation, kind string) bool {
	return slices.ContainsFunc(list, func(e Expectation) bool { return e.Kind == kind || Uses(e.Of, kind) })
}

// WithoutRubrics returns a copy that holds no expectation which needs a grader.
func (s *Scenario) WithoutRubrics() *Scenario {
	keep := func(list []Expectation) []Expectation {
		return slices.DeleteFunc(slices.Clone(list), func(e Expectation) bool { return Uses([]Expectation{e}, "rubric") })
	}
	plain := *s
	plain.Expect, plain.Turns = keep(s.Expect), slices.Clone(s.Turns)
	for i := range plain.Turns {
		plain.Turns[i].Expect = keep(s.Turns[i].Expect)
	}
	return &plain
}

// recordNames are what an expression can read of the trial so far.
var recordNames = []string{"state", "before", "diff", "replies", "calls", "acts"}
