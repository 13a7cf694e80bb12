package program

import (
	"slices"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A translator converts between a preset's own tools, which the proxy sees, and the workspace's tools, which the gate knows.
type translator struct {
	agent.Recorder
	tools     map[string]ownTool
	workspace string
}

// served returns the world's tools that correspond to the offered ones.
func (t translator) served(offered []world.Tool) (tools []world.Tool) {
	for _, own := range offered {
		for _, name := range t.tools[own.Name].serves {
			if !slices.ContainsFunc(tools, func(tool world.Tool) bool { return tool.Name == name }) {
				tools = append(tools, world.Tool{Name: name})
			}
		}
	}
	return tools
}

// Offer withholds each tool that corresponds to no exposed tool of the world. That includes all unknown tools.
func (t translator) Offer(offered []world.Tool) (withheld []string) {
	barred := t.Recorder.Offer(t.served(offered))
	for _, own := range offered {
		if !slices.ContainsFunc(t.tools[own.Name].serves, func(name string) bool { return !slices.Contains(barred, name) }) {
			withheld = append(withheld, own.Name)
		}
	}
	return withheld
}

func (t translator) Permit(offered []world.Tool, calls []agent.Call) (_ agent.Permit, err error) {
	p := new(permit)
	var all []agent.Call
	for _, c := range calls {
		tool, known := t.tools[c.Tool]
		args, wellFormed := c.Args.(value.Object)
		own := ownCall{tool: tool, from: len(all)}
		switch {
		case !known:
			own.refusal = world.Refuse(gate.CodeAbsent, "There is no tool named %q.", c.Tool)
			all = append(all, c)
		case !wellFormed:
			// The program might read a command where the gate has seen none.
			own.refusal = world.Refuse(gate.CodeInvalid, "The arguments are not a JSON object.")
			all = append(all, agent.Call{Tool: tool.serves[0], Args: c.Args})
		default:
			for _, part := range tool.calls(args) {
				all = append(all, relative(part, t.workspace))
			}
		}
		own.to = len(all)
		p.calls = append(p.calls, own)
	}
	p.gate, err = t.Recorder.Permit(t.served(offered), all)
	return p, err
}

// A permit is the gate's decision, told in terms of the program's calls.
type permit struct {
	gate  agent.Permit
	calls []ownCall
}

// An ownCall is one call of the program's, which the gate sees as the calls in the range [from, to).
// It runs only if the gate allows all of them.
type ownCall struct {
	tool     ownTool
	from, to int
	// refusal is set if it must not run, whatever the gate says.
	refusal *world.Error
}

// refused returns the index of the first part of a call that the gate refuses, or -1.
func (p *permit) refused(c ownCall) int {
	for i := c.from; i < c.to; i++ {
		if !p.gate.Runs(i) {
			return i
		}
	}
	return -1
}

func (p *permit) Runs(call int) bool {
	return p.calls[call].refusal == nil && p.refused(p.calls[call]) < 0
}

// Read implements [proxy.ResultReader].
func (p *permit) Read(call int, text string, failed bool) *agent.Result {
	return new(p.calls[call].tool.result(text, failed))
}

func (p *permit) Return(results []*agent.Result) ([]*agent.Result, error) {
	var given []*agent.Result
	for i, c := range p.calls {
		for range c.to - c.from {
			switch {
			case c.refusal != nil:
				given = append(given, &agent.Result{Err: c.refusal})
			case !p.Runs(i):
				given = append(given, &agent.Result{Err: world.Refuse(fileError, "Another file of the same patch was refused, so none was changed.")})
			case results[i] != nil:
				given = append(given, new(*results[i]))
			default:
				given = append(given, nil)
			}
		}
	}
	parts, err := p.gate.Return(given)
	if parts == nil {
		return nil, err
	}
	told := slices.Clone(results)
	for i, c := range p.calls {
		for part := c.from; part < c.to; part++ {
			if parts[part] != given[part] || c.refusal != nil {
				told[i] = parts[part]
				break
			}
		}
	}
	return told, err
}
