package sweep

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// This file tells which calls may have caused a change. That is not always the
// call after which it was seen: a write may be queued, or observed at the turn's end.

// Tools is what the sweep needs to know of a world's tools.
type Tools struct {
	// Keys has, by tool, the name of the argument that holds an idempotency key.
	Keys     map[string]string `json:"keys,omitzero"`
	ReadOnly []string          `json:"read_only,omitzero"`
}

// A request is a call's tool and the values of its arguments, one on each line.
// It leaves out the idempotency key, which is no part of what the call asks for.
type request struct {
	number int
	text   string
}

func (t Tools) request(c record.Call) request {
	args := c.Args
	if o, ok := args.(value.Object); ok {
		args = o.Without(t.Keys[c.Tool])
	}
	return request{c.Number, c.Tool + "\n" + lines(args)}
}

// lines writes each plain value in v on a line of its own.
func lines(v any) string {
	var text strings.Builder
	leaves("", v, func(_ string, v any) { text.WriteString(expr.Text(v) + "\n") })
	return text.String()
}

// suspects returns the call whose result e is, if any, and the earlier calls of
// the turn whose writes may only have become visible at e.
func (t Tools) suspects(calls []record.Call, e record.Event) (maker *request, earlier []request) {
	for _, c := range calls {
		switch {
		case c.Number == e.Call:
			maker = new(t.request(c))
		case c.Turn != e.Turn || c.Seq > e.Seq || !c.Accepted() || slices.Contains(t.ReadOnly, c.Tool):
		case e.Kind == record.KindDrift || !c.Wrote():
			earlier = append(earlier, t.request(c))
		}
	}
	if slices.Contains(t.ReadOnly, e.Tool) && earlier != nil {
		// A change that is seen after a read is more likely a write that was queued.
		return nil, earlier
	}
	return maker, earlier
}

// causes picks the calls that may have written some values. It goes by which of
// the values each call mentions: a suspect is ruled out if another call mentions
// all that it does and more, as the write of a row does beside a query for it.
func causes(values map[string]string, maker *request, suspects []request) []request {
	explainsMore := func(a, b request) (more bool) {
		for field, v := range values {
			inA, inB := mentions(a.text, v), mentions(b.text, v)
			if field == idField || v == values[idField] || inA == inB {
				continue
			}
			if inB {
				return false
			}
			more = true
		}
		return more
	}
	kept := slices.DeleteFunc(slices.Clone(suspects), func(c request) bool {
		return maker != nil && c.text != maker.text && !explainsMore(c, *maker) ||
			slices.ContainsFunc(suspects, func(other request) bool { return explainsMore(other, c) })
	})
	if maker != nil {
		kept = append(kept, *maker)
	}
	return kept
}

// mentions reports whether text holds v, other than as part of a longer word or number.
func mentions(text, v string) bool {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	v = strings.TrimSpace(v)
	for from := 0; v != ""; {
		i := strings.Index(text[from:], v)
		if i < 0 {
			break
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+i])
		after, _ := utf8.DecodeRuneInString(text[from+i+len(v):])
		if !inWord(before) && !inWord(after) {
			return true
		}
		from += i + 1
	}
	return false
}
