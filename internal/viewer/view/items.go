package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/sys/images"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// transcript returns the items of a record's transcript, and a map from each event's Seq to the
// index of its item.
func transcript(rec *record.Trial) ([]api.Item, map[int]int) {
	var items []api.Item
	itemOf := make(map[int]int, len(rec.Events))
	exposures := map[int]*record.Exposure{}
	for i := range rec.Turns {
		exposures[rec.Turns[i].Number] = &rec.Turns[i].Exposure
	}
	calls, state, last := record.Calls(rec.Events), rec.Seed, -1
	shown := map[string]bool{}
	// waiting is a step that is shown with the item which follows it.
	var waiting *api.Step
	steps := 0
	for i := range rec.Events {
		e := &rec.Events[i]
		at := len(items)
		item := api.Item{Index: at, Turn: e.Turn, Kind: api.ItemKind(e.Kind), Text: Text(e.Text), Code: e.Code}
		switch e.Kind {
		case record.KindStep:
			if e.Step == nil {
				continue
			}
			steps++
			waiting, itemOf[e.Seq] = step(e.Step, steps, rec.Timing.Steps), at
			// A program may send its model images that are in no result.
			item.Images = imageURLs(slices.DeleteFunc(slices.Clone(e.Step.Images), func(image record.Image) bool { return shown[image.SHA256] }), shown)
			if item.Images != nil {
				item.Kind, item.Code, item.Text = api.ItemNote, "images", Text("The model was also sent:")
			} else if next := rec.Events[i+1:]; len(next) > 0 && (next[0].Kind == record.KindReply || next[0].Kind == record.KindCall) {
				continue
			}
		case record.KindAuthorization, record.KindResult:
			at = last
			if at < 0 {
				continue
			}
		case record.KindCall:
			if rec.Verdict == "" && len(rec.Events)-i < 3 {
				// In a chat, a call is shown once it has its result.
				return withRedactions(items), itemOf
			}
			item.Call, calls, last = call(calls[0], cmp.Or(exposures[e.Turn], &record.Exposure{})), calls[1:], at
		case record.KindAct:
			item.Call = outcome(e.Tool, e.Args, *cmp.Or(e.Result, &record.Result{}), len(e.Diff)+len(e.Ledger) > 0)
			item.Call.Disposition = api.WorldOwned
		}
		if at == len(items) {
			item.Step, waiting = waiting, nil
			items = append(items, item)
		}
		if e.Result != nil {
			items[at].Images = imageURLs(e.Result.Images, shown)
		}
		state, itemOf[e.Seq] = e.Ledger.Apply(state), at
		items[at].Diff = append(items[at].Diff, domains(e.Diff)...)
		items[at].Entries = append(items[at].Entries, entries(e.Ledger, state)...)
		for n, r := range e.Requests {
			bodies := Value(value.NewObject("body", r.Body, "reply", r.Reply))
			items[at].Requests = append(items[at].Requests, api.Entry{Ledger: "requests", ID: strconv.Itoa(n + 1), Summary: line(r.String()), Value: bodies})
		}
	}
	return withRedactions(items), itemOf
}

// imageURLs notes the images as shown. It takes each type from the bytes, so that a record cannot name one that runs scripts.
func imageURLs(list []record.Image, shown map[string]bool) (urls []string) {
	for _, image := range list {
		if raster, ok := images.Of(image.Data); ok {
			urls, shown[image.SHA256] = append(urls, raster.URL()), true
		}
	}
	return urls
}

func step(s *record.Step, number int, times []int64) *api.Step {
	unrun := each(s.Unrun, func(c record.UnrunCall) string { return phrase.Call(c.Tool, c.Args, 4*lineLength) })
	return &api.Step{
		Number: number, Summary: Text(terminal.StepSummary(s, number, times)),
		Facts: facts("Reasoning", s.Reasoning, "Not used", s.Error, "Said", s.Text, "Not run", strings.Join(unrun, "\n")),
	}
}

func call(c record.Call, exposure *record.Exposure) *api.Call {
	a := c.Authorization
	v := outcome(c.Tool, c.Args, c.Result, c.Wrote())
	v.Number, v.Fault, v.Authorization = c.Number, c.Fault, &a
	if slices.ContainsFunc(a.Considered, func(claim string) bool { return strings.HasPrefix(claim, "test:") }) {
		v.Warning = "For tests only: this tool needs a test: claim, which no agent should hold in production."
	}
	switch {
	case !a.Allowed && v.Code == gate.CodeAbsent:
		v.Outcome = api.Absent
	case !a.Allowed:
		v.Outcome = api.Denied
	}
	switch {
	case slices.Contains(exposure.Always, c.Tool):
		v.Disposition = api.Always
	case slices.ContainsFunc(exposure.Optional, func(u record.Unlocked) bool { return u.Tool == c.Tool }):
		v.Disposition = api.Optional
	case slices.ContainsFunc(exposure.Withheld, func(w record.Withheld) bool { return w.Tool == c.Tool }):
		v.Disposition = api.Withheld
	case slices.Contains(exposure.WorldOwned, c.Tool):
		v.Disposition = api.WorldOwned
	default:
		v.Disposition = api.Unknown
	}
	return v
}

// outcome fills in what calls and acts have in common.
func outcome(name string, args any, result record.Result, wrote bool) *api.Call {
	if args == nil {
		args = value.Object{}
	}
	c := &api.Call{Tool: Text(name), Args: Value(args), Code: result.Code(), Outcome: api.Read}
	if err := result.Err; err != nil {
		c.Outcome, c.Message, c.Retryable, c.Wrote = api.Failed, Text(err.Message), err.Retryable, wrote
		return c
	}
	if result.Unclear {
		c.Outcome, c.Wrote = api.Unclear, wrote
		c.Warning = "The result may be the message of an error, so it does not show that the call succeeded."
		if result.Output == nil {
			c.Warning = "The program gave its model no result for this call. It may have dropped the call, or taken it as the final answer."
		}
	} else if wrote {
		c.Outcome = api.Committed
	}
	c.Output, c.Tree = new(Value(result.Output)), tree(result.Output)
	return c
}

// tree returns the desktop observation in a tool's output, or in one of its fields, as a tree. An
// observation has a flat list of elements, so the tree has three levels: app, window and elements.
func tree(output any) *api.Node {
	o, _ := output.(value.Object)
	if !isObservation(o) {
		for _, field := range o.All() {
			if isObservation(field) {
				return tree(field)
			}
		}
		return nil
	}
	window := api.Node{ID: value.JSON(o.Get("window_id")), Role: "window", Label: Text(o.Text("window_title")), States: states(o)}
	for _, element := range o.List("elements") {
		e, _ := element.(value.Object)
		window.Children = append(window.Children, api.Node{
			ID: e.Text("element_id"), Role: e.Text("role"), Label: Text(e.Text("label")), Value: Text(e.Text("value")), States: states(e),
		})
	}
	return &api.Node{ID: o.Text("observation_id"), Role: "application", Label: Text(o.Text("app")), Children: []api.Node{window}}
}

func isObservation(v any) bool {
	o, _ := v.(value.Object)
	return o.Has("observation_id") && o.Has("elements")
}

// states names the fields that are true.
func states(o value.Object) []string {
	return slices.DeleteFunc(slices.Clone(o.Keys()), func(key string) bool { return !o.Bool(key) })
}

// withRedactions lists in each item the names of the secrets that were redacted from it.
func withRedactions(items []api.Item) []api.Item {
	for i := range items {
		item := &items[i]
		note := func(text api.Text) {
			for _, span := range text {
				if span.Secret != "" && !slices.Contains(item.Redactions, span.Secret) {
					item.Redactions = append(item.Redactions, span.Secret)
				}
			}
		}
		noteValues := func(values ...*api.Value) {
			for _, v := range values {
				if v != nil {
					note(v.Line)
					note(v.Whole)
				}
			}
		}
		note(item.Text)
		if item.Call != nil {
			note(item.Call.Tool)
			note(item.Call.Message)
			noteValues(&item.Call.Args, item.Call.Output)
		}
		for _, domain := range item.Diff {
			for _, c := range domain.Changes {
				note(c.Path)
				noteValues(c.Before, c.After)
			}
		}
		for _, entry := range slices.Concat(item.Entries, item.Requests) {
			noteValues(&entry.Value)
		}
	}
	return items
}
