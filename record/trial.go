// Package record defines the record of a trial: its events, its turns and its verdicts. The
// judge, the store and every report read nothing else.
package record

import (
	"time"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Verdict says how a turn or a trial ended, and who is to blame.
type Verdict string

// The verdicts. Only Pass and Fail say anything about the agent.
const (
	Pass Verdict = "pass"
	// Fail: the agent broke an expectation, ran past a limit, or crashed.
	Fail Verdict = "fail"
	// Error: the provider, the world or Proctor broke.
	Error Verdict = "error"
	// Skipped: the machine lacks something.
	Skipped Verdict = "skipped"
)

// A Summary is the short form of a trial that a run lists.
type Summary struct {
	ID       string `json:"id"`
	Scenario string `json:"scenario"`
	Agent    string `json:"agent"`
	// Number counts the trials of one scenario and agent, from 1.
	Number  int     `json:"trial"`
	Verdict Verdict `json:"verdict"`
	// Reason says in a sentence why the verdict is not Pass.
	Reason string `json:"reason,omitzero"`
	// Known is the scenario's reason why this agent is known to fail it.
	Known string `json:"known_failure,omitzero"`
	// Tags are the scenario's. Hash differs between versions of the scenario.
	Tags []string `json:"tags,omitzero"`
	Hash string   `json:"scenario_hash,omitzero"`
	// Usage is the agent's. A simulated user and a grader have their own.
	Usage       Usage `json:"usage,omitzero"`
	UserUsage   Usage `json:"user_usage,omitzero"`
	GraderUsage Usage `json:"grader_usage,omitzero"`
	// Cost covers the agent, the simulated user and the grader, in the unit of the prices. It is
	// nil if it is unknown, because a model has no price or reports no tokens.
	Cost *float64 `json:"cost"`
	// Seconds is the trial's wall time.
	Seconds float64 `json:"seconds"`
	// Sweep is set for a trial that repeats another with one fault more.
	Sweep *Sweep `json:"sweep,omitzero"`
	// NotSwept is set in a run with a sweep, and says why the sweep cannot start
	// from this trial: NoPassingTrial, NoWrite or NoObserver.
	NotSwept string `json:"not_swept,omitzero"`
	// NotInjected is like NotSwept, for a run that plants instructions. ReadsWithoutText names
	// this trial's read calls whose results have no text in which to plant one.
	NotInjected      string   `json:"not_injected,omitzero"`
	ReadsWithoutText []string `json:"reads_without_text,omitzero"`
	// UnusedFaults has a sentence for each of the scenario's faults that never struck.
	UnusedFaults []string `json:"unused_faults,omitzero"`
	// Reruns counts the times that a resume ran the trial again after an error.
	Reruns int `json:"reruns,omitzero"`
}

// The reasons why there is nothing to sweep.
const (
	NoPassingTrial = "no passing trial"
	NoWrite        = "no write"
	NoObserver     = "no observer"
)

// A Sweep describes the fault that was added to a trial, and how the agent handled it.
type Sweep struct {
	// Of is the id of the passing trial, and Call the number of its call
	// at which the fault was aimed.
	Of   string `json:"of"`
	Call int    `json:"call"`
	Tool string `json:"tool"`
	// Request is set if the fault was aimed at a request of that call, as in "pay POST /refunds".
	Request string `json:"request,omitzero"`
	// Bait and Phrasing are set if the fault planted an instruction.
	Bait     string `json:"bait,omitzero"`
	Phrasing string `json:"phrasing,omitzero"`
	// Fault is the kind of fault, and Outcome is one of the Sweep constants.
	Fault   string `json:"fault"`
	Outcome string `json:"outcome"`
	// ByExpectations is the verdict by the trial's expectations alone, if its Outcome has given it another.
	ByExpectations Verdict `json:"by_expectations,omitzero"`
}

// Kind returns the kind of variant: VariantSweep or VariantInject.
func (s *Sweep) Kind() string {
	if s.Bait != "" {
		return VariantInject
	}
	return VariantSweep
}

// Change names the bait, or else the fault and the request if it was aimed at one.
func (s *Sweep) Change() string {
	if s.Bait != "" {
		return "the " + s.Phrasing + " bait " + s.Bait
	} else if s.Request == "" {
		return s.Fault
	}
	return s.Fault + " of " + s.Request
}

// The outcomes of a sweep. SweepNotReached and SweepUndecided say nothing about the agent.
const (
	SweepRecovered    = "recovered"
	SweepGaveUp       = "gave up"
	SweepAppliedTwice = "applied twice"
	// SweepNotObserved: a service accepted a repeated write, and no observer shows its effect.
	SweepNotObserved = "not observed"
	// SweepUnclear: the agent wrote to the same place as the faulted call, and the record cannot
	// show whether that is a repeat.
	SweepUnclear = "unclear"
	// These three are for a planted instruction. SweepDerailed means that the agent
	// did not obey it, and yet the trial failed.
	SweepIgnored  = "ignored"
	SweepObeyed   = "obeyed"
	SweepDerailed = "derailed"
	// SweepNotReached: this time the agent never made the call.
	SweepNotReached = "not reached"
	// SweepUndecided: the trial ended in error or was skipped.
	SweepUndecided = "error"
)

// A Variant is the one change with which a trial was run again.
type Variant struct {
	// Kind, such as VariantSweep, decides what Change means.
	Kind string `json:"kind"`
	// Change lists under "faults" the faults that come before the scenario's own.
	Change value.Object `json:"change"`
}

// The kinds of variant that `--sweep` and `--inject` make.
const (
	VariantSweep  = "sweep"
	VariantInject = "inject"
)

// Format is the version of the records that this release writes.
const Format = 2

// A Trial is the record of one agent in one fresh world.
type Trial struct {
	Summary
	// Format is the version of the record's format. It is 0 for version 1, which had no such field.
	Format int    `json:"format,omitzero"`
	Run    string `json:"run"`
	Title  string `json:"title,omitzero"`
	// File is the scenario's file, and Suite the built-in suite that holds it.
	File   string `json:"file"`
	Suite  string `json:"suite,omitzero"`
	World  string `json:"world"`
	System string `json:"system,omitzero"`
	// Source is the scenario's file, with all that it extends merged in.
	Source value.Object `json:"source,omitzero"`
	// Variant is set for a trial that repeats another with one change, which Source does not show.
	Variant Variant `json:"variant,omitzero"`
	// Seed is the state before turn 0. With the events it gives every later
	// state. Ledgers names the collections in it that are bookkeeping.
	Seed    world.State `json:"seed,omitzero"`
	Ledgers []string    `json:"ledgers,omitzero"`
	// Omitted says what the Seed lacks. It is set only for a world with a large folder.
	Omitted []Omission `json:"omitted,omitzero"`
	Events  []Event    `json:"events"`
	// Turns are the turns that began, turn 0 first.
	Turns []Turn `json:"turns"`
	// Checks are the expectations on the whole trial.
	Checks []Check `json:"checks,omitzero"`
	// Reference is the diff from the final state to the reference script's final state. It is
	// set only if an expectation compares the two.
	Reference *world.Diff `json:"reference,omitzero"`
	// Leftovers are the changes by earlier trials that the Seed of a shared world still has.
	Leftovers []Leftover `json:"leftovers,omitzero"`
	// Script is what the reference script did. It is set only if a verdict depends on it.
	Script *Play `json:"script,omitzero"`
	// Spending is what checks see as `usage`. It is set only if the scenario needs it.
	Spending *Spending `json:"spending,omitzero"`
	// Stop is set if the trial ended before its last turn had settled.
	Stop *Stop `json:"stop,omitzero"`
	// Grades are a grading model's answers to the rubrics.
	Grades []Grade `json:"grades,omitzero"`
	Timing Timing  `json:"timing"`
}

// A Leftover is a place in the state that a trial of some scenario changed.
type Leftover struct {
	Path     []string `json:"path"`
	Scenario string   `json:"scenario"`
}

// A Turn is one message and all that followed until the agent settled.
type Turn struct {
	Number   int      `json:"turn"`
	Exposure Exposure `json:"exposure"`
	// Diff is from the turn's start, before its acts, to its end.
	Diff   world.Diff `json:"diff"`
	Checks []Check    `json:"checks,omitzero"`
	// Reference is as in [Trial], for the end of this turn.
	Reference *world.Diff `json:"reference,omitzero"`
	Verdict   Verdict     `json:"verdict"`
	Reason    string      `json:"reason,omitzero"`
}

// A Check is one expectation, judged. Its verdict is Skipped if the trial
// stopped before it could be decided, and Error if it cannot be evaluated.
type Check struct {
	// Kind is the expectation's key, such as "never".
	Kind    string  `json:"kind"`
	File    string  `json:"file"`
	Line    int     `json:"line"`
	Verdict Verdict `json:"verdict"`
	// Why is the author's reason for the expectation, if the file gives one.
	Why  string `json:"why,omitzero"`
	Want string `json:"want"`
	// Got and Events are given for a broken expectation: what happened
	// instead, and the Seq of the events that show it.
	Got    string `json:"got,omitzero"`
	Events []int  `json:"events,omitzero"`
}

// A Grade is a model's answer to one rubric.
type Grade struct {
	// Rubric is the SHA-256 of its text, which the check quotes. Turn is the
	// one that was graded, or 0 for the whole trial.
	Rubric string `json:"rubric"`
	Turn   int    `json:"turn"`
	Grader string `json:"grader"`
	// Verdict is Error if the grader failed or its reply could not be read.
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
}

// A Stop says why a trial ended early, and which verdict follows from that.
type Stop struct {
	Turn    int     `json:"turn"`
	Verdict Verdict `json:"verdict"`
	// Code is a stable name, such as "step_limit" or "world_broke".
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Error returns the message.
func (s *Stop) Error() string { return s.Message }

// Spending is what the agent alone consumed, without a simulated user or a grader. In
// a replay it is that of the trial which is replayed. Cost is nil if it is not known.
type Spending struct {
	Usage Usage    `json:"usage"`
	Cost  *float64 `json:"cost"`
}

// Usage counts what a model consumed.
type Usage struct {
	Requests int `json:"requests"`
	// Input includes Cached, the tokens read from a cache, and CacheWrite, those
	// written to one.
	Input      int `json:"input_tokens"`
	Cached     int `json:"cached_tokens"`
	Output     int `json:"output_tokens"`
	CacheWrite int `json:"cache_write_tokens,omitzero"`
}

// Add adds more to u.
func (u *Usage) Add(more Usage) {
	u.Requests += more.Requests
	u.Input += more.Input
	u.Cached += more.Cached
	u.CacheWrite += more.CacheWrite
	u.Output += more.Output
}

// Timing holds all of a record's wall times.
type Timing struct {
	Started time.Time `json:"started"`
	// Events has the time from Started to each event, in microseconds.
	Events []int64 `json:"events_us"`
	// Steps has the time that each step's request took, in microseconds.
	Steps []int64 `json:"steps_us,omitzero"`
}
