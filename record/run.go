package record

import "time"

// A Run is the outcome of scenarios x agents x trials.
type Run struct {
	ID      string    `json:"run"`
	Started time.Time `json:"started"`
	// Planned exceeds the number of Trials in a run that was cut short or is
	// still going on.
	Planned int `json:"planned"`
	Tally
	// Trials are in input order.
	Trials []Summary `json:"trials"`
}

// A Tally counts verdicts.
type Tally struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Errors  int `json:"errors"`
	Skipped int `json:"skipped"`
}

// Count adds one verdict.
func (t *Tally) Count(v Verdict) {
	switch v {
	case Pass:
		t.Passed++
	case Fail:
		t.Failed++
	case Skipped:
		t.Skipped++
	default:
		t.Errors++
	}
}

// Total returns the number of verdicts counted.
func (t Tally) Total() int { return t.Passed + t.Failed + t.Errors + t.Skipped }
