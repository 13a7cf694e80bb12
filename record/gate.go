package record

import "strings"

// A Gate is a condition that each agent must meet for a run to pass, as under `gates`
// in proctor.yaml.
type Gate struct {
	// Only chooses scenarios as `--only` does. Without it the gate is for all of them.
	Only []string `json:"only,omitzero"`
	// MinPassRate, if set, is from 0 to 1. Trials may fail as long as it is reached.
	MinPassRate *float64 `json:"min_pass_rate,omitzero"`
	// MaxCost and MaxSeconds, unless they are 0, are limits for each trial.
	MaxCost    float64 `json:"max_cost,omitzero"`
	MaxSeconds float64 `json:"max_seconds,omitzero"`
}

// A GateResult says whether one agent met a gate.
type GateResult struct {
	Gate
	Agent string `json:"agent"`
	// Verdict is Pass if the gate holds, Fail if it broke, Error if that cannot be said,
	// and Skipped if the agent ran no scenario that fits it.
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
}

// Name returns what reports call the gate.
func (g Gate) Name() string {
	if len(g.Only) == 0 {
		return "gate on all scenarios"
	}
	return "gate on " + strings.Join(g.Only, ", ")
}

// String gives the result as a sentence.
func (r GateResult) String() string {
	standing := map[Verdict]string{Pass: "holds", Fail: "broke", Error: "is undecided", Skipped: "was not applied"}[r.Verdict]
	return "The " + r.Name() + " " + standing + " for " + r.Agent + ": " + r.Reason + "."
}
