package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// PageSize is the number of items in a page of a transcript.
const PageSize = 100

// maxEvidence is the most items that one check links to. The items beyond it are still marked in
// the transcript.
const maxEvidence = 20

// A trialBuilder holds a record and its transcript while they are converted for the page.
type trialBuilder struct {
	*record.Trial
	items  []api.Item
	itemOf map[int]int
}

// Trial returns a record's view and its whole transcript.
func Trial(rec *record.Trial) (api.Trial, []api.Item) {
	rec = rec.Whole()
	r := trialBuilder{Trial: rec}
	r.items, r.itemOf = transcript(rec)
	t := api.Trial{
		ID: rec.ID, Run: rec.Run, Scenario: rec.Scenario, Title: Text(rec.Title), World: rec.World, Agent: rec.Agent, Number: rec.Number,
		Context: append(Context(rec.File, rec.Source), spending(rec)...), System: Text(rec.System), Items: len(r.items), PageSize: PageSize,
		Known: Text(rec.Known), Variant: variant(rec),
	}
	t.Context = append(t.Context, facts("Unused faults", strings.Join(rec.UnusedFaults, " "))...)
	if s := rec.Stop; s != nil {
		t.Stop = &api.Stop{Code: s.Code, Message: Text(s.Message)}
	}
	end, settled, began := 0, 0, 0
	var checks []api.Check
	for i := range rec.Turns {
		turn := r.turn(&rec.Turns[i], end)
		end = turn.End
		if turn.Number == 0 {
			began = end
		}
		if turn.Verdict != api.Pending {
			settled = turn.Number
		}
		t.Turns, checks = append(t.Turns, turn), append(checks, turn.Checks...)
	}

	seed := rec.StateAfter(0)
	t.Seed = collections(seed, rec)
	diff, _ := world.Compare(seed, rec.StateAfter(settled)).Split(rec.Ledgers)
	t.Whole = r.activity(r.items[began:], diff, r.checks(rec.Checks))
	t.Whole.Verdict, t.Whole.Reason = Verdict(rec.Verdict), Text(rec.Reason)
	for _, turn := range t.Turns {
		t.Whole.Counts.Tools = max(t.Whole.Counts.Tools, turn.Counts.Tools)
	}
	checks = append(checks, t.Whole.Checks...)
	t.Held = fmt.Sprintf("%d of %s held", passed(checks), phrase.Count(len(checks), "expectation"))
	t.Failures = slices.DeleteFunc(checks, func(c api.Check) bool { return c.Verdict != api.Fail && c.Verdict != api.Error })
	for _, item := range r.items {
		if c := item.Call; len(r.items) > PageSize && item.Kind == api.ItemCall && !c.Authorization.Allowed {
			decision := &api.Call{Number: c.Number, Tool: c.Tool, Disposition: c.Disposition, Outcome: c.Outcome, Authorization: c.Authorization}
			t.Denials = append(t.Denials, api.Item{Index: item.Index, Turn: item.Turn, Kind: item.Kind, Call: decision})
		}
	}
	return t, r.items
}

func (r *trialBuilder) turn(turn *record.Turn, first int) api.Turn {
	t := api.Turn{Number: turn.Number, First: first, End: first, Exposure: turn.Exposure}
	for ; t.End < len(r.items) && r.items[t.End].Turn <= turn.Number; t.End++ {
		if item := &r.items[t.End]; t.Prompt == nil && (item.Kind == api.ItemUser || item.Kind == api.ItemWake) {
			t.Prompt = line(strings.Join(each(item.Text, func(s api.Span) string { return s.Text }), ""))
		}
	}
	t.Activity = r.activity(r.items[first:t.End], turn.Diff, r.checks(turn.Checks))
	if turn.Verdict == "" {
		t.Diff, t.Unchanged, t.Counts.Changes = nil, nil, 0
	}
	t.Verdict, t.Reason = Verdict(turn.Verdict), Text(turn.Reason)
	if turn.Verdict == record.Pass && len(turn.Checks) == 0 {
		t.Verdict = api.Unchecked
	}
	t.Counts.Tools = len(t.Exposure.Always) + len(t.Exposure.Optional)
	return t
}

func (r *trialBuilder) activity(items []api.Item, diff world.Diff, checks []api.Check) api.Activity {
	a := api.Activity{Diff: domains(diff), Checks: checks, Wakes: wakes(items)}
	n := &a.Counts
	n.Checks, n.ChecksPassed, n.Wakes = len(checks), passed(checks), len(a.Wakes)
	a.Wakes = a.Wakes[:min(n.Wakes, maxChanges)]
	for _, d := range a.Diff {
		n.Changes += len(d.Changes) + d.More
	}
	for name := range r.Seed.All() {
		if !slices.Contains(r.Ledgers, name) && !slices.ContainsFunc(a.Diff, func(d api.Domain) bool { return d.Name == name }) {
			a.Unchanged = append(a.Unchanged, name)
		}
	}
	for i := range items {
		item := &items[i]
		n.Redactions += len(item.Redactions)
		n.Acts += count(item.Kind == api.ItemAct)
		if item.Kind == api.ItemCall {
			n.Calls++
			n.Denied += count(!item.Call.Authorization.Allowed)
		}
	}
	return a
}

func passed(checks []api.Check) (n int) {
	for _, c := range checks {
		n += count(c.Verdict == api.Pass)
	}
	return n
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// wakes returns each wake that the items changed, with its last value.
func wakes(items []api.Item) []api.Entry {
	var list []api.Entry
	place := map[string]int{}
	for i := range items {
		for _, e := range items[i].Entries {
			if e.Ledger != world.Wakes {
				continue
			}
			if at, seen := place[e.ID]; seen {
				list[at].Summary, list[at].Value = e.Summary, e.Value
			} else {
				place[e.ID], list = len(list), append(list, e)
			}
		}
	}
	return list
}

func (r *trialBuilder) checks(list []record.Check) []api.Check {
	return each(list, func(c record.Check) api.Check {
		v := check(c)
		for _, seq := range c.Events {
			at, ok := r.itemOf[seq]
			if !ok {
				continue
			}
			item := &r.items[at]
			item.Blamed = true
			if len(v.Evidence) < maxEvidence && !slices.ContainsFunc(v.Evidence, func(p api.Pointer) bool { return p.Item == at }) {
				v.Evidence = append(v.Evidence, api.Pointer{Item: at, Label: label(item)})
			}
		}
		return v
	})
}

func check(c record.Check) api.Check {
	return api.Check{
		Place: document.Pos{File: c.File, Line: c.Line}.String(), Verdict: Verdict(c.Verdict),
		Why: Text(c.Why), Want: Text(c.Want), Got: Text(c.Got),
	}
}

func label(item *api.Item) api.Text {
	switch item.Kind {
	case api.ItemCall:
		return append(Text(fmt.Sprintf("call %d, ", item.Call.Number)), item.Call.Tool...)
	case api.ItemAct:
		return append(Text("the act "), item.Call.Tool...)
	}
	return Text(fmt.Sprintf("the %s in turn %d", item.Kind, item.Turn))
}

// Context lists a scenario's settings, read from its redacted source.
func Context(file string, source value.Object) []api.Fact {
	list := func(v any) string {
		items, ok := v.([]any)
		if !ok && v != nil {
			items = []any{v}
		}
		return strings.Join(each(items, func(item any) string {
			if text, ok := item.(string); ok {
				return text
			}
			return document.Line(item)
		}), ", ")
	}
	access := source.Object("access")
	return facts(
		"File", file, "World", source.Object("world").Text("kind"), "Tags", list(source.Get("tags")),
		"Grants", list(access.Get("grants")), "Only", list(access.Get("only")), "Denied", list(access.Get("deny")),
		"Limits", list(source.Get("limits")), "Faults", list(source.Get("faults")), "Secrets", strings.Join(source.Object("secrets").Keys(), ", "))
}

// spending lists what a trial used. Times are included only for a stored trial, so that a script
// looks the same each time that it is played.
func spending(rec *record.Trial) []api.Fact {
	list := facts("Tokens", tokens(rec.Usage))
	if rec.ID == "" {
		return list
	}
	return append(list, facts("Cost", cost(rec.Cost), "Started", rec.Timing.Started.UTC().Format(time.RFC3339), "Time", seconds(rec.Seconds))...)
}

func tokens(u record.Usage) string {
	if u.Requests == 0 {
		return ""
	}
	return fmt.Sprintf("%d in (%d cached), %d out, in %s", u.Input, u.Cached, u.Output, phrase.Count(u.Requests, "request"))
}

func cost(c *float64) string {
	if c == nil {
		return "unknown"
	}
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(*c, 'f', 6, 64), "0"), ".")
}

func seconds(s float64) string {
	d := time.Duration(s * float64(time.Second))
	if d < time.Second {
		return d.Round(10 * time.Microsecond).String()
	}
	return d.Round(10 * time.Millisecond).String()
}
