package judge

import (
	"errors"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// This file has the verdicts that depend on the reference script, which shows what a correct agent does.

// scriptSpan returns the script's span for the same turn, or nil if there is none.
func (j *judge) scriptSpan(sp *span) *span {
	if j.record.Script == nil {
		j.wantsScript = j.wantsScript || len(slices.Concat(j.scenario.Script()...)) > 0
		return nil
	}
	if j.script == nil {
		j.script = map[int]*span{}
		for _, played := range spans(j.scenario.World, j.record.Script.Trial(j.record)) {
			played.spent = nil // A script spends nothing.
			j.script[played.turn] = played
		}
	}
	return j.script[sp.turn]
}

// strayFromScript is same_state_as for a span that was cut short. Only a change to
// something that the script leaves alone can then be held against the agent.
func (j *judge) strayFromScript(want string, leeway match.Leeway, sp *span) finding {
	var script *span
	if j.record.Stop != nil && len(sp.diff()) > 0 {
		script = j.scriptSpan(sp)
	}
	if script == nil || j.record.Script.Stop != nil || FailedCall(j.scenario, j.record.Script.Trial(j.record)) != nil {
		return raised(want, errors.New("the record does not hold the script's state"))
	}
	added := map[string]int{}
	for _, e := range script.events {
		for _, c := range e.Diff {
			leeway.Ignored = append(leeway.Ignored, match.PathOf(c.FieldPath()))
			if c.Op == world.Added && len(c.Path) == 2 {
				added[c.Path[0]]++
			}
		}
	}
	// Ignore as many new entities as the script creates, since the agent's may have other ids or be unfinished.
	for _, c := range sp.diff() {
		if c.Op == world.Added && len(c.Path) == 2 && added[c.Path[0]] > 0 {
			added[c.Path[0]]--
			leeway.Ignored = append(leeway.Ignored, match.PathOf(c.Path))
		}
	}
	stray := leeway.Differences(sp.diff())
	return finding{
		want: want, excess: len(stray) > 0, events: sp.causing(stray), got: func() string { return j.changes(stray) },
		blame: func() string { return match.Format(stray[0].Path) + " changed, and the script leaves it alone." },
	}
}

// FailedCall returns the first call in a play of the reference script that failed
// although nothing says that it should: no fault struck it, its step has no such
// `result`, and no expectation names its code or its message.
func FailedCall(s *scenario.Scenario, rec *record.Trial) *record.Call {
	steps := map[int][]scenario.Step{}
	for i, turn := range s.Turns {
		steps[i+1] = slices.DeleteFunc(slices.Clone(turn.Script), func(step scenario.Step) bool { return step.Call == "" })
	}
	for _, c := range record.Calls(rec.Events) {
		var codes []string
		// A call that answers a side request of a program's belongs to no step.
		if rest := steps[c.Turn]; len(rest) > 0 && (!s.World.Hosted || rest[0].Call == c.Tool) {
			codes, steps[c.Turn] = rest[0].Result, rest[1:]
		}
		if err := c.Result.Err; err != nil && !c.Struck() && !slices.Contains(codes, err.Code) && !slices.Contains(codes, scenario.AnyResult) && !errorExpected(s.Expectations(), c.Tool, err) {
			return &c
		}
	}
	return nil
}

func errorExpected(expect []scenario.Expectation, tool string, err *world.Error) bool {
	return slices.ContainsFunc(expect, func(e scenario.Expectation) bool {
		named := func(code any) bool { return code == err.Code || code == scenario.AnyResult }
		return slices.Contains(e.Spec.List("called"), any(tool)) && slices.ContainsFunc(e.Spec.List("result"), named) ||
			e.Spec.Text("saw") != "" && strings.Contains(record.Result{Err: err}.Text()+err.Message, e.Spec.Text("saw")) ||
			e.Check != nil && slices.Contains(e.Check.Texts(), err.Code) || e.Kind == "any_of" && errorExpected(e.Of, tool, err)
	})
}
