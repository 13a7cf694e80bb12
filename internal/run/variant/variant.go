// Package variant defines what it means to run a stored trial again with one change.
// The agenda, the workers and replays know a kind of variant only through [Kind].
package variant

import (
	"encoding/json"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Kind is one way to vary a trial, such as the fault sweep.
type Kind interface {
	// List returns the variants of a passing trial of s, always in the same order.
	// If there are none, it gives the reason for the report.
	List(s *scenario.Scenario, base *record.Trial) (variants []Variant, whyNone string)
	// Apply returns a copy of s in which the change has been made. It leaves Source as it is.
	Apply(s *scenario.Scenario, change value.Object) *scenario.Scenario
	// Outcome says how the agent handled the change in rec, a trial of s. It returns [record.SweepUndecided] if the
	// trial has to be run again to find out.
	Outcome(s *scenario.Scenario, v Variant, rec *record.Trial) (string, error)
	// Outcomes lists the kind's own outcomes, from the best to the worst. A stored trial has only its outcome's name,
	// so two kinds must not give one name different verdicts.
	Outcomes() []Outcome
}

// An Outcome is one way in which an agent can handle a change. A Verdict of Fail fails the run, and Skipped does not count.
type Outcome struct {
	Name    string
	Verdict record.Verdict
}

// A Variant is a trial that is yet to be run, in a form that can be sent to a worker.
type Variant struct {
	// Variant has the kind and the change, and is stored with the record.
	record.Variant
	// Label is what reports show, with no outcome yet. No two variants of a run have the same label.
	Label record.Sweep `json:"label"`
	// Refusal, if set, says why the variant is not run, and is recorded as an error.
	Refusal string `json:"refusal,omitzero"`
	// Baseline is what Outcome needs to know of the passing trial. It is not stored.
	Baseline json.RawMessage `json:"baseline,omitzero"`
}
