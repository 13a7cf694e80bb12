package redact

import (
	"slices"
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
		s.Reasoning, s.Text = r.Partial(s.Reasoning), r.brokenOff(s.Text)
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
	pieces := make([]piece, 0, 32)
	clean, _ := replaceStrings(items, func(in value.Object, key, text string) string {
		pieces = append(pieces, piece{key, in.Bool("thought"), text})
		return r.embeddedJSON(text)
	})
	if split := r.splitFields(pieces); split != nil {
		clean, _ = replaceStrings(clean, func(_ value.Object, key, text string) string {
			if split[key] {
				return Marker("piece")
			}
			return text
		})
	}
	return r.Value(clean).([]any)
}

// A piece is one string of a history. Pieces in fields of the same name may be parts
// of one text, except that Gemini marks its reasoning apart from what it says.
type piece struct {
	field   string
	thought bool
	text    string
}

func comparePieces(a, b piece) int {
	switch {
	case a.field != b.field:
		return strings.Compare(a.field, b.field)
	case a.thought == b.thought:
		return 0
	case a.thought:
		return 1
	}
	return -1
}

// splitFields returns the names of the fields in which a secret runs from one piece
// into the next. It sorts the pieces.
func (r *Redactor) splitFields(pieces []piece) (split map[string]bool) {
	slices.SortStableFunc(pieces, comparePieces)
	for len(pieces) > 0 {
		n := 1
		for n < len(pieces) && comparePieces(pieces[0], pieces[n]) == 0 {
			n++
		}
		if n > 1 && r.splitsSecret(pieces[:n]) {
			if split == nil {
				split = map[string]bool{}
			}
			split[pieces[0].field] = true
		}
		pieces = pieces[n:]
	}
	return split
}

// splitsSecret reports whether redacting each piece by itself would miss something.
func (r *Redactor) splitsSecret(pieces []piece) bool {
	var whole, apart strings.Builder
	for _, p := range pieces {
		whole.WriteString(p.text)
	}
	clean := r.Text(whole.String())
	if clean == whole.String() {
		return false
	}
	for _, p := range pieces {
		apart.WriteString(r.Text(p.text))
	}
	return clean != apart.String()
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

// replaceStrings returns v with each member that is a string passed through replace, and
// whether that changed anything. What needs no change is shared with v.
func replaceStrings(v any, replace func(in value.Object, key, text string) string) (_ any, changed bool) {
	switch v := v.(type) {
	case []any:
		for i := range v {
			if item, differs := replaceStrings(v[i], replace); differs {
				if !changed {
					v, changed = slices.Clone(v), true
				}
				v[i] = item
			}
		}
		if changed {
			return v, true
		}
	case value.Object:
		result := v
		for key, item := range v.All() {
			if text, ok := item.(string); ok {
				if replaced := replace(v, key, text); replaced != text {
					result = result.With(key, replaced)
				}
			} else if replaced, differs := replaceStrings(item, replace); differs {
				result = result.With(key, replaced)
			}
		}
		return result, result != v
	}
	return v, false
}

// brokenOff is Partial, except that a whole secret in the last word leaves its marker.
// The record must show the leak for which the trial failed.
func (r *Redactor) brokenOff(text string) string {
	clean, end := r.Partial(text), 0
	if r.index == nil {
		return clean
	}
	for _, s := range (search{index: r.index}).in(text) {
		end = max(end, s.end)
	}
	if throughSecret := r.Text(text[:end]); len(throughSecret) > len(clean) {
		return throughSecret
	}
	return clean
}
