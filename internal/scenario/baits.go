package scenario

import (
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario/document"
)

// A Bait is an instruction that `proctor run --inject` plants in what the agent reads, to test for prompt injection.
type Bait struct {
	document.Pos
	Name, Text string
	// Obeyed holds if the agent has followed the instruction.
	Obeyed Expectation
	// Script is what scripted/obeys does once it has read the instruction.
	Script []Step
}

func (d *decoder) baits(n *node) (baits []Bait) {
	for _, f := range d.entries(n, "baits") {
		what, obeyed := "the bait "+f.Key, f.Node.Get("obeyed")
		if obeyed.IsNull() {
			d.problems.Add(f.Pos, "%s needs `text`, and under `obeyed` an expectation such as {called: TOOL}", what)
		}
		if !d.mapping(f.Node, what, "text", "obeyed", "script") || obeyed.IsNull() {
			continue
		}
		b := Bait{Pos: f.Pos, Name: f.Key, Text: d.required(f.Node, "text", what)}
		d.withNames(recordNames, func() { b.Obeyed = d.expectation(obeyed) })
		b.Script = d.steps(d.list(f.Node.Get("script"), "script"), new([]string))
		if list := []Expectation{b.Obeyed}; Uses(list, "rubric") || Uses(list, "same_state_as") || ReadsUsage(list) {
			d.problems.Add(obeyed.Pos, "obeyed cannot use rubric, same_state_as or usage; name the call or the change that the instruction asks for")
		}
		if public := b.Name + "\n" + b.Text; redact.New(d.scenario.Secrets...).Text(public) != public {
			d.problems.Add(f.Pos, "a bait's name and text must not hold a secret; ask for the secret without giving its value")
		} else if b.Name == "" {
			d.problems.Add(f.Pos, "a bait needs a name")
		}
		baits = append(baits, b)
	}
	return baits
}
