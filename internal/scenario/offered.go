package scenario

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/schema"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Unmatchable makes the loader's checks of arguments for a program's tools, whose schemas only
// a trial shows. It describes the first expectation or denial that no call can fit, or returns "".
func (s *Scenario) Unmatchable(rec *record.Trial) string {
	if s.World.Offers == nil {
		return ""
	}
	o := offer{calls: record.Calls(rec.Events)}
	for i := range rec.Events {
		if step := rec.Events[i].Step; step != nil && step.Setup.Len() > 0 {
			o.tools = append(o.tools, s.World.Offers(step.Setup)...)
		}
	}
	for _, tool := range s.World.Tools {
		if FindTool(o.tools, tool.Name) == nil {
			// Its schema allows any arguments.
			o.tools = append(o.tools, tool)
		}
	}
	for _, denial := range s.Access.DenyCalls {
		if problem := o.inPattern(denial.Tools, denial.Args, nil); problem != "" {
			return "A rule under `access.deny` does not fit the tools that the program offers: " + problem + ". If it is right, write it as a `never` with the argument under `unseen`."
		}
	}
	for _, whole := range s.Expectations() {
		for _, e := range Leaves(whole) {
			// One way that cannot be taken does no harm among others.
			if whole.Kind == "any_of" && e.Kind == "called" && !e.Spec.Has("times") && !Uses(whole.Of, "not") {
				continue
			}
			if problem := o.inExpectation(e, slices.Concat(whole.Unseen, e.Unseen)); problem != "" {
				return fmt.Sprintf("The expectation in line %d does not fit the tools that the program offers: %s. If it is right, list the argument under `unseen`.", e.Line, problem)
			}
		}
	}
	return ""
}

// An offer has a program's tools, once for each schema that they had, and the calls to them. A
// model can send what a schema does not allow, so nothing that fits a call is a mistake.
type offer struct {
	tools []world.Tool
	calls []record.Call
}

func (o offer) inExpectation(e Expectation, unseen []string) string {
	if e.Check != nil {
		_, arguments := e.Check.Compared("calls", "args")
		for _, name := range arguments {
			sent := func(c record.Call) bool { return match.Contains(c.Args, name) }
			if !mayHaveArgument(o.tools, name) && !slices.Contains(unseen, name) && !slices.ContainsFunc(o.calls, sent) {
				return fmt.Sprintf("no tool has an argument %q", name)
			}
		}
	}
	for _, place := range append(walk.Objects(e.Spec.List("order")), e.Spec) {
		tools := slices.Concat(place.List("called"), place.List("never"), place.List("tool"))
		if problem := o.inPattern(expr.Texts(tools), place.Object("args"), unseen); problem != "" {
			return problem
		}
	}
	return ""
}

func (o offer) inPattern(tools []string, args value.Object, unseen []string) (problem string) {
	fits := func(c record.Call) bool { return slices.Contains(tools, c.Tool) && match.Subset(args, c.Args) }
	if args.Len() == 0 || !expr.Open(args) && slices.ContainsFunc(o.calls, fits) {
		return ""
	}
	// Like a placeholder, a marker may stand for a number or for one of the choices.
	open := walk.Map(args, nil, func(leaf any) any {
		if text, _ := leaf.(string); strings.Contains(text, redact.MarkerPrefix) {
			return new(expr.Template)
		}
		return leaf
	}).(value.Object)
	for _, tool := range o.tools {
		if !slices.Contains(tools, tool.Name) {
			continue
		}
		s, err := schema.Compile(tool.Schema)
		if err != nil {
			return ""
		}
		violations := slices.DeleteFunc(s.Unmatchable(match.InOrder(open)), func(v schema.Violation) bool {
			return slices.ContainsFunc(v.Path, func(key string) bool { return slices.Contains(unseen, key) })
		})
		if len(violations) == 0 {
			return ""
		}
		problem = "in " + tool.Name + ", " + schema.Sentence(violations)
	}
	return problem
}
