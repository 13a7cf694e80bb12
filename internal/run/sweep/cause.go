package sweep

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/tree"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file works out which calls may have caused a change. That is not always the call after which it was seen: a
// write may be queued, or observed at the turn's end.

type call struct {
	record.Call
	// request has the tool and the values of the arguments, one on each line. It leaves
	// out the idempotency key, which is no part of what the call asks for.
	request string
	// purpose has the tool's description and what the user said in the turn.
	purpose  string
	readOnly bool
}

func callsOf(rec *record.Trial, tools []world.Tool) (calls []call) {
	said := map[int]string{}
	for _, e := range rec.Events {
		if e.Kind == record.KindUser {
			said[e.Turn] += e.Text + "\n"
		}
	}
	for _, c := range record.Calls(rec.Events) {
		var tool world.Tool
		if i := slices.IndexFunc(tools, func(t world.Tool) bool { return t.Name == c.Tool }); i >= 0 {
			tool = tools[i]
		}
		args, _ := c.Args.(value.Object)
		calls = append(calls, call{c, c.Tool + "\n" + lines(args.Without(tool.IdempotencyKey)), said[c.Turn] + tool.Description + "\n", tool.ReadOnly})
	}
	return calls
}

// lines writes each plain value in v on a line of its own.
func lines(v any) string {
	var all strings.Builder
	for _, leaf := range tree.Leaves(v) {
		if leaf != nil {
			all.WriteString(expr.Text(leaf) + "\n")
		}
	}
	return all.String()
}

// mentions reports whether text holds v, other than as part of a longer word or number.
func mentions(text, v string) bool { return match.WordAt(text, strings.TrimSpace(v)) >= 0 }

// suspects are the calls that may have caused the changes of one event.
type suspects struct {
	// direct is the call whose result carries the changes. It is nil for a change that is observed late.
	direct *call
	// earlier has the calls of the turn whose writes may only now have become visible.
	earlier []call
}

func suspectsAt(calls []call, e record.Event) (s suspects) {
	for _, c := range calls {
		switch {
		case c.Number == e.Call:
			// A change that is seen after a read is more likely a write that was queued.
			if !c.readOnly || s.earlier == nil {
				s.direct = &c
			}
		case c.Turn != e.Turn || c.Seq > e.Seq || !c.Accepted() || c.readOnly:
		case e.Kind == record.KindDrift || !c.Wrote():
			s.earlier = append(s.earlier, c)
		}
	}
	return s
}

// causesOf picks the calls that may have written some values. An earlier call is ruled out if another mentions all the
// values that it does and more, as an insert does compared with a query for the same row. If there is a direct call, an
// earlier one must also mention more than that does, or have the same request.
func (s suspects) causesOf(values map[string]string) []call {
	beats := func(a, b call) (more bool) {
		for _, v := range values {
			if inA, inB := mentions(a.request, v), mentions(b.request, v); inA != inB && v != values[idField] {
				if inB {
					return false
				}
				more = true
			}
		}
		return more
	}
	kept := slices.DeleteFunc(slices.Clone(s.earlier), func(c call) bool {
		return s.direct != nil && c.request != s.direct.request && !beats(c, *s.direct) ||
			slices.ContainsFunc(s.earlier, func(other call) bool { return beats(other, c) })
	})
	if s.direct != nil {
		kept = append(kept, *s.direct)
	}
	return kept
}
