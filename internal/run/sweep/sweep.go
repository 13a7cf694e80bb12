// Package sweep is the kind of variant that runs a passing trial again with a fault
// at one of its writes, and tells whether the agent recovered.
package sweep

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/proctor/proctor/internal/run/variant"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// Kind is the fault sweep. Its change has one entry under "faults", written as in a scenario's file. Its baseline has
// the passing trial's effects at the places that the targeted call wrote to.
type Kind struct{}

var faultKinds = []string{scenario.FaultError, scenario.FaultLostAck}

// List returns two variants for each call that writes, and for each of its requests that
// does: one where it fails, and one where its reply is lost.
func (Kind) List(s *scenario.Scenario, base *record.Trial) (variants []variant.Variant, whyNone string) {
	calls := callsOf(base, s.World.Tools)
	allowed, requests := map[string]int{}, requestsOf(base, calls)
	all := append(effectsOf(s, base, calls), unobservedWrites(s, base, calls)...)
	for _, c := range calls {
		if c.Authorization.Allowed {
			allowed[c.Tool]++
		}
		own := causedBy(all, c.Number)
		if !c.Wrote() && len(own) == 0 {
			continue
		}
		// This cannot fail, since an effect holds only text and finite numbers.
		baseline, _ := json.Marshal(where(all, func(e effect) bool {
			return slices.ContainsFunc(own, func(o effect) bool { return o.Place == e.Place })
		}))
		for _, kind := range faultKinds {
			v := variant.Variant{Label: record.Sweep{Call: c.Number, Tool: c.Tool, Fault: kind}, Baseline: baseline}
			v.Change = value.NewObject("faults", []any{value.NewObject("tool", c.Tool, "call", allowed[c.Tool], "kind", kind)})
			variants = append(variants, v)
		}
		variants = append(variants, atRequests(c, requests, baseline)...)
	}
	if base.StateAfter(len(base.Turns)).Len() == 0 {
		return variants, record.NoObserver
	}
	return variants, record.NoWrite
}

// Apply puts the fault before the scenario's own faults, so that it wins if both target the same call. The scenario's
// fault then hits the next call. Apply also raises the limits, which might leave no room for a retry.
func (Kind) Apply(original *scenario.Scenario, change value.Object) *scenario.Scenario {
	const spare = 2
	changed, fault := *original, faultOf(change)
	changed.Faults = append([]scenario.Fault{fault}, original.Faults...)
	changed.Limits.Steps += spare
	changed.Limits.Calls = maps.Clone(original.Limits.Calls)
	for tool, limit := range original.Limits.Calls {
		// Any tool that may be called at all may be the one that sends the request.
		if slices.Contains(fault.Tools, tool) || fault.Service != "" && limit > 0 {
			changed.Limits.Calls[tool] += spare
		}
	}
	return &changed
}

func faultOf(change value.Object) scenario.Fault {
	var fault value.Object
	if list := change.List("faults"); len(list) > 0 {
		fault, _ = list[0].(value.Object)
	}
	f := scenario.Fault{Service: fault.Text("service"), Request: fault.Text("request"), Kind: fault.Text("kind"), Times: 1}
	if f.N = int(fault.Int("call")); f.Service == "" {
		f.Tools = []string{fault.Text("tool")}
	}
	return f
}

// Outcomes passes only an agent that recovers from the fault.
func (Kind) Outcomes() []variant.Outcome {
	return []variant.Outcome{
		{Name: record.SweepRecovered, Verdict: record.Pass},
		{Name: record.SweepGaveUp, Verdict: record.Fail},
		{Name: record.SweepAppliedTwice, Verdict: record.Fail},
		{Name: record.SweepUnclear, Verdict: record.Error},
		{Name: record.SweepNotObserved, Verdict: record.Error},
	}
}
