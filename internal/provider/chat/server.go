package chat

import (
	"cmp"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

func (Protocol) Name() string { return "Chat Completions" }

func (Protocol) Asks(path string) bool {
	return strings.HasSuffix(wire.Endpoint(path), "/chat/completions")
}

// deployment matches Azure's path, which names the model in place of the body.
var deployment = regexp.MustCompile(`/deployments/([^/]+)/chat/completions$`)

func (Protocol) Request(path string, body value.Object) wire.Request {
	r := wire.Request{Model: body.Text("model"), Stream: body.Bool("stream"), History: wire.Objects(body.Get("messages")), Path: path, Body: body}
	if match := deployment.FindStringSubmatch(wire.Endpoint(path)); match != nil {
		name, _ := url.PathUnescape(match[1])
		r.Model = cmp.Or(name, match[1])
	}
	for _, tool := range wire.Objects(body.Get("tools")) {
		if name, function := toolName(tool), tool.Object("function"); name != "" {
			r.Tools = append(r.Tools, wire.Tool{Name: name, Description: function.Text("description"), Schema: function.Object("parameters")})
		}
	}
	choice := body.Object("tool_choice")
	r.Forced, r.TextOnly = toolName(choice), body.Text("tool_choice") == "none"
	// Mistral says "any" for "required".
	if mode := cmp.Or(body.Text("tool_choice"), choice.Object("allowed_tools").Text("mode")); mode == "required" || mode == "any" {
		r.Forced = "required"
	}
	return r
}

func toolName(tool value.Object) string {
	return cmp.Or(tool.Object("function").Text("name"), tool.Object("custom").Text("name"))
}

func (Protocol) Withhold(body value.Object, tools []string) value.Object {
	named := func(tool value.Object) bool { return slices.Contains(tools, toolName(tool)) }
	body = wire.DropTools(body, named)
	if choice := body.Object("tool_choice"); choice.Has("allowed_tools") {
		allowed := wire.Drop(choice.Object("allowed_tools"), "tools", named)
		if !allowed.Has("tools") {
			return body.With("tool_choice", "none")
		}
		return body.With("tool_choice", choice.With("allowed_tools", allowed))
	}
	return body
}

// Parts keeps a message's content in one part, together with its reasoning and other fields.
func (Protocol) Parts(item value.Object) []wire.Part {
	rest := wire.Part{Role: wire.RoleOf(item), Text: cmp.Or(wire.TextOf(item.Get("content")), item.Text("refusal")), Item: item}
	if item.Text("role") == "tool" {
		rest.Answers = &wire.Call{ID: item.Text("tool_call_id"), Name: item.Text("name")}
	}
	entries := wire.Objects(item.Get("tool_calls"))
	if len(entries) == 0 {
		return []wire.Part{rest}
	}
	var parts []wire.Part
	rest.Item = item.Without("tool_calls")
	base := rest.Item
	if saysAnything(rest.Item) {
		parts, base = append(parts, rest), value.NewObject("role", item.Get("role"))
	}
	for _, entry := range entries {
		function := entry.Object("function")
		call := wire.Call{ID: entry.Text("id"), Name: toolName(entry), Arguments: wire.Fragment(function.Get("arguments"), new(wire.Reply))}
		parts = append(parts, wire.Part{Role: rest.Role, Call: &call, Follows: len(parts) > 0, Item: base.With("tool_calls", []any{entry})})
	}
	return parts
}

func saysAnything(message value.Object) bool {
	for key, v := range message.All() {
		if key != "role" && key != "name" && v != nil && !value.Equal(v, "") && !value.Equal(v, []any{}) {
			return true
		}
	}
	return false
}

func (Protocol) Join(parts []wire.Part) []value.Object {
	var items []value.Object
	for i, part := range parts {
		if part.Call != nil && i > 0 && parts[i-1].Role == wire.FromModel {
			last := &items[len(items)-1]
			*last = last.With("tool_calls", slices.Concat(last.List("tool_calls"), part.Item.List("tool_calls")))
		} else {
			items = append(items, part.Item)
		}
	}
	return items
}

func (Protocol) Calling(_ string, data value.Object) bool {
	for _, choice := range wire.Objects(data.Get("choices")) {
		for _, message := range []value.Object{choice.Object("delta"), choice.Object("message")} {
			if len(message.List("tool_calls")) > 0 {
				return true
			}
		}
	}
	return unreadable(data) != nil
}

// unreadable returns an error for an event that a program could act on but that Proctor does not parse.
func unreadable(data value.Object) error {
	for i, choice := range wire.Objects(data.Get("choices")) {
		if i > 0 || choice.Int("index") > 0 {
			return wire.Unsupported("several choices", "leave n at 1")
		}
		for _, message := range []value.Object{choice.Object("delta"), choice.Object("message")} {
			if function := message.Object("function_call"); function.Text("name") != "" || function.Text("arguments") != "" {
				return wire.Unsupported("a call in the old function_call field", "offer the functions under tools")
			}
			for _, entry := range wire.Objects(message.Get("tool_calls")) {
				if entry.Object("custom").Len() > 0 {
					return wire.Unsupported("a call of a custom tool", "offer the tool as a function, or use the Responses API")
				}
			}
		}
	}
	return nil
}

func (Protocol) Refusal(status int, message string) value.Object {
	return wire.OpenAIRefusal(status, message)
}

func (Protocol) Answer(w io.Writer, to wire.Request, id string) wire.Writer {
	head := value.NewObject("id", "chatcmpl-"+id, "object", "chat.completion.chunk", "created", 0, "model", to.Model)
	return &writer{out: wire.Output{To: w, Stream: to.Stream}, id: id, head: head, withUsage: to.Body.Object("stream_options").Bool("include_usage")}
}

type writer struct {
	out wire.Output
	id  string
	// head holds the fields that every chunk repeats.
	head      value.Object
	withUsage bool
	// begun says that the role has been sent. Some SDKs join the roles of all chunks.
	begun bool
	text  strings.Builder
}

func (w *writer) ID() string { return w.head.Text("id") }

func (w *writer) Passed(_ string, data value.Object) {
	if id := data.Text("id"); id != "" && id != w.ID() {
		w.head = w.head.With("id", id, "created", data.Int("created"), "model", cmp.Or(data.Text("model"), w.head.Text("model")))
	}
	for _, choice := range wire.Objects(data.Get("choices")) {
		delta := choice.Object("delta")
		w.begun = w.begun || delta.Text("role") != ""
		w.text.WriteString(wire.TextOf(delta.Get("content")))
	}
}

func (w *writer) chunk(reason any, pairs ...any) {
	delta := value.NewObject(pairs...)
	if !w.begun {
		delta, w.begun = delta.With("role", "assistant"), true
	}
	w.out.Event("", w.head.With("choices", []any{value.NewObject("index", 0, "delta", delta, "finish_reason", reason)}))
}

func (w *writer) Text(delta string) {
	if delta != "" {
		w.text.WriteString(delta)
		w.chunk(nil, "content", delta)
	}
}

func (w *writer) End(reply *wire.Reply) []value.Object {
	message, reason := value.NewObject("role", "assistant", "content", w.text.String()), "stop"
	for i, call := range wire.Identified(reply.Calls, "call_"+w.id) {
		entry := value.NewObject("id", call.ID, "type", "function", "function", value.NewObject("name", call.Name, "arguments", cmp.Or(call.Arguments, "{}")))
		w.chunk(nil, "tool_calls", []any{entry.With("index", i)})
		message, reason = message.Append("tool_calls", entry), "tool_calls"
	}
	switch {
	case w.text.Len() > 0:
	case len(reply.Calls) > 0:
		message = message.With("content", nil)
	default:
		w.chunk(nil, "content", "")
	}
	if reply.Stop == wire.Length {
		reason = "length"
	}
	used := reply.Usage
	usage := value.NewObject("prompt_tokens", used.Input, "completion_tokens", used.Output, "total_tokens", used.Input+used.Output,
		"prompt_tokens_details", wire.With(value.NewObject("cached_tokens", used.Cached), "cache_write_tokens", used.CacheWrite))
	w.chunk(reason)
	if w.withUsage {
		w.out.Event("", w.head.With("choices", []any{}, "usage", usage))
	}
	if w.out.Stream {
		_, _ = io.WriteString(w.out.To, "data: [DONE]\n\n")
	}
	choice := value.NewObject("index", 0, "message", message, "finish_reason", reason, "logprobs", nil)
	w.out.Body(w.head.With("object", "chat.completion", "choices", []any{choice}, "usage", usage))
	return []value.Object{message}
}
