package record

// VariantFork is the kind of variant that replays a trial's first model replies and then continues with
// a live model. The number of replayed replies is under "kept" in [Variant.Change], and in [Sweep.Call].
const VariantFork = "fork"

// The outcomes of a fork. Neither counts for or against the agent.
const (
	ForkPassed = "fork passed"
	ForkFailed = "fork failed"
)

// Passes counts how many forks passed. Of excludes the forks that neither passed nor failed.
type Passes struct {
	Passed int `json:"passed"`
	Of     int `json:"of"`
}

// Add adds more to p.
func (p *Passes) Add(more Passes) { p.Passed, p.Of = p.Passed+more.Passed, p.Of+more.Of }

// A Cause is the model reply that decided a failure, and the evidence for that.
type Cause struct {
	// Step is the number of the deciding model request, from 1. It is nil if none was identified.
	Step *int `json:"step"`
	// Before counts the forks that keep fewer replies than Step, and After the others. With
	// no Step, After has only the fork that keeps them all.
	Before Passes `json:"before"`
	After  Passes `json:"after"`
	// Requests is the number of requests that the forks sent to a model.
	Requests int `json:"requests"`
}

// A Why is what a run of forks has found out about a failed trial.
type Why struct {
	Trial string `json:"trial"`
	Cause
	// Confidence is the probability of Step, given the forks. Reason says why there is no Step.
	Confidence float64 `json:"confidence,omitzero"`
	Reason     string  `json:"reason,omitzero"`
	// Did is the model's reply at Step. Instead is the reply at that step in a fork that passed,
	// and Fork is that fork's id.
	Did     string `json:"did,omitzero"`
	Instead string `json:"instead,omitzero"`
	Fork    string `json:"fork,omitzero"`
	// ByStep has an entry for each step at which forks were made, in order.
	ByStep []ForksAt `json:"by_step"`
}

// ForksAt counts the forks that keep the replies to the first Kept requests.
type ForksAt struct {
	Kept int `json:"kept"`
	Passes
}
