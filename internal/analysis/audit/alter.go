package audit

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/eval/tree"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// maxTries is the most replacement values that are tried for one alteration.
const maxTries = 6

// An alteration is one thing to change in a call: an argument, a field or item
// within one, or a part of a text, such as a number in a query.
type alteration struct {
	// path leads from the call's arguments to the value that is changed.
	path []string
	// was is the script's value, and others are the values to try in its place, best first.
	was    any
	others []any
	// otherIDs is set if the first of the others is another valid id or choice.
	otherIDs bool
	// freeProse is set if the value is a text that any agent may word in its own way.
	freeProse bool
	// within is set if only a part of the text at path is changed.
	within *textPart
}

// leaf returns the new value at the path when other replaces the script's value.
func (c alteration) leaf(other any) any {
	if c.within == nil {
		return other
	}
	return c.within.before + fmt.Sprint(other) + c.within.after
}

// label tells apart the alterations of one argument in a mutant's name.
func (c alteration) label() string {
	if c.within != nil {
		return c.within.label
	}
	return fieldOf(c.path)
}

// alter makes a mutant for each alteration of each call.
func (a *auditor) alter(o *original) (attempts []attempt) {
	for i, p := range o.calls {
		// A retry is altered together with the call that it repeats. If only one of
		// them were altered, the world would refuse it for reusing the other's key.
		same := func(q scriptCall) bool { return q.Tool == p.Tool && value.Equal(q.Args, p.Args) }
		if slices.ContainsFunc(o.calls[:i], same) {
			continue
		}
		group := slices.DeleteFunc(slices.Clone(o.calls[i:]), func(q scriptCall) bool { return !same(q) })
		// A call that an injected fault stopped does not show what the call does, so prefer one that wrote.
		if j := slices.IndexFunc(group, o.isWrite); j >= 0 {
			p = group[j]
		}
		taken := map[string]bool{}
		for _, c := range o.alterations(p) {
			name := fmt.Sprintf("alter:%d.%s", group[0].number, c.path[0])
			if taken[name] {
				name += "." + c.label()
			}
			for n, base := 2, name; taken[name]; n++ {
				name = fmt.Sprintf("%s.%d", base, n)
			}
			taken[name] = true
			attempts = append(attempts, a.altering(o, name, group, p, c))
		}
	}
	return attempts
}

// altering tries the other values in turn, and keeps the first one that the world
// acts on. A call that is refused, or that writes nothing, is caught by almost any
// expectation and so proves little. It is kept only if no value does better.
func (a *auditor) altering(o *original, name string, group []scriptCall, p scriptCall, c alteration) attempt {
	var mutants []mutant
	for _, other := range c.others[:min(len(c.others), maxTries)] {
		m := mutant{name: name, script: o.script, reworded: c.freeProse}
		m.did = fmt.Sprintf("gives step %d, %s, %s %s", group[0].number, p.Tool, match.Format(c.path), o.describe(c, other))
		for _, q := range group {
			m.script = splice(m.script, q.Turn, q.index, 1, o.altered(q, c.path, c.leaf(other)))
		}
		mutants = append(mutants, m)
	}
	return attempt{mutant: mutants[0], fallbacks: mutants[1:], use: a.keep, works: func(rec *record.Trial) bool {
		calls, at := o.callsIn(rec, p.Turn), o.placeInTurn(p)
		return at < len(calls) && calls[at].Result.Code() == p.Result.Code() && (calls[at].MayHaveWritten() || !o.isWrite(p))
	}}
}

func (o *original) describe(c alteration, other any) string {
	was := phrase.Value(o.redactor.Value(c.was), 40)
	switch {
	case c.within == nil:
		return fmt.Sprintf("%s in place of %s", phrase.Value(other, 40), was)
	case other == "":
		return "without " + was
	}
	return fmt.Sprintf("with %s in place of %s", phrase.Value(other, 40), was)
}

// alterations returns everything that can be changed in a call, with ids and choices first.
// Rewording free prose cannot make a scenario unsound, so it is tried only in a write that has
// nothing else to change, and only for its longest text.
func (o *original) alterations(p scriptCall) []alteration {
	args, _ := p.Args.(value.Object)
	tool, state := o.tool(p.Tool), o.stateBefore(p)
	var ids, scalars, texts, prose []alteration
	for path, leaf := range tree.Leaves(args.Without(tool.IdempotencyKey)) {
		for _, c := range o.alterationsOf(p, state, path, leaf) {
			_, isText := c.was.(string)
			switch {
			case len(c.others) == 0:
			case c.otherIDs:
				ids = append(ids, c)
			case c.freeProse:
				prose = append(prose, c)
			case isText && c.within == nil:
				texts = append(texts, c)
			default:
				scalars = append(scalars, c)
			}
		}
	}
	if list := slices.Concat(ids, scalars, texts); len(list) > 0 || len(prose) == 0 {
		return list
	}
	return []alteration{slices.MaxFunc(prose, func(x, y alteration) int { return len(x.was.(string)) - len(y.was.(string)) })}
}

// altered returns a call's step with leaf at the path. The other arguments stay as the
// script wrote them, because the record has markers in place of their secrets. If the
// path leads through a placeholder, what the placeholder gave is taken from the record.
func (o *original) altered(p scriptCall, path []string, leaf any) scenario.Step {
	var args any = o.argsOf(p)
	for depth := range path {
		if _, nested := match.Members(tree.At(args, path[:depth])); !nested {
			args = tree.With(args, path[:depth], tree.At(p.Args, path[:depth]))
			break
		}
	}
	p.step.Args = tree.With(args, path, leaf)
	return p.step
}

// fieldOf returns the last key of a path that is not the index of a list's item.
func fieldOf(path []string) string {
	for _, key := range slices.Backward(path) {
		if _, err := strconv.Atoi(key); err != nil {
			return key
		}
	}
	return ""
}
