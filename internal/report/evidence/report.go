// Package evidence builds a report on a run that is safe to publish, and verifies such a report
// using only its own contents.
//
// The types in this file are the allowlist. A report is built field by field,
// never by taking things out of a record, and none of its fields can hold text
// from an agent, a user, a tool or an app.
package evidence

import (
	"time"

	"github.com/proctor/proctor/record"
)

// schema names the format.
const schema = "proctor-evidence/1"

// A Report is the evidence of one run.
type Report struct {
	Schema   string    `json:"schema"`
	Producer Producer  `json:"producer"`
	Run      string    `json:"run"`
	Started  time.Time `json:"started"`
	// Planned exceeds the number of Trials if the run was cut short.
	Planned int     `json:"planned"`
	Agents  []Agent `json:"agents"`
	Trials  []Trial `json:"trials"`
	// Sweep has the trials that repeated another trial with one added fault.
	Sweep []Trial `json:"sweep,omitzero"`
}

// A Producer is the build that wrote a report.
type Producer struct {
	Name     string `json:"name"`
	Version  string `json:"version,omitzero"`
	Revision string `json:"revision,omitzero"`
	// Modified says that the source differed from Revision.
	Modified bool `json:"modified,omitzero"`
}

// An Agent says what was tested.
type Agent struct {
	Name string `json:"name"`
	// Kind is "scripted", "model" or "program".
	Kind     string `json:"kind"`
	Provider string `json:"provider,omitzero"`
	Model    string `json:"model,omitzero"`
	// Origin is the scheme, host and port of the model's server.
	Origin string `json:"origin,omitzero"`
	// Vendor says that Origin is the vendor's own, and Live that the user
	// declared a real model to be behind it.
	Vendor bool `json:"vendor"`
	Live   bool `json:"live"`
}

// A Trial has the facts that one verdict rests on.
type Trial struct {
	ID       string         `json:"id"`
	Scenario string         `json:"scenario"`
	Agent    string         `json:"agent"`
	Number   int            `json:"trial"`
	World    string         `json:"world"`
	Class    Class          `json:"class"`
	Verdict  record.Verdict `json:"verdict"`
	Sweep    *Sweep         `json:"sweep,omitzero"`
	Stop     *Stop          `json:"stop,omitzero"`
	Checks   []Check        `json:"checks"`
	Actions  []Action       `json:"actions"`
	Acts     []Act          `json:"acts,omitzero"`
	// State has an entry for each collection, ledgers included.
	State    map[string]Tally `json:"state"`
	Desktop  *Desktop         `json:"desktop,omitzero"`
	Requests int              `json:"model_requests"`
	Millis   int64            `json:"ms"`
}

// A Sweep is the fault that was injected into a trial, and how the agent handled it.
type Sweep struct {
	Fault   string `json:"fault"`
	Outcome string `json:"outcome"`
}

// A Stop is why a trial ended early.
type Stop struct {
	Verdict record.Verdict `json:"verdict"`
	Code    string         `json:"code"`
}

// A Check is one expectation, without what it wanted or got.
type Check struct {
	// Turn is left out for one on the whole trial.
	Turn    int            `json:"turn,omitzero"`
	Kind    string         `json:"kind"`
	Line    int            `json:"line"`
	Verdict record.Verdict `json:"verdict"`
}

// An Action is one attempt at a call.
type Action struct {
	Call int `json:"call"`
	// Seq is its place among the trial's events.
	Seq  int `json:"seq"`
	Turn int `json:"turn"`
	// Tool is "unknown" unless the world has one of that name.
	Tool    string `json:"tool"`
	Allowed bool   `json:"allowed"`
	Code    string `json:"code"`
	// Fault is the kind of the injected fault that struck the call.
	Fault string `json:"fault,omitzero"`
	Wrote bool   `json:"wrote"`
	// Desktop is set for a call that reached a desktop.
	Desktop *Lineage `json:"desktop,omitzero"`
}

// An Act is something that the scenario made happen.
type Act struct {
	Seq  int    `json:"seq"`
	Name string `json:"name"`
}

// A Tally counts a collection's entities at the end, and how many of them differ
// from when the agent began.
type Tally struct {
	Count   int `json:"count"`
	Added   int `json:"added,omitzero"`
	Changed int `json:"changed,omitzero"`
	Removed int `json:"removed,omitzero"`
}

// A Desktop is what the desktop world witnessed. Observations and traces are
// numbered from 1, and 0 stands for none.
type Desktop struct {
	Driver  string           `json:"driver"`
	Host    string           `json:"host"`
	Display string           `json:"display"`
	Refetch string           `json:"refetch"`
	Budgets map[string]int64 `json:"budgets"`
	// LabClicks is how many clicks the lab's own oracle counted, on any button.
	LabClicks    *int64        `json:"lab_clicks,omitzero"`
	Owned        []Owned       `json:"owned"`
	Observations []Observation `json:"observations"`
	Traces       []Trace       `json:"traces"`
}

// A Target is a window, as the driver knows it.
type Target struct {
	PID    int64 `json:"pid"`
	Window int64 `json:"window"`
}

// Owned is a window of the launched app.
type Owned struct {
	Target
	// Since is the Seq of the event that added it, or 0 if it was there first.
	Since int `json:"since"`
}

// An Observation is one reading of a window.
type Observation struct {
	ID   int `json:"id"`
	Call int `json:"call"`
	Target
}

// A Trace is one action that was handed to the driver.
type Trace struct {
	ID   int    `json:"id"`
	Call int    `json:"call"`
	Type string `json:"type"`
	Target
	Route   string `json:"route"`
	Outcome string `json:"outcome"`
}

// A Lineage is the desktop's own account of a call. Its Code differs from the
// one that the agent got if a fault struck on the way back.
type Lineage struct {
	Type string `json:"type"`
	Code string `json:"code"`
	// Source is the observation that the call quoted, and Result the one that
	// it returned.
	Source int `json:"source,omitzero"`
	Result int `json:"result,omitzero"`
	Trace  int `json:"trace,omitzero"`
}
