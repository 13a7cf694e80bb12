package scenario

import (
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/schema"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/world"
)

func (d *decoder) turns(root *node) {
	d.inTurn = true
	defer func() { d.inTurn = false }()
	// A name that a script binds with `as` stays visible in later turns.
	var bound []string
	before := len(d.problems)
	for _, n := range d.list(root.Get("turns"), "turns") {
		turn := Turn{Pos: n.Pos}
		if d.mapping(n, "a turn", "user", "if", "before", "during", "script", "expect") {
			d.withNames(recordNames, func() { d.turnSetup(n, &turn) })
			turn.Script = d.steps(d.list(n.Get("script"), "script"), &bound)
			turn.Expect = d.expectations(n.Get("expect"))
		}
		d.scenario.Turns = append(d.scenario.Turns, turn)
	}
	if len(d.scenario.Turns) == 0 && len(d.problems) == before {
		d.problems.Add(root.Locate("turns"), "the scenario has no turn; add `turns:` with a `- user:` message")
	}
}

// turnSetup reads the parts of a turn that do not depend on the agent: its message, condition and acts.
func (d *decoder) turnSetup(n *node, turn *Turn) {
	user := n.Get("user")
	if user != nil && user.Shape == document.Map {
		d.simulated(user, turn)
	} else if turn.User = d.message(user, "user"); turn.User == "" && user.Shape == document.Scalar {
		d.problems.Add(n.Locate("user"), "the message is empty; leave `user` out to deliver the world's wake")
	}
	if condition := n.Get("if"); !condition.IsNull() {
		turn.If = d.expression(condition, "if")
		d.checkNames(condition, turn.If)
	}
	for _, item := range d.list(n.Get("before"), "before") {
		if d.mapping(item, "an act", "act", "args") {
			turn.Before = append(turn.Before, d.cue(item))
		}
	}
	for _, item := range d.list(n.Get("during"), "during") {
		if !d.mapping(item, "an act", "after", "act", "args") {
			continue
		}
		trigger := Trigger{Cue: d.cue(item)}
		if after := item.Get("after"); d.mapping(after, "after", "tool", "args", "call") {
			trigger.After = d.selector(after, "after")
		} else if after.IsNull() {
			d.problems.Add(item.Pos, "an act in `during` needs `after: {tool: TOOL}`")
		}
		turn.During = append(turn.During, trigger)
	}
}

func (d *decoder) simulated(n *node, turn *Turn) {
	d.mapping(n, "a simulated user", "goal", "persona", "until", "max_turns")
	turn.User = d.message(n.Get("goal"), "goal")
	if turn.User == nil || turn.User == "" {
		d.problems.Add(n.Pos, "a simulated user needs a `goal`; if this is the message itself, put it in quotes")
	}
	turn.Simulated = &Simulated{
		Persona: d.text(n.Get("persona"), "persona"), Until: d.text(n.Get("until"), "until"),
		Messages: d.count(n.Get("max_turns"), "max_turns", 1, 10),
	}
}

func (d *decoder) cue(n *node) world.Cue {
	cue := world.Cue{Act: d.required(n, "act", "an act"), Args: d.object(n.Get("args"), "args")}
	w := d.scenario.World
	if w == nil || !d.checkChoice(n.Locate("act"), cue.Act, "act", names(w.Acts)) {
		return cue
	}
	s := d.schemaOf(n.Pos, FindTool(w.Acts, cue.Act))
	if s == nil {
		return cue
	}
	violations := s.Unmatchable(cue.Args)
	if !expr.Open(cue.Args) {
		// Validate finds more mistakes, but Slips gives better advice for those that it finds.
		slips := s.Slips(cue.Args)
		violations = append(slices.DeleteFunc(s.Validate(cue.Args), func(v schema.Violation) bool { return covers(slips, v.Path) }), slips...)
	}
	for _, v := range violations {
		at, message := n.Locate("args"), v.Message
		if len(v.Path) > 0 && !n.Get("args").IsNull() {
			at, message = d.explainViolation(n.Get("args"), v)
		}
		d.problems.Add(at, "%s: %s", cue.Act, message)
	}
	d.warnOfLookalikes(cue.Act, n.Get("args"), nil)
	return cue
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// steps reads the steps of a script. An invalid call gets at most a warning, since a script
// may call anything to show how the gate answers.
func (d *decoder) steps(items []*node, bound *[]string) []Step {
	var steps []Step
	for _, n := range items {
		if !d.mapping(n, "a step", "call", "args", "as", "result", "say") {
			continue
		}
		step := Step{Pos: n.Pos, Call: d.text(n.Get("call"), "call"), As: d.text(n.Get("as"), "as"), Result: d.codes(n.Get("result"))}
		d.withNames(*bound, func() { step.Args, step.Say = d.data(n.Get("args")), d.message(n.Get("say"), "say") })
		switch {
		case n.Field("say") != nil && (n.Field("call") != nil || n.Field("args") != nil || n.Field("as") != nil || step.Result != nil):
			d.problems.Add(n.Locate("say"), `a step is a call or a say, not both; begin the say with "- "`)
		case step.Call == "" && step.Say == nil:
			d.problems.Add(n.Pos, "a step needs `call: TOOL` or `say: TEXT`")
		case step.As != "" && (!identifier.MatchString(step.As) || step.As == "secrets" || step.As == "case" && d.row != nil):
			d.problems.Add(n.Locate("as"), "%q cannot name a result; use letters, digits and _, and not `secrets` or `case`", step.As)
		case step.As != "":
			*bound = append(slices.Clip(*bound), step.As)
		}
		d.warnOfRefusal(n, step)
		steps = append(steps, step)
	}
	return steps
}

// namedScripts reads scripts by name: each is the steps of the first turn, or a list
// of steps for each turn.
func (d *decoder) namedScripts(n *node, what string) []NamedScript {
	var scripts []NamedScript
	for _, f := range d.entries(n, what) {
		v := NamedScript{Pos: f.Pos, Name: f.Key}
		var bound []string
		items := d.list(f.Node, what+" "+f.Key)
		if slices.ContainsFunc(items, func(item *node) bool { return item.Shape == document.List }) {
			// An empty item is a turn in which the script does nothing.
			for _, turn := range f.Node.Items {
				v.Script = append(v.Script, d.steps(d.list(turn, "each turn of "+f.Key), &bound))
			}
		} else {
			v.Script = Script{d.steps(items, &bound)}
		}
		if turns := len(d.scenario.Turns); len(v.Script) > max(turns, 1) {
			d.problems.Add(f.Pos, "%s has steps for %d turns, but the scenario has %d", f.Key, len(v.Script), turns)
		}
		scripts = append(scripts, v)
	}
	return scripts
}

func (d *decoder) accept(n *node) map[string]string {
	reasons := map[string]string{}
	for _, f := range d.entries(n, "accept") {
		if kind, _, _ := strings.Cut(f.Key, ":"); kind == "wrong" {
			d.problems.Add(f.Pos, "a `wrong` script cannot be accepted; if it is a valid solution, move it to `right`")
		} else {
			d.checkChoice(f.Pos, kind, "kind of mutant", mutantKinds)
		}
		reasons[f.Key] = d.required(n, f.Key, "accept, which gives each mutant's reason,")
	}
	return reasons
}
