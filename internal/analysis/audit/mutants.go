package audit

import (
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/scenario"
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
	list = append(list, o.blurt())
	for _, wrong := range o.scenario.Wrong {
		list = append(list, mutant{name: "wrong:" + wrong.Name, did: "plays the wrong script " + wrong.Name, script: wrong.Script, grave: true})
	}
	return list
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
