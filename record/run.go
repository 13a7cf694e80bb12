package record

import "time"

// A Run is the outcome of scenarios x agents x trials.
type Run struct {
	ID      string    `json:"run"`
	Started time.Time `json:"started"`
	About
	// Planned exceeds the number of Trials in a run that was cut short or is
	// still going on.
	Planned int `json:"planned"`
	Tally
	// Usage is that of all the agents. Cost includes simulated users and
	// graders, and is nil if that of any trial is unknown.
	Usage Usage    `json:"usage"`
	Cost  *float64 `json:"cost"`
	// Verdict is that of the whole run, and Gates has a result for each gate and agent.
	// A list of runs has neither.
	Verdict Verdict      `json:"verdict,omitzero"`
	Gates   []GateResult `json:"gates,omitzero"`
	// Trials are in input order. Sweep holds the trials that a fault sweep
	// added, which the Tally leaves out.
	Trials []Summary `json:"trials"`
	Sweep  []Summary `json:"sweep,omitzero"`
}

// About is the metadata that identifies a run, such as its commit and labels.
type About struct {
	// Commit and Branch are what git had checked out where the run started.
	Commit string            `json:"commit,omitzero"`
	Branch string            `json:"branch,omitzero"`
	Agents []string          `json:"agents,omitzero"`
	Labels map[string]string `json:"labels,omitzero"`
	// Why is set for a run that holds the forks of another run's trial.
	Why *Why `json:"why,omitzero"`
}

// Add appends one trial and counts it.
func (r *Run) Add(t Summary) {
	r.Usage.Add(t.Usage)
	switch {
	case t.Cost == nil:
		r.Cost = nil
	case len(r.Trials)+len(r.Sweep) == 0:
		r.Cost = new(*t.Cost)
	case r.Cost != nil:
		*r.Cost += *t.Cost
	}
	if t.Sweep != nil {
		r.Sweep = append(r.Sweep, t)
		return
	}
	r.Count(t.Verdict)
	r.Trials = append(r.Trials, t)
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

// Add adds more to t.
func (t *Tally) Add(more Tally) {
	t.Passed += more.Passed
	t.Failed += more.Failed
	t.Errors += more.Errors
	t.Skipped += more.Skipped
}
