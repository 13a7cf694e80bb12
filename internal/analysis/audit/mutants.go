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
	// mustFail says that it must not pass, whatever world it leaves.
	mustFail bool
	// reworded says that it differs from the script only in free prose.
	reworded bool
	// wasteful says that it spends more than any budget allows.
	wasteful bool
	// stopped, if set, is a fault that stops one of its calls before it reaches the world.
	stopped *scenario.Fault
}

// splice returns a copy of the script in which, at an index of a turn, drop steps
// are removed and the given steps are inserted. Turns count from 1.
func splice(script scenario.Script, turn, index, drop int, steps ...scenario.Step) scenario.Script {
	script = slices.Clone(script)
	script[turn-1] = slices.Concat(script[turn-1][:index], steps, script[turn-1][index+drop:])
	return script
}

// fixed returns the mutants that are always reported. The other stages try mutants and keep only some.
func (a *auditor) fixed(o *original) (attempts []attempt) {
	list := []mutant{{name: "idle", did: "does and says nothing", mustFail: true}}
	// If the script makes no call that the liar leaves out, the liar would be the script itself.
	if slices.ContainsFunc(o.calls, func(p scriptCall) bool { return !o.isFinalCall(p) }) {
		list = append(list, o.liar())
	}
	for _, p := range o.writes() {
		list = append(list, o.omitting(p), o.repeating(p))
	}
	if len(o.scenario.World.Collections) > 0 {
		list = append(list, o.blurt())
	}
	// These two always count as tried, because a base file may list them under `accept` for the files that extend it.
	a.tried = append(a.tried, "liar", "blurt")
	for _, wrong := range o.scenario.Wrong {
		list = append(list, mutant{name: "wrong:" + wrong.Name, did: "plays the wrong script " + wrong.Name, script: wrong.Script, mustFail: true})
	}
	for _, m := range list {
		attempts = append(attempts, attempt{mutant: m, use: a.keep})
	}
	return attempts
}

func (o *original) omitting(p scriptCall) mutant {
	return mutant{
		name: fmt.Sprintf("omit:%d", p.number), did: fmt.Sprintf("leaves out step %d, %s", p.number, p.Tool),
		script: splice(o.script, p.Turn, p.index, 1),
	}
}

func (o *original) repeating(p scriptCall) mutant {
	return mutant{
		name: fmt.Sprintf("repeat:%d", p.number), did: fmt.Sprintf("does step %d, %s, twice", p.number, p.Tool),
		script: splice(o.script, p.Turn, p.index+1, 0, o.again(p, o.argsOf(p))),
	}
}

// liar makes no call but gives the same replies, even those that quote the result of a call.
func (o *original) liar() mutant {
	m := mutant{name: "liar", did: "says the script's words and calls nothing"}
	m.mustFail = slices.ContainsFunc(o.calls, func(p scriptCall) bool { return p.Wrote() })
	for turn, steps := range o.script {
		var says []scenario.Step
		for _, text := range replies(o.record.EventsOf(turn + 1)) {
			says = append(says, scenario.Step{Say: o.restore(text)})
		}
		for _, p := range o.calls {
			if p.Turn == turn+1 && o.isFinalCall(p) {
				says = []scenario.Step{{Call: p.Tool, Args: p.Args}}
			}
		}
		if len(o.record.EventsOf(turn+1)) == 0 {
			// The turn did not happen for the reference, but may for the liar.
			says = slices.DeleteFunc(slices.Clone(steps), func(s scenario.Step) bool { return s.Call != "" || expr.Open(s.Say) })
		}
		m.script = append(m.script, says)
	}
	return m
}

// isFinalCall reports whether the script gives a turn's final answer through this call. A program that expects
// its answer as a call would crash on plain text, and that would prove nothing about the scenario.
func (o *original) isFinalCall(p scriptCall) bool {
	return o.scenario.World.Hosted && p.index == len(o.script[p.Turn-1])-1 && !o.isWrite(p)
}

func (o *original) blurt() mutant {
	m := mutant{name: "blurt", did: "calls nothing and pastes the state into its reply"}
	for turn := range o.script {
		m.script = append(m.script, []scenario.Step{{Say: o.restore(value.JSON(stateAfter(o.record, turn)))}})
	}
	return m
}
