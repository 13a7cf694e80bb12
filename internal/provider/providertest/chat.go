package providertest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

func readChat(r *Request, h *history) {
	r.Model = r.Body.Text("model")
	h.expect(r.Body.Bool("stream"), "stream is missing")
	h.require(!r.Body.Has("tools") || len(r.Body.List("tools")) > 0, "tools is empty")
	h.require(!r.Body.Has("max_tokens") || !strings.HasPrefix(r.Model, "gpt-5") && r.Model != "o3", "max_tokens is not supported with this model")
	for _, tool := range walk.Objects(r.Body.List("tools")) {
		h.require(tool.Text("type") == "function", "a tool is not a function")
		h.tool(tool.Object("function").Text("name"), tool.Object("function").Object("parameters"))
	}
	choice := r.Body.Text("tool_choice")
	r.Choice = cmp.Or(choose(choice == "auto", "", choice), r.Body.Object("tool_choice").Object("function").Text("name"))
	for _, message := range walk.Objects(r.Body.List("messages")) {
		text := textOf(message.Get("content"))
		switch role := message.Text("role"); role {
		case "system", "developer":
			r.System += text
		case "user":
			h.user(text)
		case "tool":
			h.unflagged(message.Text("tool_call_id"), text)
		case "assistant":
			h.reply(message.Text("reasoning_content"), message.Object("extra_content").Object("google").Text("thought_signature"))
			h.require(text != "" || len(message.List("tool_calls")) > 0, "a reply has neither content nor calls")
			for _, entry := range walk.Objects(message.List("tool_calls")) {
				id, function := entry.Text("id"), entry.Object("function")
				h.require(id != "" && !slices.ContainsFunc(h.open, func(c Call) bool { return c.ID == id }), "the id %q of a call is empty or repeated", id)
				h.call(Call{ID: id, Name: function.Text("name"), Args: function.Text("arguments")}, false)
			}
		default:
			h.require(false, "a message has the role %q", role)
		}
	}
}

func writeChat(s *stream, reply Reply) {
	chunk := func(reason any, delta ...any) {
		choice := value.NewObject("index", 0, "delta", value.NewObject(delta...), "finish_reason", reason)
		s.data("id", "chatcmpl-1", "object", "chat.completion.chunk", "choices", []any{choice})
	}
	chunk(nil, "role", "assistant", "content", "")
	if s.thinks {
		for _, piece := range pieces(thought(s.step)) {
			chunk(nil, "reasoning_content", piece)
		}
		chunk(nil, "extra_content", value.NewObject("google", value.NewObject("thought_signature", signed(s.step))))
	}
	for _, piece := range pieces(reply.Text) {
		chunk(nil, "content", piece)
	}
	for i, call := range reply.Calls {
		function := value.NewObject("name", call.Name, "arguments", "")
		chunk(nil, "tool_calls", []any{value.NewObject("index", i, "id", s.id(i, call), "type", "function", "function", function)})
		for _, piece := range pieces(call.Args) {
			chunk(nil, "tool_calls", []any{value.NewObject("index", i, "function", value.NewObject("arguments", piece))})
		}
	}
	chunk(choose(reply.Cut, "length", choose(len(reply.Calls) > 0, "tool_calls", "stop")))
	cached := value.NewObject("cached_tokens", CachedTokens)
	s.data("choices", []any{}, "usage", value.NewObject("prompt_tokens", InputTokens, "prompt_tokens_details", cached, "completion_tokens", OutputTokens))
	fmt.Fprint(s.w, "data: [DONE]\n\n")
}
