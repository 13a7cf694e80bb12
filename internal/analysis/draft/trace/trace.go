// Package trace reads what an agent did outside Proctor, from a list of messages, a request
// to a model, or OpenTelemetry spans.
package trace

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Conversation is one user's messages and all that the agent did about them.
type Conversation struct {
	// ID identifies the conversation within its file.
	ID string
	// Aside counts the exchanges of its trace that were left out because they hold no call.
	Aside int

	system string
	parts  []part
	// span is the id of the span that ends it, and session is the id that the program gave it.
	span, session string
	// tools are the executions of tools in its trace.
	tools []execution
}

// A part is a text, a call or a result.
type part struct {
	wire.Part
	// at is when it first appeared, in nanoseconds, or 0 if that is not known.
	at int64
}

// Read returns the conversations in a file, which are not redacted. If id is given, it
// returns only those of the trace or the span with that id.
func Read(path, id string) ([]*Conversation, error) {
	content, err := document.Read(path, document.MaxDump)
	if err != nil {
		return nil, err
	}
	var problems document.Problems
	var root *document.Node
	if text := document.Decode(path, content, &problems); text != nil {
		root = document.ParseJSON(path, text, &problems)
	}
	if len(problems) > 0 {
		return nil, problems.Err()
	}
	items, isList := root.Data().([]any)
	if !isList {
		items = []any{root.Data()}
	}
	var found []*Conversation
	if spans := spansIn(items); spans != nil {
		found, err = fromSpans(spans, id)
	} else {
		found, err = fromMessages(items, id)
	}
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("nothing in it has the id %q; leave out --trace to see the ids", id)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return longest(found), nil
}

// prefixes returns a hash for each prefix of the conversation. It leaves out the system prompt,
// which changes when one agent hands over to another.
func (c *Conversation) prefixes() [][sha256.Size]byte {
	hashes, last := make([][sha256.Size]byte, len(c.parts)), sha256.Sum256([]byte(c.session))
	for i, p := range c.parts {
		text := p.Text
		if p.Call != nil {
			text = p.Call.Name + value.JSON(p.args())
		}
		last = sha256.Sum256(fmt.Append(last[:], p.Role, text))
		hashes[i] = last
	}
	return hashes
}

// longest drops each conversation that is a prefix or a copy of another. Every request to a model
// repeats the earlier messages, so the last request has them all.
func longest(all []*Conversation) (kept []*Conversation) {
	first, continued := map[[sha256.Size]byte]int64{}, map[[sha256.Size]byte]bool{}
	hashes := make([][][sha256.Size]byte, len(all))
	for n, c := range all {
		hashes[n] = c.prefixes()
		for i, hash := range hashes[n] {
			first[hash] = cmp.Or(first[hash], c.parts[i].at)
			c.parts[i].at = first[hash]
			continued[hash] = continued[hash] || i < len(c.parts)-1
		}
	}
	for n, c := range all {
		if whole := hashes[n][len(c.parts)-1]; !continued[whole] {
			kept, continued[whole] = append(kept, c), true
		}
	}
	return kept
}

// args returns the arguments of a call. Servers and libraries write nothing for a call that has none.
func (p part) args() any { return agent.ParseArgs(cmp.Or(p.Call.Arguments, "{}")) }

func isCall(p part) bool { return p.Call != nil }

func isUser(p part) bool { return p.Role == wire.FromUser && p.Answers == nil }

// Record returns the conversation as the record of a trial that was never judged. Each
// message of the user begins a turn. A call whose result is not known has no event for one.
func (c *Conversation) Record() (*record.Trial, error) {
	results, err := c.results()
	if err != nil {
		return nil, err
	}
	rec, calls := &record.Trial{System: c.system, Turns: []record.Turn{{}}}, 0
	add := func(e record.Event) {
		if e.Kind == record.KindUser || len(rec.Turns) == 1 {
			rec.Turns = append(rec.Turns, record.Turn{Number: len(rec.Turns)})
		}
		e.Seq, e.Turn = len(rec.Events)+1, len(rec.Turns)-1
		rec.Events = append(rec.Events, e)
	}
	for i, p := range c.parts {
		switch {
		case p.Answers != nil:
		case p.Call != nil:
			calls++
			add(record.Event{Kind: record.KindCall, Call: calls, Tool: p.Call.Name, Args: p.args()})
			if results[i] != nil {
				add(record.Event{Kind: record.KindResult, Call: calls, Tool: p.Call.Name, Result: results[i]})
			}
		case isUser(p) && i > 0 && isUser(c.parts[i-1]):
			rec.Events[len(rec.Events)-1].Text += "\n\n" + p.Text
		case isUser(p):
			add(record.Event{Kind: record.KindUser, Text: p.Text})
		case len(rec.Events) > 0 || !slices.ContainsFunc(c.parts, isUser):
			// A greeting before the user's first message belongs to no turn.
			add(record.Event{Kind: record.KindReply, Text: p.Text})
		}
	}
	return rec, nil
}

// results returns the result of each call, by the call's index among the parts.
func (c *Conversation) results() (map[int]*record.Result, error) {
	results := map[int]*record.Result{}
	var waiting []int
	answer := func(p wire.Part) bool {
		n := slices.IndexFunc(waiting, func(i int) bool { return answers(p.Answers, c.parts[i].Call) })
		if n >= 0 {
			result := proxy.ReadResult(p)
			results[waiting[n]] = &record.Result{Output: result.Output, Err: result.Err}
			waiting = slices.Delete(waiting, n, n+1)
		}
		return n >= 0
	}
	for i, p := range c.parts {
		if p.Call != nil {
			waiting = append(waiting, i)
		} else if p.Answers != nil && !answer(p.Part) {
			return nil, errors.New("it has the result of a call, but not the call; save the conversation from its beginning")
		}
	}
	for _, tool := range c.tools {
		if tool.result != nil && tool.call.ID != "" {
			answer(*tool.result)
		}
	}
	return results, nil
}

// answers reports whether a result may belong to a call. Some protocols give no ids, and others no names.
func answers(result, call *wire.Call) bool {
	if result.ID != "" && call.ID != "" {
		return result.ID == call.ID
	}
	return result.Name == "" || result.Name == call.Name
}
