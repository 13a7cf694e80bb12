package trace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/provider/chat"
	"github.com/proctor/proctor/internal/provider/gemini"
	"github.com/proctor/proctor/internal/provider/messages"
	"github.com/proctor/proctor/internal/provider/responses"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

var errNoTrace = errors.New("this is no trace; give a list of messages, the body of a request to a model, or spans as OTLP JSON")

// fromMessages reads a list of messages, or else a list of requests. A request's id is its position, from 1.
func fromMessages(items []any, id string) (found []*Conversation, err error) {
	if !slices.ContainsFunc(items, func(item any) bool { return requestIn(item).History != nil }) {
		if !slices.ContainsFunc(wire.Objects(items), func(m value.Object) bool { return m.Has("role") || m.Has("parts") }) {
			return nil, errNoTrace
		}
		items = []any{value.NewObject("messages", items)}
	}
	for i, item := range items {
		request := requestIn(item)
		c := &Conversation{ID: strconv.Itoa(i + 1), system: request.System}
		if id != "" && id != c.ID {
			continue
		}
		// The list is taken as it is, so that an entry which is no message is reported and not skipped.
		list := request.Body.List("messages")
		if list == nil {
			list = wire.List(request.History)
		}
		switch err = c.add(list, 0); {
		case err != nil:
		case request.Previous != "":
			err = errors.New("it continues a response that the provider keeps; save the conversation from its beginning")
		case len(c.parts) == 0:
			err = errors.New("it holds no message of a user or an agent")
		}
		if err != nil && len(items) > 1 {
			err = fmt.Errorf("request %s: %w", c.ID, err)
		}
		if err != nil {
			return nil, err
		}
		found = append(found, c)
	}
	return found, nil
}

// requestIn reads the body of a request. Chat Completions has its history under the same key as Messages.
func requestIn(item any) wire.Request {
	body, _ := item.(value.Object)
	switch {
	case body.Has("messages"):
		return messages.Protocol{}.Request("", body)
	case body.Has("contents"):
		return gemini.Protocol{}.Request("", body)
	case body.Has("input") && !body.Has("type"):
		return responses.Protocol{}.Request("", body)
	}
	return wire.Request{}
}

// add appends what the messages say, as of the given time.
func (c *Conversation) add(list []any, at int64) error {
	for i, item := range list {
		message, _ := item.(value.Object)
		parts, err := partsOf(message)
		if err != nil {
			return fmt.Errorf("message %d %w", i+1, err)
		}
		for _, p := range parts {
			switch {
			case p.Role == wire.FromSystem:
				c.system = strings.TrimSpace(c.system + "\n\n" + p.Text)
			case p.Call != nil || p.Answers != nil || strings.TrimSpace(p.Text) != "":
				c.parts = append(c.parts, part{p, at})
			}
		}
	}
	return nil
}

var roles = []string{"user", "assistant", "model", "system", "developer", "tool"}

// partsOf splits a message into parts, by the protocol that its shape suggests. It refuses an
// unknown form, since silently missing a call would make the draft misrepresent what the agent did.
func partsOf(m value.Object) (parts []wire.Part, err error) {
	typed := func(key string, types ...string) bool {
		return slices.ContainsFunc(wire.Objects(m.Get(key)), func(block value.Object) bool { return slices.Contains(types, block.Text("type")) })
	}
	role := strings.ToLower(strings.TrimSpace(m.Text("role")))
	if role != "" {
		m = m.With("role", role)
	}
	switch {
	case role != "" && !slices.Contains(roles, role) && !m.Has("parts"):
		return nil, fmt.Errorf("has the role %q, which is none of %s", role, strings.Join(roles, ", "))
	case typed("parts", "text", "tool_call", "tool_call_response"):
		parts = wire.Split(m, "parts", wire.Objects(m.Get("parts")), readGenAI)
	case m.Has("parts"):
		parts = gemini.Protocol{}.Parts(m)
	case role == "" && (!m.Has("type") || m.Has("content") && m.Text("type") != "reasoning" || m.Has("data")):
		return nil, errors.New("has no role")
	case role == "":
		parts = responses.Protocol{}.Parts(m)
	case typed("content", "tool_use", "tool_result"):
		parts = messages.Protocol{}.Parts(m)
	default:
		parts = chat.Protocol{}.Parts(m)
	}
	for _, p := range parts {
		if p.Call != nil && p.Call.Name == "" || p.Call == nil && p.Answers == nil && holdsCall(p.Item) {
			return nil, errors.New("has a call without a name, or in a form that Proctor does not read; save it as Chat Completions, Responses, Messages or Gemini does")
		}
	}
	return parts, nil
}

// holdsCall reports whether a message contains a tool call in the format of some framework or old protocol.
func holdsCall(m value.Object) bool {
	for _, block := range slices.Concat([]value.Object{m}, wire.Objects(m.Get("content")), wire.Objects(m.Get("parts"))) {
		for _, key := range []string{"call_id", "function_call", "tool_calls", "toolCalls", "toolCallId", "toolUse", "tool_name"} {
			if walk.Any(block.Get(key), nil, func(leaf any) bool { return leaf != nil }) {
				return true
			}
		}
	}
	return false
}

// readGenAI reads a part of a message in OpenTelemetry's conventions for generative AI.
func readGenAI(block value.Object, p *wire.Part) {
	call := &wire.Call{ID: block.Text("id"), Name: block.Text("name"), Arguments: expr.TextOrEmpty(block.Get("arguments"))}
	switch block.Text("type") {
	case "text":
		p.Text = cmp.Or(block.Text("content"), block.Text("text"))
	case "tool_call":
		p.Call = call
	case "tool_call_response":
		// The conventions say "response", and pydantic-ai writes "result".
		p.Role, p.Answers, p.Text = wire.FromUser, call, cmp.Or(expr.TextOrEmpty(block.Get("response")), expr.TextOrEmpty(block.Get("result")))
	}
}
