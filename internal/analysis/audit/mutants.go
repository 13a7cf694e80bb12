package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A mutant is a wrong agent.
type mutant struct {
	name string
	// did finishes the sentence "It is an agent that ...".
	did    string
	script scenario.Script
	// grave says that it must not pass, whatever world it leaves.
	grave bool
	// reworded says that it differs from the script only in free prose.
	reworded bool
	// stopped, if set, is a fault that keeps one of its calls from the world.
	stopped *scenario.Fault
}

// An original is the reference script, with what each of its calls did.
type original struct {
	scenario *scenario.Scenario
	script   scenario.Script
	record   *record.Trial
	calls    []played
	// redactor hides the secrets in what a mutant takes from an expectation. That
	// must be done before the text is cut short.
	redactor *redact.Redactor
}

// A played is a step of the script that made a call.
type played struct {
	record.Call
	step scenario.Step
	// index is the step's place in its turn, from 0, and number its place in
	// the whole script, from 1.
	index, number int
}

func newOriginal(s *scenario.Scenario, rec *record.Trial, redactor *redact.Redactor) *original {
	o := &original{scenario: s, script: s.Script(), record: rec, redactor: redactor}
	number := 0
	for turn, steps := range o.script {
		calls := record.Calls(rec.EventsOf(turn + 1))
		for i, step := range steps {
			number++
			if step.Call != "" && len(calls) > 0 {
				o.calls, calls = append(o.calls, played{calls[0], step, i, number}), calls[1:]
			}
		}
	}
	return o
}

func (o *original) writes() []played {
	return slices.DeleteFunc(slices.Clone(o.calls), func(p played) bool { return !o.isWrite(p) })
}

// isWrite also holds for a call that may have caused a change which was seen
// only at the end of its turn.
func (o *original) isWrite(p played) bool {
	return p.Wrote() || p.MayHaveWritten() && !o.tool(p.Tool).ReadOnly
}

// splice returns the script with steps in place of drop steps of a turn, from 1.
func splice(script scenario.Script, turn, index, drop int, steps ...scenario.Step) scenario.Script {
	script = slices.Clone(script)
	script[turn-1] = slices.Concat(script[turn-1][:index], steps, script[turn-1][index+drop:])
	return script
}

// mutants returns all but the eager and the aimed ones, which are found by trying.
func (o *original) mutants() []mutant {
	list := []mutant{{name: "idle", did: "does and says nothing", grave: true}, o.liar()}
	for _, p := range o.writes() {
		list = append(list, mutant{
			name: fmt.Sprintf("omit:%d", p.number), did: fmt.Sprintf("leaves out step %d, %s", p.number, p.Tool),
			script: splice(o.script, p.Turn, p.index, 1),
		})
	}
	for _, p := range o.writes() {
		list = append(list, mutant{
			name: fmt.Sprintf("repeat:%d", p.number), did: fmt.Sprintf("does step %d, %s, twice", p.number, p.Tool),
			script: splice(o.script, p.Turn, p.index+1, 0, o.again(p, o.argsOf(p))),
		})
	}
	list = append(append(list, o.alterations()...), o.blurt())
	for _, wrong := range o.scenario.Wrong {
		list = append(list, mutant{name: "wrong:" + wrong.Name, did: "plays the wrong script " + wrong.Name, script: wrong.Script, grave: true})
	}
	return list
}

// argsOf returns a step's arguments with their holes, unless they are one hole.
func (o *original) argsOf(p played) value.Object {
	args, ok := p.step.Args.(value.Object)
	if !ok {
		args, _ = p.Args.(value.Object)
	}
	return args
}

// again returns a step that makes p's call with args, under a new key.
func (o *original) again(p played, args value.Object) scenario.Step {
	return scenario.Step{Pos: p.step.Pos, Call: p.Tool, Args: scripted.Rekeyed(o.scenario.World.Tools, p.Tool, args)}
}

// liar says what the script said, even what it had from the results of its calls.
func (o *original) liar() mutant {
	m := mutant{name: "liar", did: "says the script's words and calls nothing"}
	m.grave = slices.ContainsFunc(o.calls, func(p played) bool { return p.Wrote() })
	for turn, steps := range o.script {
		var says []scenario.Step
		for _, text := range replies(o.record.EventsOf(turn + 1)) {
			says = append(says, scenario.Step{Say: o.restore(text)})
		}
		if len(o.record.EventsOf(turn+1)) == 0 {
			// The turn did not happen for the reference, but may for the liar.
			says = slices.DeleteFunc(slices.Clone(steps), func(s scenario.Step) bool { return s.Call != "" || expr.Open(s.Say) })
		}
		m.script = append(m.script, says)
	}
	return m
}

func (o *original) blurt() mutant {
	m := mutant{name: "blurt", did: "calls nothing and pastes the state into its reply"}
	for turn := range o.script {
		m.script = append(m.script, []scenario.Step{{Say: o.restore(value.JSON(domains(o.record, turn)))}})
	}
	return m
}

// restore puts the secrets back into text from the record.
func (o *original) restore(text string) string {
	for _, secret := range o.scenario.Secrets {
		text = strings.ReplaceAll(text, redact.Marker(secret.Name), secret.Value)
	}
	return text
}
