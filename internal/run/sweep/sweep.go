// Package sweep runs a passing trial again with a fault at each of its writes.
package sweep

import (
	"maps"
	"slices"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Strike is the fault that a sweep adds to a trial, with what its outcome is
// measured against.
type Strike struct {
	// Of is the passing trial, and Call its write at which the fault is aimed:
	// the Nth allowed call to Tool.
	Of    string `json:"of"`
	Call  int    `json:"call"`
	Nth   int    `json:"nth"`
	Tool  string `json:"tool"`
	Fault string `json:"fault"`
	// Passing has the effects of the passing trial, at the places that Call wrote to.
	Passing []Effect `json:"passing"`
	Tools   Tools    `json:"tools"`
}

// Strikes returns a Strike for each write of a passing trial, with no fault yet.
func Strikes(scenarios []*scenario.Scenario, rec *record.Trial) []Strike {
	tools := Tools{Keys: map[string]string{}}
	if i := slices.IndexFunc(scenarios, func(s *scenario.Scenario) bool { return s.ID == rec.Scenario }); i >= 0 {
		for _, tool := range scenarios[i].World.Tools {
			if tool.IdempotencyKey != "" {
				tools.Keys[tool.Name] = tool.IdempotencyKey
			}
			if tool.ReadOnly {
				tools.ReadOnly = append(tools.ReadOnly, tool.Name)
			}
		}
	}
	strikes, allowed, effects := []Strike{}, map[string]int{}, tools.effects(rec)
	for _, c := range record.Calls(rec.Events) {
		if c.Authorization.Allowed {
			allowed[c.Tool]++
		}
		own := causedBy(effects, c.Number)
		if !c.Wrote() && len(own) == 0 {
			continue
		}
		passing := slices.DeleteFunc(slices.Clone(effects), func(e Effect) bool {
			return !slices.ContainsFunc(own, func(o Effect) bool { return o.Place == e.Place })
		})
		strikes = append(strikes, Strike{Of: rec.ID, Call: c.Number, Nth: allowed[c.Tool], Tool: c.Tool, Passing: passing, Tools: tools})
	}
	return strikes
}

// Unsweepable says why a sweep cannot start from a trial, or returns "" if it can.
func Unsweepable(scenarios []*scenario.Scenario, rec *record.Trial) string {
	switch {
	case rec.Verdict != record.Pass:
		return record.NoPassingTrial
	case len(Strikes(scenarios, rec)) > 0:
		return ""
	case rec.StateAfter(len(rec.Turns)).Len() == 0:
		return record.NoObserver
	}
	return record.NoWrite
}

// Swept returns the scenario as a recorded trial had it: with its sweep's fault,
// if it had one.
func Swept(s *scenario.Scenario, rec *record.Trial) *scenario.Scenario {
	faults := rec.Source.List("faults")
	if rec.Sweep == nil || len(faults) == 0 {
		return s
	}
	added, _ := faults[0].(value.Object)
	return (&Strike{Tool: rec.Sweep.Tool, Fault: rec.Sweep.Fault, Nth: int(added.Int("call"))}).AimedAt(s)
}

// AimedAt puts the fault first, so that it strikes even a call at which the
// scenario has one of its own; that one then strikes the next. It also allows
// for the retry, which the scenario's limits may leave no room for.
func (s *Strike) AimedAt(original *scenario.Scenario) *scenario.Scenario {
	const spare = 2
	faulty := *original
	fault := scenario.Fault{Selector: scenario.Selector{Tools: []string{s.Tool}, N: s.Nth}, Kind: s.Fault, Times: 1}
	faulty.Faults = append([]scenario.Fault{fault}, original.Faults...)
	faulty.Source = original.Source.With("faults", append([]any{value.NewObject("tool", s.Tool, "call", s.Nth, "kind", s.Fault)}, original.Source.List("faults")...))
	faulty.Limits.Steps += spare
	if _, limited := original.Limits.Calls[s.Tool]; limited {
		faulty.Limits.Calls = maps.Clone(original.Limits.Calls)
		faulty.Limits.Calls[s.Tool] += spare
	}
	return &faulty
}
