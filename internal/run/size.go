package run

import "fmt"

// MaxTrials bounds a run, less its sweep. A run keeps a little in memory for each trial.
const MaxTrials = 1_000_000

// CheckSize refuses a run of more than MaxTrials.
func (r *Run) CheckSize() error {
	// A product of the two might overflow, so the limit is divided.
	if pairs := len(r.Scenarios)*len(r.Agents) - r.LeftOut(); pairs > 0 && r.Trials > MaxTrials/pairs {
		return fmt.Errorf("a run may have at most %d trials, and this one asks for %d times %d (trials, times scenarios and agents); ask for fewer trials, or choose fewer scenarios", MaxTrials, r.Trials, pairs)
	}
	return nil
}
