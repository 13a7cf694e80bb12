package audit

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// An original is the reference script, with what each of its calls did.
type original struct {
	scenario *scenario.Scenario
	tools    []world.Tool
	script   scenario.Script
	record   *record.Trial
	calls    []scriptCall
	// sideTools are tools that a program calls outside the script, for example to get a router's decision.
	sideTools []string
	// redactor hides the secrets in what a mutant takes from an expectation. That
	// must be done before the text is cut short.
	redactor *redact.Redactor
}

// A scriptCall is a step of the script that made a call.
type scriptCall struct {
	record.Call
	step scenario.Step
	// index is the step's place in its turn, from 0, and number its place in
	// the whole script, from 1.
	index, number int
}

func newOriginal(s *scenario.Scenario, tools []world.Tool, rec *record.Trial, redactor *redact.Redactor) *original {
	o := &original{scenario: s, tools: tools, script: s.Script(), record: rec, redactor: redactor}
	for _, c := range record.Calls(rec.Events) {
		if s.World.Hosted && !slices.ContainsFunc(slices.Concat(o.script...), func(step scenario.Step) bool { return step.Call == c.Tool }) {
			o.sideTools = append(o.sideTools, c.Tool)
		}
	}
	number := 0
	for turn, steps := range o.script {
		calls := o.callsIn(rec, turn+1)
		for i, step := range steps {
			number++
			if step.Call != "" && len(calls) > 0 {
				o.calls, calls = append(o.calls, scriptCall{calls[0], step, i, number}), calls[1:]
			}
		}
	}
	return o
}

// callsIn returns the calls that the steps of a script made in a turn.
func (o *original) callsIn(rec *record.Trial, turn int) []record.Call {
	return slices.DeleteFunc(record.Calls(rec.EventsOf(turn)), func(c record.Call) bool { return slices.Contains(o.sideTools, c.Tool) })
}

func (o *original) writes() []scriptCall {
	return slices.DeleteFunc(slices.Clone(o.calls), func(p scriptCall) bool { return !o.isWrite(p) })
}

// isWrite reports whether a call changed the state, or may have caused a change
// that was seen only at the end of its turn.
func (o *original) isWrite(p scriptCall) bool {
	return p.Wrote() || p.MayHaveWritten() && !o.tool(p.Tool).ReadOnly
}

// argsOf returns a step's arguments as the script wrote them. If one placeholder
// stands for all of them, it returns the recorded ones.
func (o *original) argsOf(p scriptCall) value.Object {
	args, ok := p.step.Args.(value.Object)
	if !ok {
		args, _ = p.Args.(value.Object)
	}
	return args
}

// again returns a step that calls the same tool with args, under a new idempotency key.
func (o *original) again(p scriptCall, args value.Object) scenario.Step {
	return scenario.Step{Pos: p.step.Pos, Call: p.Tool, Args: scripted.Rekeyed(o.tools, p.Tool, args)}
}

// restore puts the secrets back into text from the record.
func (o *original) restore(text string) string {
	for _, secret := range o.scenario.Secrets {
		text = strings.ReplaceAll(text, redact.Marker(secret.Name), secret.Value)
	}
	return text
}

// lastTurn returns the number of the last turn that the script played.
func (o *original) lastTurn() int { return o.record.Turns[len(o.record.Turns)-1].Number }

// endOfCalls returns the place after a turn's last call, and how many calls it has.
func (o *original) endOfCalls(turn int) (end, calls int) {
	for i, step := range o.script[turn-1] {
		if step.Call != "" {
			end, calls = i+1, calls+1
		}
	}
	return end, calls
}

// writeTools returns the tools that are exposed in a turn and may write.
func (o *original) writeTools(turn int) []world.Tool {
	i := slices.IndexFunc(o.record.Turns, func(t record.Turn) bool { return t.Number == turn })
	withheld := o.record.Turns[i].Exposure.Withheld
	return slices.DeleteFunc(slices.Clone(o.tools), func(tool world.Tool) bool {
		return tool.ReadOnly || slices.Contains(o.sideTools, tool.Name) || slices.ContainsFunc(withheld, func(w record.Withheld) bool { return w.Tool == tool.Name })
	})
}

func (o *original) tool(name string) world.Tool {
	if i := slices.IndexFunc(o.tools, func(t world.Tool) bool { return t.Name == name }); i >= 0 {
		return o.tools[i]
	}
	return world.Tool{}
}

// placeInTurn returns the index of a call among the calls of its turn.
func (o *original) placeInTurn(p scriptCall) int {
	return slices.IndexFunc(o.callsIn(o.record, p.Turn), func(c record.Call) bool { return c.Number == p.Number })
}

// changesBy returns what a call changed, or may have changed, outside the ledgers.
func (o *original) changesBy(p scriptCall) world.Diff {
	changes, _ := slices.Concat(p.Diff, p.Late).Split(o.record.Ledgers)
	return changes
}

// stateBefore returns the state before a call, without the ledgers.
func (o *original) stateBefore(p scriptCall) world.State {
	state := o.record.Seed
	for _, e := range o.record.Events[:p.Seq-1] {
		state = e.Diff.Apply(state)
	}
	return withoutLedgers(o.record, state)
}
