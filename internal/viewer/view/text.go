// Package view converts records into the types that the page shows. Its input must already be
// redacted, because it shortens long text and a secret that is cut in two can no longer be
// recognized.
package view

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// lineLength is the most characters in a one-line summary of a longer text.
const lineLength = 120

var marker = regexp.MustCompile(regexp.QuoteMeta(redact.MarkerPrefix) + `([^\[\]\n]{1,100})\]`)

// Text splits text into plain spans and redaction markers.
func Text(text string) api.Text {
	var spans api.Text
	done := 0
	for _, m := range marker.FindAllStringSubmatchIndex(text, -1) {
		if m[0] > done {
			spans = append(spans, api.Span{Text: text[done:m[0]]})
		}
		spans, done = append(spans, api.Span{Text: text[m[0]:m[1]], Secret: text[m[2]:m[3]]}), m[1]
	}
	if done < len(text) {
		spans = append(spans, api.Span{Text: text[done:]})
	}
	return spans
}

// line is like Text, but returns only the start of the text, on one line. It never cuts through a
// redaction marker.
func line(text string) api.Text {
	spans, room := Text(strings.Join(strings.Fields(phrase.Cut(text, 4*lineLength)), " ")), lineLength
	for i, span := range spans {
		room -= utf8.RuneCountInString(span.Text)
		if room >= 0 {
			continue
		}
		if span.Secret == "" {
			spans[i].Text = phrase.Cut(span.Text, max(room+utf8.RuneCountInString(span.Text), 1))
		} else if i+1 < len(spans) {
			return append(spans[:i+1], api.Span{Text: "…"})
		}
		return spans[:i+1]
	}
	return spans
}

// Value writes out a value of package value.
func Value(v any) api.Value {
	short := phrase.Value(v, 4*lineLength)
	text, isText := v.(string)
	switch fits := utf8.RuneCountInString(short) <= lineLength; {
	case fits && !strings.Contains(text, "\n"):
		return api.Value{Line: Text(short)}
	case !isText:
		indented := jsontext.Value(value.AppendJSON(nil, v))
		_ = indented.Indent(jsontext.WithIndent("  ")) // what cannot be indented stays compact
		text = string(indented)
	}
	return api.Value{Line: line(short), Whole: Text(text)}
}

// facts builds a list from alternating labels and values. It leaves out the empty values.
func facts(pairs ...string) []api.Fact {
	var list []api.Fact
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			list = append(list, api.Fact{Label: pairs[i], Value: Text(pairs[i+1])})
		}
	}
	return list
}

// Verdict converts a record's verdict, which is empty for what is not decided yet.
func Verdict(v record.Verdict) api.Verdict {
	if v == "" {
		return api.Pending
	}
	return api.Verdict(v)
}

// Page returns one page of a list. A page past the end is empty.
func Page[T any](list []T, page, size int) ([]T, api.Paging) {
	paging := api.Paging{Page: page, Pages: max((len(list)+size-1)/size, 1), Total: len(list)}
	if page >= paging.Pages {
		return nil, paging
	}
	return list[page*size : min((page+1)*size, len(list))], paging
}

func each[A, B any](list []A, convert func(A) B) []B {
	var out []B
	for _, item := range list {
		out = append(out, convert(item))
	}
	return out
}
