package proxy

import (
	"slices"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

// This file finds an earlier reply in a later request. Comparing bytes does not work, because frameworks rewrite the
// history with different spacing, fields and sometimes ids.

// A part is a piece of a request's history, and the index of the item that holds it.
type part struct {
	wire.Part
	item int
	// raised is true if the program has reported that this result is an exception's message. unmarked is true if the
	// program's SDK has no way to report that.
	raised, unmarked bool
}

func partsOf(protocol wire.Server, items []value.Object) (parts []part) {
	for i, item := range items {
		for _, piece := range protocol.Parts(item) {
			parts = append(parts, part{Part: piece, item: i})
		}
	}
	return parts
}

// A span holds the parts of one reply and of its results, in whole items. It is empty if there are none.
type span struct{ from, to int }

// candidates returns the indexes of the replies that look like p. alike has those whose first call has the same name
// or, if there is no call, whose text is the same. withID has those whose first call has the same id too.
func (p *patch) candidates(parts []part) (alike, withID []int) {
	for start, at := range parts {
		if at.Role != wire.FromModel || start > 0 && parts[start-1].Role == wire.FromModel {
			continue
		}
		switch first := firstCall(parts[start:]); {
		case first == nil && len(p.given) == 0 && textOf(parts[start:]) == p.text:
			alike = append(alike, start)
		case first != nil && len(p.given) > 0 && first.Name == p.given[0].Name:
			if alike = append(alike, start); first.ID != "" && first.ID == p.given[0].ID {
				withID = append(withID, start)
			}
		}
	}
	return alike, withID
}

func firstCall(parts []part) *wire.Call {
	for i := 0; i < len(parts) && parts[i].Role == wire.FromModel; i++ {
		if parts[i].Call != nil {
			return parts[i].Call
		}
	}
	return nil
}

// find returns the span of a reply in a request that continues the given response.
func (h *history) find(p *patch, parts []part, previous string) span {
	alike, withID := p.candidates(parts)
	switch {
	case len(withID) > p.earlierWithID:
		return p.spanFrom(withID[p.earlierWithID], parts)
	case len(alike) > p.earlier:
		if first := firstCall(parts[alike[p.earlier]:]); first == nil || !h.issued[first.ID] {
			return p.spanFrom(alike[p.earlier], parts)
		}
	case len(withID) == 0:
		// The server keeps the reply, so the request has only its results.
		start := slices.IndexFunc(parts, func(at part) bool {
			return at.Answers != nil && (p.gave(at.Answers.ID) || at.Answers.ID == "" && previous != "" && previous == p.id)
		})
		if start >= 0 {
			return p.spanFrom(start, parts)
		}
	}
	return span{}
}

func (p *patch) gave(id string) bool {
	return id != "" && slices.ContainsFunc(p.given, func(call wire.Call) bool { return call.ID == id })
}

// spanFrom returns the span of the reply at start, including its results. Some programs put each call of a reply
// directly before its result.
func (p *patch) spanFrom(start int, parts []part) span {
	end, calls := start, 0
	for answered := false; end < len(parts); end++ {
		at := parts[end]
		own := at.Role == wire.FromModel && (!answered || at.Call != nil && calls < len(p.given) && p.gave(at.Call.ID))
		if !own && at.Answers == nil && (end == start || at.item != parts[end-1].item) {
			break
		}
		if answered = answered || at.Answers != nil; at.Call != nil {
			calls++
		}
	}
	return span{start, end}
}

// split returns the model's parts of a span, and the result of each call that the
// program was given, or nil. Results are paired by id where they can be, and else by order.
func (s span) split(p *patch, parts []part) (said []wire.Part, results []*part) {
	var loose []*part
	var ids []string
	for i := s.from; i < s.to; i++ {
		if at := &parts[i]; at.Answers != nil {
			loose = append(loose, at)
		} else if at.Role == wire.FromModel {
			if said = append(said, at.Part); at.Call != nil {
				ids = append(ids, at.Call.ID)
			}
		}
	}
	results = make([]*part, len(p.given))
	take := func(fits func(call int, answer *wire.Call) bool) {
		for call := range results {
			if at := slices.IndexFunc(loose, func(r *part) bool { return fits(call, r.Answers) }); at >= 0 && results[call] == nil {
				results[call] = loose[at]
				loose = slices.Delete(loose, at, at+1)
			}
		}
	}
	take(func(call int, answer *wire.Call) bool { return answer.ID != "" && answer.ID == p.given[call].ID })
	take(func(call int, answer *wire.Call) bool {
		return answer.ID != "" && len(ids) == len(results) && answer.ID == ids[call]
	})
	take(func(call int, answer *wire.Call) bool { return answer.Name == "" || answer.Name == p.given[call].Name })
	return said, results
}
