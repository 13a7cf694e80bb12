package why

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// Failures holds the failed trials of one agent in one scenario.
type Failures struct {
	Scenario string `json:"scenario"`
	Agent    string `json:"agent"`
	Passed   int    `json:"passed"`
	Failed   int    `json:"failed"`
	// Groups is sorted by size, largest first.
	Groups []*Group `json:"groups"`

	passing [][]record.Call
}

// A Group is the trials in which the same expectation broke first, through a call of the same tool.
type Group struct {
	// Want is the broken expectation, and Place is its file and line. If none broke, Stop is the
	// code with which the trials stopped.
	Want  string `json:"want,omitzero"`
	Place string `json:"place,omitzero"`
	Stop  string `json:"stop,omitzero"`
	// Got is what happened in the first of the trials, and Call is the call that broke the expectation there.
	Got    string   `json:"got"`
	Call   string   `json:"call,omitzero"`
	Trials []string `json:"trials"`
	// Partings is sorted by frequency, most common first. It is empty if no trial passed.
	Partings []*Parting `json:"partings,omitzero"`

	tool string
	// calls holds each trial's calls. forkable is the id of a trial that has recorded model replies.
	calls    [][]record.Call
	forkable string
}

// Forkable returns a trial of the group that can be forked, or "".
func (g *Group) Forkable() string { return g.forkable }

// A Parting is the first point where some failing trials diverge from all passing ones: a call that
// only they made, or one that only they skipped.
type Parting struct {
	Trials  int    `json:"trials"`
	Failing string `json:"failing"`
	Passing string `json:"passing"`
}

// Run groups the failures among the records, and leaves out the variants.
func Run(records iter.Seq2[*record.Trial, error]) ([]*Failures, error) {
	all, cells := []*Failures{}, map[[2]string]*Failures{}
	for rec, err := range records {
		if err != nil {
			return nil, err
		}
		key := [2]string{rec.Scenario, rec.Agent}
		if cells[key] == nil {
			cells[key] = &Failures{Scenario: rec.Scenario, Agent: rec.Agent}
			all = append(all, cells[key])
		}
		if rec.Sweep == nil {
			cells[key].add(rec)
		}
	}
	all = slices.DeleteFunc(all, func(f *Failures) bool { return f.Failed == 0 })
	for _, f := range all {
		slices.SortStableFunc(f.Groups, func(a, b *Group) int { return len(b.Trials) - len(a.Trials) })
		for _, g := range f.Groups {
			g.part(f.passing)
		}
	}
	return all, nil
}

func (f *Failures) add(rec *record.Trial) {
	calls := record.Calls(rec.Events)
	// Only the attempts are kept, since the results and changes of a whole run may be large.
	attempts := make([]record.Call, len(calls))
	for i, c := range calls {
		attempts[i] = record.Call{Tool: c.Tool, Args: c.Args}
	}
	if rec.Verdict == record.Pass {
		f.Passed, f.passing = f.Passed+1, append(f.passing, attempts)
	}
	if rec.Verdict != record.Fail {
		return
	}
	f.Failed++
	g := groupOf(rec, calls)
	if i := slices.IndexFunc(f.Groups, func(old *Group) bool {
		return old.Place == g.Place && old.Want == g.Want && old.Stop == g.Stop && old.tool == g.tool
	}); i >= 0 {
		g = f.Groups[i]
	} else {
		f.Groups = append(f.Groups, g)
	}
	g.Trials, g.calls = append(g.Trials, rec.ID), append(g.calls, attempts)
	if rec.Usage.Requests > 0 && slices.ContainsFunc(rec.Events, func(e record.Event) bool { return e.Step != nil }) {
		g.forkable = cmp.Or(g.forkable, rec.ID)
	}
}

func groupOf(rec *record.Trial, calls []record.Call) *Group {
	var checks []record.Check
	for _, turn := range rec.Turns {
		checks = append(checks, turn.Checks...)
	}
	checks = append(checks, rec.Checks...)
	at := slices.IndexFunc(checks, func(c record.Check) bool { return c.Verdict == record.Fail })
	if at < 0 {
		return &Group{Stop: cmp.Or(rec.Stop, &record.Stop{}).Code, Got: rec.Reason}
	}
	check := checks[at]
	g := &Group{Want: check.Want, Place: fmt.Sprintf("%s:%d", check.File, check.Line), Got: check.Got}
	for _, e := range rec.Events {
		if i := slices.IndexFunc(calls, func(c record.Call) bool { return c.Number == e.Call }); i >= 0 && slices.Contains(check.Events, e.Seq) {
			g.tool, g.Call = calls[i].Tool, phrase.Call(calls[i].Tool, calls[i].Args, 120)
			break
		}
	}
	return g
}

func (g *Group) part(passing [][]record.Call) {
	if len(passing) == 0 {
		return
	}
	for _, calls := range g.calls {
		p := firstDivergence(calls, passing)
		i := slices.IndexFunc(g.Partings, func(old *Parting) bool { return old.Failing == p.Failing && old.Passing == p.Passing })
		if i < 0 {
			i, g.Partings = len(g.Partings), append(g.Partings, p)
		}
		g.Partings[i].Trials++
	}
	slices.SortStableFunc(g.Partings, func(a, b *Parting) int { return b.Trials - a.Trials })
}

// firstDivergence returns the first place where a failing trial departs from what all passing
// trials have in common. Anything that varies among the passing trials is assumed to be harmless.
func firstDivergence(calls []record.Call, passing [][]record.Call) *Parting {
	for i := 0; i <= len(calls); i++ {
		for _, needed := range passing[0] {
			skipped := len(callsOf(calls[:i], needed.Tool)) == 0 && all(passing, func(other []record.Call) bool {
				if i == len(calls) {
					return len(callsOf(other, needed.Tool)) > 0
				}
				next := slices.IndexFunc(other, func(c record.Call) bool { return c.Tool == calls[i].Tool })
				return len(callsOf(other[:max(next, 0)], needed.Tool)) > 0
			})
			if skipped && i == len(calls) {
				return &Parting{Failing: "never called " + needed.Tool, Passing: "all called it"}
			} else if skipped {
				return &Parting{Failing: "called " + calls[i].Tool + " without " + needed.Tool + " before it", Passing: "all called " + needed.Tool + " first"}
			}
		}
		if i < len(calls) {
			if p := unusual(calls[:i+1], passing); p != nil {
				return p
			}
		}
	}
	return &Parting{Failing: "made no call that stands out", Passing: "differ in something else, such as what they said"}
}

// unusual says how the last of some calls is unlike those of the passing trials, or returns nil.
func unusual(calls []record.Call, passing [][]record.Call) *Parting {
	call, most := calls[len(calls)-1], 0
	for _, other := range passing {
		most = max(most, len(callsOf(other, call.Tool)))
	}
	if most == 0 {
		return &Parting{Failing: "called " + call.Tool, Passing: "never called it"}
	}
	if len(callsOf(calls, call.Tool)) > most {
		return &Parting{Failing: "called " + call.Tool + " more than " + phrase.Count(most, "time"), Passing: "never called it more often"}
	}
	args, _ := call.Args.(value.Object)
	usual, _ := callsOf(slices.Concat(passing...), call.Tool)[0].Args.(value.Object)
	for _, key := range value.Merge(usual, args).Keys() {
		// values lists the distinct values that a trial gave this argument. The passing trials must agree on them.
		values := func(trial []record.Call) (given []string) {
			for _, c := range callsOf(trial, call.Tool) {
				given = append(given, argument(c, key))
			}
			slices.Sort(given)
			return slices.Compact(given)
		}
		var agreed []string
		same := all(passing, func(other []record.Call) bool {
			given := values(other)
			if agreed == nil {
				agreed = given
			}
			return given == nil || slices.Equal(given, agreed)
		})
		if same && !slices.Contains(agreed, argument(call, key)) {
			return &Parting{Failing: "called " + call.Tool + " with " + argument(call, key), Passing: "called it with " + phrase.Some(agreed, " and ")}
		}
	}
	return nil
}

func argument(call record.Call, key string) string {
	if args, _ := call.Args.(value.Object); args.Has(key) {
		return key + "=" + phrase.Value(args.Get(key), 120)
	}
	return "no " + key
}

func callsOf(calls []record.Call, tool string) []record.Call {
	return slices.DeleteFunc(slices.Clone(calls), func(c record.Call) bool { return c.Tool != tool })
}

func all(trials [][]record.Call, holds func([]record.Call) bool) bool {
	return !slices.ContainsFunc(trials, func(calls []record.Call) bool { return !holds(calls) })
}
