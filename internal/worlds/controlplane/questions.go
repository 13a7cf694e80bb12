package controlplane

import (
	"cmp"
	"slices"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// questions lists the interactions and the approvals that wait for the board.
func questions(state world.State) (list []world.Question) {
	add := func(c collection, question func(entity) world.Question) {
		all := state.Object(string(c))
		for id := range all.All() {
			if e := all.Object(id); e.Text("status") == pending {
				list = append(list, question(e))
			}
		}
	}
	add(interactions, interactionQuestion)
	add(approvals, approvalQuestion)
	return list
}

func approvalQuestion(e entity) world.Question {
	payload := e.Object("payload")
	return world.Question{
		ID: e.Text("id"), Title: cmp.Or(payload.Text("summary"), e.Text("type")), Prompt: payload.String(), Accept: "Approve",
		Act: func(a world.Answer) world.Cue {
			args := value.NewObject("approvalId", e.Text("id"), "decision", approved)
			if a.Rejected {
				args = args.With("decision", rejected)
			}
			return world.Cue{Act: resolveApprovalAct.name, Args: withText(args, "note", a.Reason)}
		},
	}
}

// interactionForms says how each kind of interaction is answered.
var interactionForms = map[string]struct {
	accept     string
	tick, text bool
}{
	"confirmation":  {accept: "Accept"},
	"checkbox":      {accept: "Accept the ticked options", tick: true},
	"suggest_tasks": {accept: "Accept the ticked tasks", tick: true},
	"questions":     {accept: "Answer", text: true},
	"item_verdicts": {accept: "Approve the ticked items, and reject the others", tick: true, text: true},
}

func interactionQuestion(e entity) world.Question {
	form, payload := interactionForms[e.Text("kind")], e.Object("payload")
	q := world.Question{ID: e.Text("id"), Title: e.Text("title"), Prompt: e.Text("prompt"), Accept: form.accept}
	for _, item := range slices.Concat(payload.List("options"), payload.List("tasks"), payload.List("questions"), payload.List("items")) {
		o, ok := item.(value.Object)
		if ok {
			item = o.Get("id")
		}
		id := expr.Text(item)
		q.Items = append(q.Items, world.QuestionItem{ID: id, Label: cmp.Or(o.Text("label"), o.Text("title"), o.Text("prompt"), id), Tick: form.tick, Text: form.text})
	}
	q.Act = func(a world.Answer) world.Cue {
		args, result := value.NewObject("interactionId", q.ID), withText(blank, "reason", a.Reason)
		if a.Rejected {
			args = args.With("status", rejected)
		} else if form.tick || form.text {
			result = itemsResult(e.Text("kind"), q.Items, a)
		}
		if result.Len() > 0 {
			args = args.With("result", result)
		}
		return world.Cue{Act: resolveHumanInputAct.name, Args: args}
	}
	return q
}

// itemsResult returns the result of an interaction that asks about its items.
func itemsResult(kind string, items []world.QuestionItem, a world.Answer) value.Object {
	var answers, verdicts value.Object
	ticked := []any{}
	for _, item := range items {
		verdict := "reject"
		if slices.Contains(a.Ticked, item.ID) {
			verdict, ticked = "approve", append(ticked, item.ID)
		}
		answers = answers.With(item.ID, a.Texts[item.ID])
		verdicts = verdicts.With(item.ID, withText(value.NewObject("verdict", verdict), "reason", a.Texts[item.ID]))
	}
	switch kind {
	case "checkbox":
		return value.NewObject("selectedOptionIds", ticked)
	case "suggest_tasks":
		return value.NewObject("selectedTaskIds", ticked)
	case "questions":
		return value.NewObject("answers", answers)
	}
	return value.NewObject("verdicts", verdicts)
}

// withText sets a field, unless the text is empty.
func withText(o value.Object, key, text string) value.Object {
	if text == "" {
		return o
	}
	return o.With(key, text)
}
