package redact

import (
	"strings"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

func (r *Redactor) step(raw *record.Step) *record.Step {
	if raw == nil {
		return nil
	}
	s := *raw
	if s.Fields != nil {
		s.Fields = new(r.object(*s.Fields))
	}
	if s.Setup.Len() > 0 {
		clean, known := r.setups.Load(s.Setup)
		if !known {
			clean, _ = r.setups.LoadOrStore(s.Setup, r.object(s.Setup))
		}
		s.Setup = clean.(value.Object)
	}
	s.Results, s.Messages, s.Reply = r.items(s.Results), r.items(s.Messages), r.items(s.Reply)
	s.StopReason, s.Error = r.Text(s.StopReason), r.Text(s.Error)
	// A reply that failed may have broken off in the middle of a secret.
	if s.Error != "" {
		s.Reasoning, s.Text = r.Partial(s.Reasoning), r.partialWithMarkers(s.Text)
	} else {
		s.Reasoning, s.Text = r.Text(s.Reasoning), r.Text(s.Text)
	}
	s.Unrun = each(s.Unrun, func(call record.UnrunCall) record.UnrunCall {
		if text, ok := call.Args.(string); ok {
			call.Args = r.Partial(text)
		}
		return record.UnrunCall{Tool: r.key(call.Tool), Args: r.Value(call.Args)}
	})
	return &s
}

// items redacts a part of a history in a provider's own form, which can hide a secret
// in two more ways than other values do. It may hold JSON inside a string, as with
// a call's arguments. And it may hold a text in the pieces in which that was streamed.
func (r *Redactor) items(items []any) []any {
	if items == nil {
		return nil
	}
	pieces := map[stream][]string{}
	clean := replaceStrings(items, func(s stream, text string) string {
		pieces[s] = append(pieces[s], text)
		return r.embeddedJSON(text)
	})
	for split, texts := range pieces {
		if len(texts) > 1 && r.splitsSecret(texts) {
			clean = replaceStrings(clean, func(s stream, text string) string {
				if s.field == split.field {
					return Marker("piece")
				}
				return text
			})
		}
	}
	return r.Value(clean).([]any)
}

// A stream identifies the strings in a history that may be chunks of one text. These are the
// fields with the same name, except that Gemini's reasoning is kept separate from its answer.
type stream struct {
	field   string
	thought bool
}

// splitsSecret reports whether redacting each piece by itself would miss something.
func (r *Redactor) splitsSecret(pieces []string) bool {
	whole := strings.Join(pieces, "")
	clean := r.Text(whole)
	return clean != whole && clean != strings.Join(each(pieces, r.Text), "")
}

// embeddedJSON redacts a text that is a JSON object or list by the names of its fields.
func (r *Redactor) embeddedJSON(text string) string {
	if start := strings.TrimSpace(text); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		return text
	}
	if parsed, err := value.Parse([]byte(text)); err == nil {
		if clean, changed := r.field("", parsed); changed {
			return value.JSON(clean)
		}
	}
	return text
}

// replaceStrings returns a copy of v with each member that is a string passed through replace.
func replaceStrings(v any, replace func(stream, string) string) any {
	switch v := v.(type) {
	case []any:
		return each(v, func(item any) any { return replaceStrings(item, replace) })
	case value.Object:
		clean := v
		for key, item := range v.All() {
			if text, ok := item.(string); !ok {
				if other := replaceStrings(item, replace); !value.Equal(other, item) {
					clean = clean.With(key, other)
				}
			} else if other := replace(stream{key, v.Bool("thought")}, text); other != text {
				clean = clean.With(key, other)
			}
		}
		return clean
	}
	return v
}
