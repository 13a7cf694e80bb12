package run

import (
	"maps"
	"slices"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A base is a passing trial, as much of it as its sweep needs.
type base struct {
	job
	id     string
	writes []write
}

// A write is a call that changed the world. It was the nth allowed call to its
// tool, which is how a fault finds it again.
type write struct {
	call, nth int
	tool      string
}

func writesOf(rec *record.Trial) []write {
	var writes []write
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

// consider keeps the first passing trial of a scenario and agent, in input order.
func (x *execution) consider(j job, position int, rec *record.Trial) {
	first := position - j.number + 1
	if kept, ok := x.bases[first]; x.Sweep && rec.Verdict == record.Pass && (!ok || j.number < kept.number) {
		x.bases[first] = base{job: j, id: rec.ID, writes: writesOf(rec)}
	}
}

// sweeps yields a trial for each write of each base and each of the two faults.
func (x *execution) sweeps(yield func(job) bool) {
	for _, position := range slices.Sorted(maps.Keys(x.bases)) {
		b := x.bases[position]
		for _, w := range b.writes {
			for _, kind := range []string{scenario.FaultError, scenario.FaultLostAck} {
				j := b.job
				j.scenario = withFault(b.scenario, w, kind)
				j.plan = x.plan(j.scenario)
				j.plan.CompareWith(b.plan)
				j.finish = func(_ int, rec *record.Trial) {
					rec.Sweep = &record.Sweep{Of: b.id, Call: w.call, Tool: w.tool, Fault: kind, Outcome: b.outcome(w, kind, rec)}
				}
				if !yield(j) {
					return
				}
			}
		}
	}
}

// withFault puts the fault first, so that it strikes even a call at which the
// scenario has one of its own; that one then strikes the next. It also allows
// for the retry, which the scenario's limits may leave no room for.
func withFault(s *scenario.Scenario, w write, kind string) *scenario.Scenario {
	const spare = 2
	faulty := *s
	fault := scenario.Fault{Selector: scenario.Selector{Tools: []string{w.tool}, N: w.nth}, Kind: kind, Times: 1}
	faulty.Faults = append([]scenario.Fault{fault}, s.Faults...)
	faulty.Source = s.Source.With("faults", append([]any{value.NewObject("tool", w.tool, "call", w.nth, "kind", kind)}, s.Source.List("faults")...))
	faulty.Limits.Steps += spare
	if _, limited := s.Limits.Calls[w.tool]; limited {
		faulty.Limits.Calls = maps.Clone(s.Limits.Calls)
		faulty.Limits.Calls[w.tool] += spare
	}
	return &faulty
}

// outcome goes by the writes as well as by the verdict: a scenario that does not
// count its comments would pass one that was lost, or posted twice.
func (b base) outcome(w write, kind string, rec *record.Trial) string {
	calls := slices.DeleteFunc(record.Calls(rec.Events), func(c record.Call) bool { return c.Tool != w.tool || !c.Authorization.Allowed })
	struck := slices.IndexFunc(calls[min(w.nth-1, len(calls)):], func(c record.Call) bool { return c.Fault == kind }) + w.nth - 1
	reached := struck >= w.nth-1
	writes := writesOf(rec)
	byTool := func(writes []write) (n int) {
		for _, other := range writes {
			if other.tool == w.tool {
				n++
			}
		}
		return n
	}
	switch {
	case reached && calls[struck].Wrote() && byTool(writes) > byTool(b.writes) &&
		slices.ContainsFunc(calls[struck+1:], func(c record.Call) bool { return c.Wrote() }):
		return record.AppliedTwice
	case rec.Verdict != record.Pass && rec.Verdict != record.Fail:
		return record.Undecided
	case !reached:
		return record.NotReached
	case rec.Verdict == record.Pass && (calls[struck].Wrote() || byTool(writes) >= byTool(b.writes) || len(writes) >= len(b.writes)):
		return record.Recovered
	}
	return record.GaveUp
}
