package proxy

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

// A history tracks how the program's view of the conversation differs from the model's.
type history struct {
	// open are the replies whose calls await their results, oldest first.
	open []*patch
	// patches are the replies, or their results, that the model must get back in another form.
	patches []*patch
	// issued has the id of each call that the program was given.
	issued map[string]bool
	// items holds the items of earlier replies by id, to resolve item references.
	items map[string]value.Object
	// tools maps a response's id to the tools that its request offered.
	tools map[string][]wire.Tool
	// unanswered holds, by request key, the refused calls and their results for a request that has had no reply yet.
	unanswered map[string][]value.Object
}

// A patch describes one reply that the program got. It has what is needed to find that reply
// in later requests, and to put back what the model really said and was told.
type patch struct {
	// given and text are the calls and the text that the program received. id is the response id that it saw.
	given    []wire.Call
	text, id string
	// requestKey is the digest of the request's history, and asked is the number of items in that history.
	requestKey string
	asked      int
	// earlier counts the conversation's earlier replies whose first call has the same name.
	// earlierWithID counts those of them in which that call has the same id too.
	earlier, earlierWithID int

	// hidden are the items that came before the reply, and that the program never saw.
	hidden []value.Object
	// reply, calls and trueID are what the model really sent. reply is nil if the program received it unchanged.
	reply  []value.Object
	calls  []wire.Call
	trueID string
	permit agent.Permit
	// replaced has for each call what the model is told in place of the program's result, or nil.
	replaced []*agent.Result
}

func newHistory() history {
	return history{issued: map[string]bool{}, items: map[string]value.Object{}, tools: map[string][]wire.Tool{}, unanswered: map[string][]value.Object{}}
}

// parts takes a request's history apart. A program may send only the id of an item that the server keeps.
func (h *history) parts(protocol wire.Server, items []value.Object) []part {
	items = slices.Clone(items)
	for i, item := range items {
		if whole, known := h.items[item.Text("id")]; known && item.Text("type") == "item_reference" {
			items[i] = whole
		}
	}
	return partsOf(protocol, items)
}

// add notes a reply, given the history of its request and the items that the program got.
func (h *history) add(requestKey string, p *patch, protocol wire.Server, before, items []value.Object) {
	delete(h.unanswered, requestKey)
	for _, item := range items {
		if id := item.Text("id"); id != "" {
			h.items[id] = item
		}
	}
	if len(p.given) == 0 && len(p.hidden) == 0 {
		return
	}
	for _, call := range p.given {
		h.issued[call.ID] = call.ID != ""
	}
	p.requestKey, p.asked = requestKey, len(before)
	alike, withID := p.candidates(h.parts(protocol, before))
	p.earlier, p.earlierWithID = len(alike), len(withID)
	if len(p.given) > 0 {
		h.open = append(h.open, p)
	} else {
		h.patches = append(h.patches, p)
	}
}

// restore gives the gate the results that a request brings, and then rewrites the
// request into what the model must get. It leaves alone one that needs no change.
func (h *history) restore(ask *Ask) error {
	if len(h.open)+len(h.patches) == 0 {
		return nil
	}
	parts := h.parts(ask.Protocol, ask.History)
	ask.markExceptions(parts)
	for i, p := range slices.Backward(h.open) {
		_, results := h.find(p, parts, ask.Previous).split(p, parts)
		if !slices.ContainsFunc(results, func(r *part) bool { return r != nil }) && !p.continuedBy(ask) {
			continue
		}
		h.open = slices.Delete(h.open, i, i+1)
		var err error
		if ask.Results, err = h.close(p, results); err != nil {
			return err
		}
		break
	}
	h.rewrite(ask, parts)
	return nil
}

// continuedBy reports whether the request continues the same conversation past this reply. The reply's calls have then run, even if the
// program gives their results only as prose. That does not hold for a router, whose call is its whole answer.
func (p *patch) continuedBy(ask *Ask) bool {
	isRouter := len(ask.Tools) == 1 && ask.Forced != ""
	return !isRouter && len(ask.History) > p.asked && ask.Previous == "" && offers(ask, p.given[0].Name) && digest(ask.History[:p.asked]) == p.requestKey
}

func (h *history) close(p *patch, results []*part) ([]agent.Result, error) {
	told, err := p.finish(results)
	if p.reply != nil || slices.ContainsFunc(p.replaced, func(r *agent.Result) bool { return r != nil }) {
		h.patches = append(h.patches, p)
	}
	return told, err
}

// closeAll tells the gate of the calls whose results have not come back in their turn.
func (h *history) closeAll() (err error) {
	for _, p := range slices.Backward(h.open) {
		if _, failure := h.close(p, nil); failure != nil {
			err = failure
		}
	}
	h.open = nil
	return err
}

// finish hands the gate the program's results, one for each given call or none at all.
// It returns what the model is told of each of its calls.
func (p *patch) finish(results []*part) ([]agent.Result, error) {
	own := make([]*agent.Result, len(p.calls))
	for i := range p.calls {
		if p.permit.Runs(i) && len(results) > 0 {
			if reader, ok := p.permit.(ResultReader); ok && results[0] != nil {
				own[i] = reader.Read(i, results[0].Text, results[0].Failed)
			} else {
				own[i] = results[0].result()
			}
			results = results[1:]
		}
	}
	told, err := p.permit.Return(own)
	all := make([]agent.Result, len(p.calls))
	p.replaced = make([]*agent.Result, len(p.calls))
	for i, result := range told {
		if all[i] = *result; result != own[i] && (own[i] != nil || !p.permit.Runs(i)) {
			p.replaced[i] = result
		}
	}
	return all, err
}

func (h *history) rewrite(ask *Ask, parts []part) {
	type edit struct {
		span
		items []value.Object
	}
	var edits []edit
	body := ask.Body
	for _, p := range h.patches {
		if ask.Previous != "" && ask.Previous == p.id && p.trueID != "" && p.trueID != p.id {
			body = ask.Protocol.(wire.Keeper).Continue(body, p.trueID)
		}
		at := h.find(p, parts, ask.Previous)
		if at.from < at.to && !slices.ContainsFunc(edits, func(e edit) bool { return e.from < at.to && at.from < e.to }) {
			edits = append(edits, edit{at, p.restored(ask.Protocol, at, parts)})
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return b.from - a.from })
	items := slices.Clone(ask.History)
	for _, e := range edits {
		items = slices.Replace(items, parts[e.from].item, parts[e.to-1].item+1, e.items...)
	}
	if len(edits) > 0 {
		body = body.With(ask.Protocol.Layout().History, items)
	}
	if !value.Equal(body, ask.Body) {
		ask.setBody(body)
	}
}

// restored returns the items that the model must get in place of a span of the program's.
func (p *patch) restored(protocol wire.Server, at span, parts []part) []value.Object {
	said, results := at.split(p, parts)
	var answers, rest []wire.Part
	for i := at.from; i < at.to; i++ {
		if parts[i].Role != wire.FromModel && !slices.Contains(results, &parts[i]) {
			rest = append(rest, parts[i].Part)
		}
	}
	for i, call := range p.calls {
		var own *part
		if p.permit.Runs(i) {
			own, results = results[0], results[1:]
		}
		if own != nil && p.reply == nil {
			// The program's own reply stays in the history, maybe with ids of its own making.
			call.ID = own.Answers.ID
		}
		told := p.replaced[i]
		if told == nil && own != nil && own.Answers.ID != call.ID {
			// The model gets its own call back, so the result cannot keep an id that the program made up.
			if told = own.result(); !own.Failed {
				told = &agent.Result{Output: own.Text, Images: told.Images}
			}
		}
		switch {
		case told != nil:
			answers = append(answers, protocol.Parts(protocol.Results([]wire.Call{call}, []agent.Result{*told})[0])...)
		case own != nil:
			answers = append(answers, own.Part)
		}
	}
	reply := protocol.Join(said)
	if len(said) > 0 && p.reply != nil {
		reply = slices.Concat(p.hidden, p.reply)
	}
	return slices.Concat(reply, protocol.Join(append(answers, rest...)))
}

// textOf returns the text of the model's parts at the start of a list.
func textOf(parts []part) string {
	var text strings.Builder
	for i := 0; i < len(parts) && parts[i].Role == wire.FromModel; i++ {
		text.WriteString(parts[i].Text)
	}
	return strings.TrimSpace(text.String())
}
