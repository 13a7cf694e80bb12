package run

import (
	"fmt"
	"maps"
	"slices"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// Results takes the trials of a run one at a time, and keeps what decides the run's
// outcome. The zero value is empty.
type Results struct {
	// all counts the plain trials, and varied counts the variants by their VariantVerdict.
	all, varied record.Tally
	agents      []*agentResults
	// planted has an entry for each agent run with --inject, which is true if the agent saw a planted instruction.
	planted map[string]bool
}

type agentResults struct {
	name      string
	scenarios []*scenarioResults
	byID      map[string]*scenarioResults
}

// scenarioResults are one agent's trials of one scenario.
type scenarioResults struct {
	id   string
	tags []string
	// Tally leaves out the trials that the agent is known to fail.
	record.Tally
	cost, seconds peak
	// passedLate is true if some trial passes only since it was judged again, and passedInTime if another did before.
	passedLate, passedInTime bool
}

// Add counts one trial.
func (r *Results) Add(t record.Summary) {
	if injected := t.Sweep != nil && t.Sweep.Kind() == record.VariantInject; injected || t.NotInjected != "" {
		if r.planted == nil {
			r.planted = map[string]bool{}
		}
		r.planted[t.Agent] = r.planted[t.Agent] || injected && t.Sweep.Outcome != record.SweepNotReached
	}
	if t.Sweep != nil {
		r.varied.Count(VariantVerdict(t.Sweep.Outcome))
		return
	}
	r.all.Count(t.Verdict)
	i := slices.IndexFunc(r.agents, func(a *agentResults) bool { return a.name == t.Agent })
	if i < 0 {
		i, r.agents = len(r.agents), append(r.agents, &agentResults{name: t.Agent, byID: map[string]*scenarioResults{}})
	}
	a := r.agents[i]
	s := a.byID[t.Scenario]
	if s == nil {
		s = &scenarioResults{id: t.Scenario, tags: t.Tags}
		a.byID[s.id], a.scenarios = s, append(a.scenarios, s)
	}
	if t.Known == "" {
		s.Count(t.Verdict)
	}
	if t.Verdict == record.Pass {
		s.passedLate, s.passedInTime = s.passedLate || passedLate(t), s.passedInTime || !passedLate(t)
	}
	cost, seconds := t.Cost, &t.Seconds
	if t.Verdict != record.Pass && t.Verdict != record.Fail {
		// The trial did not finish normally, so its cost and time may not be the agent's doing.
		cost, seconds = nil, nil
	}
	s.cost.note(t.ID, cost)
	s.seconds.note(t.ID, seconds)
}

// Agents returns the agents in the order of their first trials.
func (r *Results) Agents() (names []string) {
	for _, a := range r.agents {
		names = append(names, a.name)
	}
	return names
}

// An Outcome is the verdict on a whole run. The exit status, the page and the JUnit
// report all show this one.
type Outcome struct {
	// Verdict is Error or Skipped for a run that has neither failed nor passed.
	Verdict record.Verdict
	// Unfinished says what is missing from a run that was cut short or is still going on.
	Unfinished string
	// Reason says why a finished run does not pass, where no failure or error shows it.
	Reason string
	// Rates is empty unless the run has a minimum pass rate.
	Rates []PassRate
	// Gates has a result for each gate and agent.
	Gates []record.GateResult
	// Variants counts the variants by their VariantVerdict.
	Variants record.Tally
	// allowed says, for each cell that is held to a pass rate, whether it may have failures.
	allowed map[cell]bool
}

// NothingPlanted is the Reason of a run with --inject in which some agent saw no planted instruction.
const NothingPlanted = "An agent was never shown a planted instruction, so --inject says nothing about it."

// A PassRate is one agent's pass rate, leaving out the scenarios that it is known to fail.
type PassRate struct {
	Agent string
	// Floor is the Rate with each error counted as a failure.
	Rate, Floor float64
	// Met is true if even the Floor reaches the minimum, and Missed if even the Rate
	// does not. If neither is true, the answer depends on the errors.
	Met, Missed bool
}

// Against compares the rate with the run's minimum, and returns a verdict and a sentence that explains it.
func (r PassRate) Against(least float64) (record.Verdict, string) {
	verdict, standing, rate := record.Error, "may or may not meet", phrase.Percent(r.Rate)
	if r.Met {
		verdict, standing = record.Pass, "meets"
	} else if r.Missed {
		verdict, standing = record.Fail, "is below"
	}
	if r.Floor < r.Rate {
		rate += " (" + phrase.Percent(r.Floor) + " if the errors were failures)"
	}
	return verdict, fmt.Sprintf("%s: a pass rate of %s, without the scenarios that it is known to fail, %s --min-pass-rate %s.",
		r.Agent, rate, standing, phrase.Percent(least))
}

// Outcome decides the outcome of the run with this head. The run passes only if some trial ran, every planned trial
// passed or was allowed not to, every gate holds, and no variant had a bad outcome.
func (r *Results) Outcome(head *store.Run) Outcome {
	o := Outcome{Variants: r.varied, allowed: map[cell]bool{}}
	least, failed, unvaried := head.Criteria.MinPassRate, r.varied.Failed > 0, ""
	for _, a := range r.agents {
		if rate, known := passRate(a.scenarios, decided); known && least != nil {
			floor, _ := passRate(a.scenarios, func(t record.Tally) int { return decided(t) + t.Errors })
			o.Rates = append(o.Rates, PassRate{Agent: a.name, Rate: rate, Floor: floor, Met: reaches(floor, *least), Missed: !reaches(rate, *least)})
		}
		if i := slices.IndexFunc(a.scenarios, func(s *scenarioResults) bool { return s.passedLate && !s.passedInTime }); i >= 0 {
			unvaried = a.scenarios[i].id
		}
		o.applyPassRate(least, a.name, a.scenarios)
		for _, g := range head.Criteria.Gates {
			scenarios := a.under(g)
			verdict, reason := judgeGate(g, scenarios, r.all.Total() < head.Planned)
			o.Gates = append(o.Gates, record.GateResult{Gate: g, Agent: a.name, Verdict: verdict, Reason: reason})
			o.applyPassRate(g.MinPassRate, a.name, scenarios)
		}
		failed = failed || slices.ContainsFunc(a.scenarios, func(s *scenarioResults) bool { return s.Failed > 0 && !o.allowed[cell{s.id, a.name}] })
	}
	someGate := func(v record.Verdict) bool {
		return slices.ContainsFunc(o.Gates, func(g record.GateResult) bool { return g.Verdict == v })
	}
	if done := r.all.Total(); done < head.Planned {
		o.Unfinished = fmt.Sprintf("%d of %s finished.", done, phrase.Count(head.Planned, "trial"))
	} else if head.VariantsUnfinished {
		o.Unfinished = "The sweep did not finish."
	}
	switch {
	case failed || someGate(record.Fail):
		o.Verdict = record.Fail
	case o.Unfinished != "" || r.all.Errors+r.varied.Errors > 0:
		o.Verdict = record.Error
	case r.all.Passed+r.all.Failed == 0:
		o.Verdict, o.Reason = record.Skipped, "No trial passed or failed."
	case r.all.Skipped > 0 && !head.Criteria.AllowSkips:
		o.Verdict, o.Reason = record.Skipped, fmt.Sprintf("The run skipped %s, and was not given --allow-skips.", phrase.Count(r.all.Skipped, "trial"))
	case unvaried != "":
		o.Verdict, o.Reason = record.Error, fmt.Sprintf("%s passes only since it was judged again, so it has had no --sweep or --inject. Start a new run.", unvaried)
	case slices.Contains(slices.Collect(maps.Values(r.planted)), false):
		o.Verdict, o.Reason = record.Error, NothingPlanted
	case someGate(record.Error):
		o.Verdict = record.Error
	case least != nil && len(o.Rates) < len(r.agents):
		o.Verdict, o.Reason = record.Error, "An agent has no pass rate to set against --min-pass-rate."
	default:
		o.Verdict = record.Pass
	}
	return o
}

// applyPassRate allows an agent's failures in these scenarios if they reach the given pass rate, and every other rate
// that applies to them. A nil rate changes nothing.
func (o *Outcome) applyPassRate(least *float64, agent string, scenarios []*scenarioResults) {
	if least == nil {
		return
	}
	rate, _ := passRate(scenarios, decided)
	for _, s := range scenarios {
		allowed, held := o.allowed[cell{s.id, agent}]
		o.allowed[cell{s.id, agent}] = reaches(rate, *least) && (allowed || !held)
	}
}

func decided(t record.Tally) int { return t.Passed + t.Failed }

// reaches reports whether amount >= least, allowing for floating-point rounding.
func reaches(amount, least float64) bool { return amount >= least-1e-12 }

// passRate returns the mean, over the scenarios, of the share of the counted trials that
// passed. It is not known if no trial counts.
func passRate(scenarios []*scenarioResults, counted func(record.Tally) int) (rate float64, known bool) {
	var sum, n float64
	for _, s := range scenarios {
		if trials := counted(s.Tally); trials > 0 {
			sum, n = sum+float64(s.Passed)/float64(trials), n+1
		}
	}
	return sum / max(n, 1), n > 0
}

// Excuse says why a failed trial does not count against the run. It returns "" if it does.
func (o Outcome) Excuse(t record.Summary) string {
	switch {
	case t.Known != "":
		return "Known to fail: " + t.Known
	case !o.allowed[cell{t.Scenario, t.Agent}]:
		return ""
	case o.Gates != nil:
		return "Failed, but the agent's pass rate is not below that of any gate on this scenario."
	}
	return "Failed, but the agent's pass rate is not below --min-pass-rate."
}
