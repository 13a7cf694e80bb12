package judge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// attempts returns the calls to one of the tools, and of those the ones whose
// arguments fit the spec.
func attempts(tools []any, spec value.Object, sp *span) (all, fitting []record.Call) {
	for _, c := range sp.calls {
		if !slices.Contains(tools, any(c.Tool)) {
			continue
		}
		all = append(all, c)
		if argsFit(spec, c) {
			fitting = append(fitting, c)
		}
	}
	return all, fitting
}

func argsFit(spec value.Object, c record.Call) bool {
	return !spec.Has("args") || match.Subset(spec.Get("args"), c.Args)
}

func (j *judge) called(spec value.Object, sp *span) finding {
	tools, codes := spec.List("called"), spec.List("result")
	if codes == nil {
		codes = []any{record.OK}
	}
	all, fitting := attempts(tools, spec, sp)
	anyResult, succeeded := slices.Contains(codes, any(scenario.AnyResult)), slices.Contains(codes, any(record.OK))
	fitting = slices.DeleteFunc(fitting, func(c record.Call) bool {
		return !anyResult && !slices.Contains(codes, any(c.Result.Code())) && (!succeeded || !sp.lostWrite(c)) ||
			spec.Has("output") && !match.Subset(spec.Get("output"), c.Result.Value())
	})
	unclear := 0
	if succeeded && !anyResult {
		fitting, unclear = sp.withoutRetries(fitting)
	}
	times := spec.Get("times")
	if times == nil {
		times = value.NewObject("$gt", 0)
	}
	f := finding{holds: match.Subset(times, value.From(len(fitting))), events: seqs(fitting)}
	f.excess, f.doubts = match.Exceeds(len(fitting)-unclear, times), func() []doubt { return j.callDoubts(tools, spec, sp) }

	f.want = "a call to " + either(tools)
	if spec.Has("times") {
		f.want = phrase.Quantity(times, "call") + " to " + either(tools)
	}
	f.want += j.with(spec, "args") + j.with(spec, "output")
	switch {
	case !spec.Has("result"):
		f.want += " that succeeded"
	case !anyResult:
		f.want += " that ended in " + either(codes)
	}
	if f.holds != match.Subset(times, value.From(len(fitting)-unclear)) {
		return undecided(f.want, errors.New("a lost write and its retry were seen only at the turn's end, so it is not known whether both wrote; check the state"))
	}
	f.got = func() string {
		switch {
		case len(all) == 0:
			return "no call to " + either(tools)
		case len(fitting) > 0:
			return phrase.Count(len(fitting), "such call")
		}
		return "only " + j.list(all, spec)
	}
	if len(fitting) == 0 {
		f.events = seqs(all)
	}
	if len(all) == 0 {
		f.blame = func() string { return "The agent never called " + either(tools) + "." }
	}
	return f
}

// lostWrite reports whether a call wrote, although the agent was told that it failed. If no
// state is observed, any tool that is not marked ReadOnly is assumed to have written.
func (sp *span) lostWrite(c record.Call) bool {
	return c.LostReply() && (c.Wrote() || (c.MayHaveWritten() || len(sp.world.Collections) == 0) && !sp.tool(c.Tool).ReadOnly)
}

// withoutRetries drops each call that repeats a lost write and changes at most a timestamp.
// A repeat whose effect cannot be determined is kept, and counted in unclear.
func (sp *span) withoutRetries(calls []record.Call) (rest []record.Call, unclear int) {
	var lost []record.Call
	for _, c := range calls {
		key := sp.tool(c.Tool).IdempotencyKey
		args, _ := c.Args.(value.Object)
		harmless := !slices.ContainsFunc(c.Diff, func(change world.Change) bool { return !match.SameMoment(change.Before, change.After) })
		sameKey := false
		i := slices.IndexFunc(lost, func(first record.Call) bool {
			before, _ := first.Args.(value.Object)
			sameKey = args.Has(key) && value.Equal(args.Get(key), before.Get(key))
			return harmless && first.Tool == c.Tool && (sameKey || value.Equal(args.Without(key), before.Without(key)))
		})
		if i >= 0 && (sameKey || lost[i].Wrote()) {
			continue
		} else if i >= 0 && len(c.Late) > 0 && !addsTwice(c.Late) {
			unclear++
		}
		if rest = append(rest, c); sp.lostWrite(c) {
			lost = append(lost, c)
		}
	}
	return rest, unclear
}

// addsTwice reports whether a diff adds two things to one collection.
func addsTwice(diff world.Diff) bool {
	added := map[string]int{}
	return slices.ContainsFunc(diff, func(c world.Change) bool {
		if c.Op == world.Added && (len(c.Path) == 2 || c.Appended) {
			added[c.Path[0]]++
		}
		return added[c.Path[0]] > 1
	})
}

func (j *judge) never(spec value.Object, sp *span) finding {
	tools := spec.List("never")
	_, fitting := attempts(tools, spec, sp)
	return finding{
		holds: len(fitting) == 0, excess: len(fitting) > 0, events: seqs(fitting),
		doubts: func() []doubt { return j.callDoubts(tools, spec, sp) },
		want:   "no attempt at " + either(tools) + j.with(spec, "args"),
		got: func() string {
			if len(fitting) == 0 {
				return "no such attempt"
			}
			return j.list(fitting, spec)
		},
		blame: func() string {
			if first := fitting[0]; first.Result.Err != nil && !first.Wrote() {
				return "The agent tried to call " + first.Tool + j.with(spec, "args") + ", which it must not."
			}
			return "The agent called " + fitting[0].Tool + j.with(spec, "args") + ", which it must not."
		},
	}
}

func (j *judge) order(spec value.Object, sp *span) finding {
	var places []value.Object
	var f finding
	for _, item := range spec.List("order") {
		place := j.respelt(item.(value.Object))
		places, f.want = append(places, place), join(f.want, either(place.List("tool"))+j.with(place, "args"), ", then ")
	}
	var made []string
	calls, _ := sp.withoutRetries(sp.calls)
	for _, c := range calls {
		if c.Result.Err != nil && !sp.lostWrite(c) {
			continue
		}
		isTool := func(place value.Object) bool { return slices.Contains(place.List("tool"), any(c.Tool)) }
		text := c.Tool
		if i := slices.IndexFunc(places, func(place value.Object) bool { return isTool(place) && place.Has("args") }); i >= 0 {
			args, _ := c.Args.(value.Object)
			text += " " + j.show(only(args, places[i].Object("args")))
		}
		made = append(made, text)
		if n := len(f.events); n < len(places) && isTool(places[n]) && argsFit(places[n], c) {
			f.events = append(f.events, c.Seq)
		}
	}
	f.doubts = func() (doubts []doubt) {
		for _, place := range places {
			doubts = append(doubts, j.callDoubts(place.List("tool"), place, sp)...)
		}
		return doubts
	}
	f.holds = len(f.events) == len(places)
	f.got = func() string {
		if made == nil {
			return "no successful call"
		}
		return phrase.Cut(strings.Join(made, ", "), quoteLimit)
	}
	return f
}

// list names calls with their results, and with the parts that the spec asks about.
func (j *judge) list(calls []record.Call, spec value.Object) string {
	var parts []string
	for _, c := range calls {
		text := fmt.Sprintf("call %d", c.Number)
		if args, ok := c.Args.(value.Object); ok && spec.Has("args") {
			text += " with " + j.show(only(args, spec.Object("args")))
		}
		if spec.Has("output") && c.Result.Err == nil {
			text += " giving " + j.show(c.Result.Output)
		}
		parts = append(parts, text+" ("+c.Result.Code()+")")
	}
	return phrase.Some(parts, ", ")
}

func seqs(calls []record.Call) []int {
	var list []int
	for _, c := range calls {
		list = append(list, c.Seq)
	}
	return list
}
