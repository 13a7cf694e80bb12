package scenario

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/schema"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/world"
)

// This file finds what is well formed, but most likely not what was meant.

// refuseCaseClash refuses a key that differs from one in the extended file only in case.
// It would be added beside that key, where the author meant to replace it.
func (d *decoder) refuseCaseClash(under, over *node) {
	if under == nil || len(under.Fields) == 0 {
		return
	}
	exact, folded, given := map[string]*node{}, map[string]document.Field{}, map[string]bool{}
	for _, f := range under.Fields {
		exact[f.Key], folded[strings.ToLower(f.Key)] = f.Node, f
	}
	for _, f := range over.Fields {
		given[f.Key] = true
	}
	for _, f := range over.Fields {
		if below, ok := exact[f.Key]; ok {
			d.refuseCaseClash(below, f.Node)
		} else if twin, ok := folded[strings.ToLower(f.Key)]; ok && !given[twin.Key] {
			d.problems.Add(f.Pos, "%q differs only in case from %q at %s; spell them alike, or give both here", f.Key, twin.Key, twin.Pos)
		}
	}
}

// warnOfRefusal warns of a scripted call that its tool will refuse for the type or
// the name of an argument, or whose tool is misspelt. It is no mistake, since a script may call anything,
// but a `wrong` script would fail for this and prove nothing.
func (d *decoder) warnOfRefusal(n *node, step Step) {
	w := d.scenario.World
	if w == nil {
		return
	}
	tool := FindTool(w.Tools, step.Call)
	if i := slices.IndexFunc(w.Tools, func(t world.Tool) bool { return suggest.Obvious(step.Call, t.Name) }); i >= 0 && tool == nil && step.Result == nil {
		d.refusals.Add(n.Locate("call"), "the world names no tool %q; did you mean %q?", step.Call, w.Tools[i].Name)
	}
	if tool == nil || step.Args == nil {
		return
	}
	s, err := schema.Compile(tool.Schema)
	if err != nil {
		return
	}
	slips := s.Slips(step.Args)
	for _, v := range slips {
		at, message := d.explainViolation(n.Get("args"), v)
		d.refusals.Add(at, "%s will refuse this call: %s", step.Call, message)
	}
	d.warnOfLookalikes(step.Call, n.Get("args"), slips)
}

// warnings returns the warnings without secrets. A file that mentions input_invalid
// makes invalid calls on purpose, so it gets no warnings about those.
func (d *decoder) warnings() document.Problems {
	s := d.scenario
	if d.refusals != nil && !walk.AnyText(s.Source, func(text string) bool { return strings.Contains(text, "input_invalid") }) {
		d.doubts = append(d.doubts, d.refusals...)
	}
	if d.doubts == nil {
		return nil
	}
	redactor := redact.New(s.Secrets...)
	for i := range d.doubts {
		d.doubts[i].Message = redactor.Text(d.doubts[i].Message)
	}
	return d.doubts
}
