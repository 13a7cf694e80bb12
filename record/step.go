package record

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/proctor/proctor/value"
)

// A Step is one request to a model, and its reply. It holds only what the request
// added to the one before it; [Trial.Requests] puts the whole requests together.
//
// The text and the calls of a reply that was used are in Reply, in the provider's own
// form, and in the reply and call events that follow the step.
type Step struct {
	// Fields are the request's settings, such as the model's name. Setup has the system
	// prompt and the tools, and its last member is the list that holds the history. Each
	// is set in the first step, and after that only when it has changed.
	Fields *value.Object `json:"fields,omitzero"`
	Setup  value.Object  `json:"setup,omitzero"`
	// Results and then Messages are the items that the request added to the history.
	// Each [ResultText] in Results stands for the next result without an error that
	// was recorded since the step before.
	Results  []any `json:"results,omitzero"`
	Messages []any `json:"messages,omitzero"`
	// Images are those in Results and Messages. Each stands there as ${image:SHA256} in
	// place of its base64, or as ${image-urlsafe:SHA256} if that had the alphabet for URLs.
	Images []Image `json:"images,omitzero"`
	// Restart says that Messages replaces the history, which had to be rewritten.
	Restart bool `json:"restart,omitzero"`
	// From is set if the request does not continue from the end of the previous step, as when a
	// program has several conversations.
	From *Branch `json:"from,omitzero"`

	// Reply holds the reply as the items that later requests include in their history.
	Reply []any `json:"reply,omitzero"`
	// Reasoning is as much of the model's reasoning as the provider showed.
	Reasoning string `json:"reasoning,omitzero"`
	// StopReason is the provider's own word for why the reply ended.
	StopReason string `json:"stop_reason,omitzero"`
	// CutShort says that the output limit ended the reply.
	CutShort bool `json:"cut_short,omitzero"`
	// Error says why the reply could not be used, and Text is what it had said by then.
	Error string `json:"error,omitzero"`
	Text  string `json:"text,omitzero"`
	// Unrun are the calls of a reply that could not be used, or that was cut short.
	Unrun []UnrunCall `json:"unrun,omitzero"`
	Usage Usage       `json:"usage"`
	// TooLarge says that the record could not hold the step's content.
	TooLarge bool `json:"too_large,omitzero"`
}

// A Branch is a place in the history of an earlier step, which ends with its reply.
type Branch struct {
	// Step counts the trial's steps from 1, and Items is how many items are kept.
	Step  int `json:"step"`
	Items int `json:"items"`
}

// An UnrunCall is a call that a model wrote, and that was not run.
type UnrunCall struct {
	Tool string `json:"tool"`
	// Args is a [value.Object], or the text received so far if that is not a JSON object.
	Args any `json:"args"`
}

// ResultText is the placeholder in [Step.Results] for a text that is already in a result event.
const ResultText = "${result}"

// Requests returns the body of each step's request. They are exactly what was sent,
// except where a secret has been redacted.
func (t *Trial) Requests() ([]value.Object, error) {
	var requests []value.Object
	var fields, setup value.Object
	var history []any
	var histories [][]any
	var results []*Result
	for _, e := range t.Events {
		if e.Kind == KindResult && e.Result.Err == nil {
			results = append(results, e.Result)
		}
		step := e.Step
		if step == nil {
			continue
		}
		if step.Fields != nil {
			fields = *step.Fields
		}
		if step.Setup.Len() > 0 {
			setup = step.Setup
		}
		if step.TooLarge || setup.Len() == 0 {
			return requests, fmt.Errorf("the record does not hold the request of event %d", e.Seq)
		}
		if step.Restart {
			history = nil
		}
		if from := step.From; from != nil {
			if from.Step < 1 || from.Step > len(histories) || from.Items < 0 || from.Items > len(histories[from.Step-1]) {
				return requests, fmt.Errorf("the request of event %d goes on from a place that the record does not hold", e.Seq)
			}
			history = histories[from.Step-1][:from.Items]
		}
		added, err := step.added(results)
		if err != nil {
			return requests, err
		}
		history = slices.Concat(history, added)
		list := setup.Keys()[setup.Len()-1]
		requests = append(requests, value.Merge(fields, setup.With(list, slices.Concat(setup.List(list), history))))
		history, results = append(history, step.Reply...), nil
		histories = append(histories, history)
	}
	return requests, nil
}

// added returns the items that the step added to the history, as they were sent.
func (s *Step) added(results []*Result) (items []any, err error) {
	withImages := func(text string) string {
		text, missing := s.withImages(text)
		err = cmp.Or(err, missing)
		return text
	}
	items = mapStrings(s.Results, func(text string) string {
		if text != ResultText || len(results) == 0 {
			return withImages(text)
		}
		text, results = results[0].Text(), results[1:]
		return text
	}).([]any)
	items = append(items, mapStrings(s.Messages, withImages).([]any)...)
	return items, err
}

// mapStrings returns a copy of v in which each string has passed through change, in order.
func mapStrings(v any, change func(string) string) any {
	switch v := v.(type) {
	case string:
		return change(v)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = mapStrings(item, change)
		}
		return list
	case value.Object:
		var b value.Builder
		for key, item := range v.All() {
			b.Add(key, mapStrings(item, change))
		}
		return b.Object()
	}
	return v
}
