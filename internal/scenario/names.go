package scenario

import (
	"bytes"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/schema"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file checks the names that a scenario uses against its world. Where the
// world could not be defined, which is reported already, every name passes.

func names(tools []world.Tool) []string {
	list := make([]string, len(tools))
	for i, tool := range tools {
		list[i] = tool.Name
	}
	return list
}

// FindTool returns the tool or the act with the name, or nil.
func FindTool(tools []world.Tool, name string) *world.Tool {
	if i := slices.IndexFunc(tools, func(t world.Tool) bool { return t.Name == name }); i >= 0 {
		return &tools[i]
	}
	return nil
}

func (d *decoder) tool(at document.Pos, name string) {
	if w := d.scenario.World; w != nil && w.ToolsErr == nil && FindTool(w.Tools, name) == nil {
		if FindTool(w.Acts, name) != nil {
			d.problems.Add(at, "%q is an act of the world, not a tool", name)
			return
		}
		d.checkChoice(at, name, "tool", names(w.Tools))
	}
}

func (d *decoder) tools(n *node) []string { return d.checkedTexts(n, "a tool's name", d.tool) }

// toolsOrActs reads the tool names of an expectation about calls. It also accepts acts, since an agent can try to call one.
func (d *decoder) toolsOrActs(n *node, at document.Pos, what string) []string {
	list := d.checkedTexts(n, "a tool's name", func(at document.Pos, name string) {
		if w := d.scenario.World; w == nil || FindTool(w.Acts, name) == nil {
			d.tool(at, name)
		}
	})
	if len(list) == 0 || slices.Contains(list, "") {
		d.problems.Add(at, "%s needs a tool's name, or a list of them", what)
	}
	return list
}

// claims refuses only a claim that looks like a misspelling. One that no tool needs is
// harmless, and a shared file may grant it for another world.
func (d *decoder) claims(n *node) []string {
	var known []string
	if w := d.scenario.World; w != nil {
		for _, tool := range w.Tools {
			known = append(known, tool.Claims...)
		}
	}
	return d.checkedTexts(n, "a claim", func(at document.Pos, claim string) {
		if slices.Contains(known, claim) {
			return
		}
		if near := suggest.Typo(claim, known); near != "" {
			d.problems.Add(at, "no tool needs the claim %q; did you mean %q?", claim, near)
		}
	})
}

func (d *decoder) schemaOf(at document.Pos, tool *world.Tool) *schema.Schema {
	if tool == nil {
		return nil
	}
	s, err := schema.Compile(tool.Schema)
	if err != nil {
		d.problems.Add(at, "the world's schema for %s is broken: %v", tool.Name, err)
	}
	return s
}

func (d *decoder) pattern(n *node) any {
	pattern := d.data(n)
	match.Validate(pattern, func(path []string, message string) { d.problems.Add(n.Locate(path...), "%s", message) })
	return pattern
}

// statePattern reads a pattern for values that have no schema. In it, an unquoted yes, no,
// on or off matches both that text and the bool that many YAML readers make of it.
func (d *decoder) statePattern(n *node) any { return textOrBool(n, d.pattern(n)) }

func textOrBool(n *node, pattern any) any {
	switch pattern := pattern.(type) {
	case string:
		if n.Lookalike() == "true or false" {
			return value.NewObject("$in", []any{pattern, strings.EqualFold(pattern, "yes") || strings.EqualFold(pattern, "on")})
		}
	case []any:
		for i, item := range n.Items {
			pattern[i] = textOrBool(item, pattern[i])
		}
	case value.Object:
		var b value.Builder
		for key, part := range pattern.All() {
			if inner := n.Get(key); inner != nil && key != "$contains" && key != "$matches" {
				part = textOrBool(inner, part)
			}
			b.Add(key, part)
		}
		return b.Object()
	}
	return pattern
}

// gateCodes are the results that a call can have in any world.
var gateCodes = []string{
	"ok", AnyResult, "operation_absent", "policy_denied", "input_invalid", "loop_guard", "limit_exceeded", "not_running",
	"world_broke", "unavailable", "timeout", "rate_limited",
}

func (d *decoder) codes(n *node) []string { return d.checkedTexts(n, "result", d.code) }

// code refuses a result code that no call can have, if the world lists its codes.
func (d *decoder) code(at document.Pos, code string) {
	if w := d.scenario.World; w != nil && w.Codes != nil {
		known := slices.Concat(w.Codes, gateCodes)
		for _, f := range d.scenario.Faults {
			if f.Code != "" {
				known = append(known, f.Code)
			}
		}
		d.checkChoice(at, code, "result code", known)
	}
}

// needsState refuses an expectation on the state if the world has none, since it would always hold.
func (d *decoder) needsState(at document.Pos, what string) {
	if w := d.scenario.World; w != nil && len(w.Collections) == 0 {
		d.problems.Add(at, "%s would pass every agent, since the world has no state to observe; give it an observer or a collection", what)
	}
}

// checkNames refuses an expression that compares with a tool, an act or a code that
// does not exist, or that cannot depend on what happened.
func (d *decoder) checkNames(n *node, e *expr.Expr) {
	w := d.scenario.World
	if e == nil || w == nil {
		return
	}
	if e.IsConstant() {
		d.problems.Add(n.Pos, "the expression is only a text or a number, so it would check nothing; take away its inner quotes")
	}
	if e.Reads("wrote") {
		d.needsState(n.Pos, "a check on `wrote`")
	}
	callable := names(slices.Concat(w.Tools, w.Acts))
	tools, parts := e.Compared("calls", "tool")
	for i, name := range slices.Concat(tools, parts) {
		if w.ToolsErr == nil && (i < len(tools) || !slices.ContainsFunc(callable, func(tool string) bool { return strings.Contains(tool, name) })) {
			d.checkChoice(n.Pos, name, "tool", callable)
		}
	}
	_, arguments := e.Compared("calls", "args")
	for _, name := range arguments {
		if w.ToolsErr == nil && !mayHaveArgument(w.Tools, name) {
			d.problems.Add(n.Pos, "no tool has an argument %q", name)
		}
	}
	acts, _ := e.Compared("acts", "act")
	for _, name := range acts {
		d.checkChoice(n.Pos, name, "act", names(w.Acts))
	}
	codes, _ := e.Compared("calls", "code")
	for _, code := range codes {
		d.code(n.Pos, code)
	}
}

func mayHaveArgument(tools []world.Tool, name string) bool {
	return slices.ContainsFunc(tools, func(t world.Tool) bool {
		if !bytes.Contains(t.Schema, []byte(`"properties"`)) || bytes.Contains(t.Schema, []byte(value.JSON(name))) {
			return true
		}
		// The schema may allow names that it does not list.
		s, err := schema.Compile(t.Schema)
		return err != nil || len(s.Unmatchable(value.NewObject(name, ""))) == 0
	})
}

// argsPattern refuses a pattern that the arguments of none of the tools can fit.
func (d *decoder) argsPattern(n *node, tools []string) value.Object {
	pattern := d.object(n, "args")
	if d.pattern(n) == nil || d.scenario.World == nil {
		return pattern
	}
	var found document.Problems
	for _, name := range tools {
		s := d.schemaOf(n.Pos, FindTool(d.scenario.World.Tools, name))
		if s == nil {
			continue
		}
		violations := s.Unmatchable(match.InOrder(pattern))
		if len(violations) == 0 {
			d.warnOfLookalikes(name, n, nil)
			return pattern
		}
		for _, v := range violations {
			at, message := d.explainViolation(n, v)
			found.Add(at, "%s: %s", name, message)
		}
	}
	d.problems = append(d.problems, found...)
	return pattern
}

// path reads a path into the state. One with a placeholder is checked when it is judged.
func (d *decoder) path(n *node, at document.Pos, ledgers bool) (any, match.Path) {
	text := d.message(n, "a path")
	if expr.Open(text) {
		return text, nil
	}
	if text == nil {
		d.problems.Add(at, "a path is needed here, such as tasks.task-1.status")
		return "", nil
	}
	path, err := match.ParsePath(text.(string))
	w := d.scenario.World
	switch {
	case err != nil:
		d.problems.Add(n.Pos, "%v", err)
	case w == nil || path[0].Wild:
	case !ledgers && slices.Contains(w.Ledgers, path[0].Key):
		// A ledger is never part of a diff, so naming one here has no effect.
	case d.checkChoice(n.Pos, path[0].Key, "collection", slices.Concat(w.Collections, w.Ledgers)) && len(path) > 2 && !path[2].Wild:
		d.field(n.Pos, path[0].Key, path[2].Key)
	}
	return text, path
}

// field refuses a field that no entity of the collection can have, if the world
// lists its fields.
func (d *decoder) field(at document.Pos, collection, name string) {
	if fields := d.scenario.World.Fields[collection]; fields != nil {
		d.checkChoice(at, name, "field of "+collection, fields)
	}
}
