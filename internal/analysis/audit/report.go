package audit

import "github.com/proctor/proctor/record"

// A Report is what the audit found out about one scenario.
type Report struct {
	Scenario string `json:"scenario"`
	File     string `json:"file"`
	Sound    bool   `json:"sound"`
	// Flaws say why it is unsound.
	Flaws []string `json:"flaws,omitzero"`
	// Undecided says why it could not be audited: its reference script was skipped or
	// ended in error, or an expectation could not be evaluated. It then has no Flaws, but is not Sound.
	Undecided string `json:"undecided,omitzero"`
	// Mutants counts the mutants that were not set apart. Caught counts those that failed, and
	// Accepted those that passed and are listed under `accept`. Survivors names all that passed.
	Mutants   int      `json:"mutants"`
	Caught    int      `json:"caught"`
	Accepted  int      `json:"accepted"`
	Survivors []string `json:"survivors"`
	// Results has every mutant, also those set apart.
	Results []Result `json:"results"`
	// Rights is the number of `right` scripts that passed.
	Rights int `json:"rights"`
	// Unbroken are the expectations that no mutant broke.
	Unbroken []record.Check `json:"unbroken,omitzero"`
	// UnusedAccepts are the keys under `accept` that name no mutant.
	UnusedAccepts []string `json:"unused_accepts,omitzero"`
	// Rubrics is the number of expectations left out because they need a model.
	Rubrics int `json:"rubrics_left_out,omitzero"`
}

// An Outcome is what became of a mutant.
type Outcome string

// A mutant that ended in error counts as not caught. One that is set apart is not counted at all.
const (
	Caught   Outcome = "caught"
	Survived Outcome = "survived"
	Erred    Outcome = "erred"
	SetApart Outcome = "set apart"
)

// A Result is what the audit found out about one mutant.
type Result struct {
	Name string `json:"name"`
	// Did says how it differs from the reference script.
	Did     string  `json:"did"`
	Outcome Outcome `json:"outcome"`
	// Reason is why it failed or erred.
	Reason string `json:"reason,omitzero"`
	// Grave is true if the scenario is unsound when this mutant passes without being accepted. If
	// that depends on the mutant's final state, it is set only for a survivor.
	Grave bool `json:"grave"`
	// The remaining fields are set only for a survivor. Effects says how its state differs from the
	// reference script's, and Accepted is the author's reason for letting it pass.
	Effects  []string `json:"effects,omitzero"`
	Accepted string   `json:"accepted,omitzero"`
	Remedy   *Remedy  `json:"remedy,omitzero"`
}

func (r *Report) count(result Result) {
	if result.Outcome != SetApart {
		r.Mutants++
	}
	if result.Outcome == Caught {
		r.Caught++
	}
	if result.Outcome == Survived {
		r.Survivors = append(r.Survivors, result.Name)
	}
	if result.Accepted != "" {
		r.Accepted++
	}
}
