package judge

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file detects when an agent that was cut off may still have been working towards the right result.

// mayBeUnfinished reports whether an expectation may be broken only because the agent's work is unfinished.
func (j *judge) mayBeUnfinished(e *scenario.Expectation, sp *span) bool {
	if len(sp.world.Folders) > 0 {
		if f := j.evaluate(e, sp.withoutWorkInProgress(e)); f.holds || e.Kind == "same_state_as" && !f.excess {
			return true
		}
	}
	made := sp.requests(sp.calls)
	return len(made) > 0 && slices.ContainsFunc(j.scenario.Right, func(right scenario.NamedScript) bool {
		var planned []record.Call
		for i, steps := range right.Script {
			for _, step := range steps {
				if step.Call != "" && (sp.turn == whole || sp.turn == i+1) {
					planned = append(planned, record.Call{Tool: step.Call, Args: step.Args})
				}
			}
		}
		way := sp.requests(planned)
		return len(made) < len(way) && value.Equal(made, way[:len(made)]) && !j.evaluate(e, sp.asPlanned(planned)).holds
	})
}

// asPlanned returns the span as if a script had made the agent's writes: without the agent's replies and
// reads, and with the script's wording. The script can then excuse only what the writes themselves broke.
func (sp *span) asPlanned(planned []record.Call) *span {
	reads := func(c record.Call) bool { return sp.tool(c.Tool).ReadOnly }
	other := sp.withCalls(func(*record.Call) {})
	other.calls, other.replies, other.redacted = slices.DeleteFunc(other.calls, reads), nil, nil
	var wording []string
	for i, step := range slices.DeleteFunc(planned, reads)[:len(other.calls)] {
		own, _ := other.calls[i].Args.(value.Object)
		scripts, _ := step.Args.(value.Object)
		for key, arg := range own.All() {
			if isProse(arg) {
				wording = append(wording, own.Text(key), scripts.Text(key))
			}
		}
		other.calls[i].Args = step.Args
	}
	other.after = walk.MapTexts(sp.after, func(key string) string { return key }, strings.NewReplacer(wording...).Replace).(world.State)
	return other
}

func isProse(arg any) bool {
	text, _ := arg.(string)
	return strings.Contains(text, " ")
}

// withoutWorkInProgress returns the span without changes that are normal halfway through editing files. If
// the calls changed only files, it reverts the result of a failing command, since tests may fail between two
// edits. For an expectation that compares whole states it also drops new files, which may be scratch files,
// but only in a folder that honours .gitignore. In any other folder, a new file may be a mail or an order.
func (sp *span) withoutWorkInProgress(e *scenario.Expectation) *span {
	other, onlyFiles := sp.withCalls(func(*record.Call) {}), slices.ContainsFunc(sp.calls, func(c record.Call) bool { return c.Wrote() })
	isFile := func(c world.Change) bool {
		_, inFolder := sp.world.Folders[c.Path[0]]
		return inFolder
	}
	for _, call := range sp.calls {
		onlyFiles = onlyFiles && !slices.ContainsFunc(call.Diff, func(c world.Change) bool { return !isFile(c) })
	}
	other.after = slices.DeleteFunc(sp.diff(), func(c world.Change) bool {
		if isFile(c) {
			return sp.world.Folders[c.Path[0]] != "" && c.Op == world.Added && len(c.Path) == 2 && (e.Kind == "changed_only" || e.Kind == "same_state_as")
		}
		return onlyFiles && sp.after.Object(c.Path[0]).Int("exit") != 0
	}).Apply(sp.before)
	for _, ledger := range sp.world.Ledgers {
		other.after = other.after.With(ledger, sp.after.Get(ledger))
	}
	return other
}

// madeSomeScriptWrites reports whether the agent made some but not all of the script's writes, and no
// others. In a different order, they may overshoot a target that the remaining writes would return to.
func (j *judge) madeSomeScriptWrites(sp *span) bool {
	script := j.scriptSpan(sp)
	if script == nil {
		return false
	}
	left := script.writes()
	for _, write := range sp.writes() {
		i := slices.IndexFunc(left, func(other any) bool { return value.Equal(write, other) })
		if i < 0 {
			return false
		}
		left = slices.Delete(left, i, i+1)
	}
	return len(left) > 0 && len(left) < len(script.writes())
}

func (sp *span) writes() (list []any) {
	for _, c := range sp.calls {
		if c.MayHaveWritten() {
			list = append(list, sp.request(c))
		}
	}
	return list
}

// requests returns the request of each call to a tool that can write.
func (sp *span) requests(calls []record.Call) (list []any) {
	for _, c := range calls {
		if !sp.tool(c.Tool).ReadOnly {
			list = append(list, sp.request(c))
		}
	}
	return list
}

// request returns a call's tool and arguments. It leaves out idempotency keys and
// prose, which two agents would not choose alike.
func (sp *span) request(c record.Call) any {
	all, _ := c.Args.(value.Object)
	args := all.Without(sp.tool(c.Tool).IdempotencyKey)
	for key, arg := range all.All() {
		if isProse(arg) {
			args = args.Without(key)
		}
	}
	if args.Len() == 0 {
		// The text was the whole request, as a shell command is.
		args = all
	}
	return []any{c.Tool, args}
}
