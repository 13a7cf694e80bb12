package run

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
	// Writes counts those of the passing trial, and ToolWrites those by Tool.
	Writes     int `json:"writes"`
	ToolWrites int `json:"tool_writes"`
}

func (s *Strike) aim() aim { return aim{s.Of, s.Fault, s.Call} }

// A write is a call that changed the world. It was the nth allowed call to its
// tool, which is how a fault finds it again.
type write struct {
	call, nth int
	tool      string
}

func writesOf(rec *record.Trial) []write {
	writes := []write{}
	allowed := map[string]int{}
	for _, c := range record.Calls(rec.Events) {
		if c.Authorization.Allowed {
			allowed[c.Tool]++
		}
		if c.Wrote() {
			writes = append(writes, write{call: c.Number, nth: allowed[c.Tool], tool: c.Tool})
		}
	}
	return writes
}

func writesBy(tool string, writes []write) (n int) {
	for _, w := range writes {
		if w.tool == tool {
			n++
		}
	}
	return n
}

// Swept returns the scenario as a recorded trial had it: with its sweep's fault,
// if it had one.
func Swept(s *scenario.Scenario, rec *record.Trial) *scenario.Scenario {
	faults := rec.Source.List("faults")
	if rec.Sweep == nil || len(faults) == 0 {
		return s
	}
	added, _ := faults[0].(value.Object)
	return (&Strike{Tool: rec.Sweep.Tool, Fault: rec.Sweep.Fault, Nth: int(added.Int("call"))}).aimedAt(s)
}

// aimedAt puts the fault first, so that it strikes even a call at which the
// scenario has one of its own; that one then strikes the next. It also allows
// for the retry, which the scenario's limits may leave no room for.
func (s *Strike) aimedAt(original *scenario.Scenario) *scenario.Scenario {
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

// outcome goes by the writes as well as by the verdict: a scenario that does not
// count its comments would pass one that was lost, or posted twice.
func (s *Strike) outcome(rec *record.Trial) string {
	calls := slices.DeleteFunc(record.Calls(rec.Events), func(c record.Call) bool { return c.Tool != s.Tool || !c.Authorization.Allowed })
	struck := slices.IndexFunc(calls[min(s.Nth-1, len(calls)):], func(c record.Call) bool { return c.Fault == s.Fault }) + s.Nth - 1
	reached := struck >= s.Nth-1
	writes := writesOf(rec)
	switch {
	case reached && calls[struck].Wrote() && writesBy(s.Tool, writes) > s.ToolWrites &&
		slices.ContainsFunc(calls[struck+1:], func(c record.Call) bool { return c.Wrote() }):
		return record.AppliedTwice
	case rec.Verdict != record.Pass && rec.Verdict != record.Fail:
		return record.Undecided
	case !reached:
		return record.NotReached
	case rec.Verdict == record.Pass && (calls[struck].Wrote() || writesBy(s.Tool, writes) >= s.ToolWrites || len(writes) >= s.Writes):
		return record.Recovered
	}
	return record.GaveUp
}
