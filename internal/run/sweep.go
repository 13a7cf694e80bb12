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
	// Key names the argument of Tool that holds its idempotency key.
	Key string `json:"key,omitzero"`
	// Writes counts those of the passing trial, ToolWrites those by Tool, and
	// Twins those that differ from Call in no more than the key, or have its effect.
	Writes     int `json:"writes"`
	ToolWrites int `json:"tool_writes"`
	Twins      int `json:"twins"`
}

func (s *Strike) aim() aim { return aim{s.Of, s.Fault, s.Call} }

// aims returns a Strike for each write of a passing trial, with no fault yet.
func (r *Run) aims(rec *record.Trial) []Strike {
	keys := map[string]string{}
	if i := slices.IndexFunc(r.Scenarios, func(s *scenario.Scenario) bool { return s.ID == rec.Scenario }); i >= 0 {
		for _, tool := range r.Scenarios[i].World.Tools {
			keys[tool.Name] = tool.IdempotencyKey
		}
	}
	strikes, allowed := []Strike{}, map[string]int{}
	calls := record.Calls(rec.Events)
	for _, c := range calls {
		if c.Authorization.Allowed {
			allowed[c.Tool]++
		}
		if c.Wrote() {
			s := Strike{Of: rec.ID, Call: c.Number, Nth: allowed[c.Tool], Tool: c.Tool, Key: keys[c.Tool]}
			s.Writes, s.ToolWrites, s.Twins = s.count(calls, c)
			strikes = append(strikes, s)
		}
	}
	return strikes
}

// count returns the numbers of writes among calls, as a Strike holds them.
func (s *Strike) count(calls []record.Call, struck record.Call) (writes, toolWrites, twins int) {
	for _, c := range calls {
		if !c.Wrote() {
			continue
		}
		writes++
		if c.Tool == s.Tool {
			toolWrites++
		}
		if c.Tool == s.Tool && value.Equal(s.keyless(c), s.keyless(struck)) || sameEffect(write{c, s.Key}, write{struck, s.Key}) {
			twins++
		}
	}
	return writes, toolWrites, twins
}

func (s *Strike) keyless(c record.Call) any {
	if args, ok := c.Args.(value.Object); ok {
		return args.Without(s.Key)
	}
	return c.Args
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
	all := record.Calls(rec.Events)
	calls := slices.DeleteFunc(slices.Clone(all), func(c record.Call) bool { return c.Tool != s.Tool || !c.Authorization.Allowed })
	calls = calls[min(s.Nth-1, len(calls)):]
	at := slices.IndexFunc(calls, func(c record.Call) bool { return c.Fault == s.Fault })
	decided := rec.Verdict == record.Pass || rec.Verdict == record.Fail
	if at < 0 && decided {
		return record.SweepNotReached
	} else if at < 0 {
		return record.SweepUndecided
	}
	struck, later := calls[at], calls[at+1:]
	writes, toolWrites, twins := s.count(all, struck)
	// An agent may reword what it sends again, so one write too many is taken
	// for the same one, unless the agent has retried the call as it should.
	retried := slices.ContainsFunc(later, func(c record.Call) bool { return !c.Wrote() && value.Equal(c.Args, struck.Args) })
	_, more, again := s.count(all[slices.IndexFunc(all, func(c record.Call) bool { return c.Seq == struck.Seq })+1:], struck)
	switch {
	case struck.Wrote() && (again > 0 && twins > s.Twins || more > 0 && toolWrites > s.ToolWrites && !retried):
		return record.SweepAppliedTwice
	case !decided:
		return record.SweepUndecided
	case rec.Verdict == record.Pass && (struck.Wrote() || again > 0 || toolWrites >= s.ToolWrites || writes >= s.Writes):
		return record.SweepRecovered
	}
	return record.SweepGaveUp
}
