package providertest

import (
	"cmp"
	"fmt"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

func readResponses(r *Request, h *history) {
	r.Model, r.System = r.Body.Text("model"), r.Body.Text("instructions")
	h.expect(r.Body.Bool("stream") && r.Body.Get("store") == false, "stream is not true, or store is not false")
	h.expect(!h.thinks || value.Equal(r.Body.Get("include"), []any{"reasoning.encrypted_content"}), "the encrypted reasoning is not asked for")
	for _, tool := range walk.Objects(r.Body.List("tools")) {
		for _, function := range append(walk.Objects(tool.List("tools")), tool) {
			if function.Text("type") == "function" {
				h.expect(function.Has("strict"), "%s leaves strict to the server", function.Text("name"))
				h.tool(function.Text("name"), function.Object("parameters"))
			}
		}
	}
	choice := r.Body.Text("tool_choice")
	r.Choice = cmp.Or(choose(choice == "auto", "", choice), r.Body.Object("tool_choice").Text("name"))
	replying, last := false, ""
	for _, item := range walk.Objects(r.Body.List("input")) {
		kind := cmp.Or(item.Text("role"), item.Text("type"))
		own := kind == "reasoning" || kind == "assistant" || kind == "function_call"
		if own && !replying {
			h.reply(textOf(item.Get("summary")), item.Text("encrypted_content"))
		}
		h.require(own || last != "reasoning", "reasoning came without the item that follows it")
		replying, last = own, kind
		switch kind {
		case "user":
			h.user(textOf(item.Get("content")))
		case "function_call":
			h.call(Call{item.Text("call_id"), item.Text("name"), item.Text("arguments"), item.Text("namespace")}, true)
		case "function_call_output":
			h.unflagged(item.Text("call_id"), textOf(item.Get("output")))
		}
	}
}

func writeResponses(s *stream, reply Reply) {
	response := value.NewObject("id", fmt.Sprint("resp_", s.number), "object", "response", "created_at", 1, "model", "mock", "status", "in_progress", "output", []any{})
	s.event("response.created", "response", response)
	var output []any
	item := func(start value.Object, event, text string, end ...any) {
		id := fmt.Sprintf("item_%d_%d", s.step, len(output))
		start = start.With("id", id)
		s.event("response.output_item.added", "output_index", len(output), "item", start)
		for _, piece := range pieces(text) {
			s.event(event, "output_index", len(output), "item_id", id, "delta", piece)
		}
		s.event("response.output_item.done", "output_index", len(output), "item", start.With(end...))
		output = append(output, start.With(end...))
	}
	if s.thinks {
		summary := []any{value.NewObject("type", "summary_text", "text", thought(s.step))}
		item(value.NewObject("type", "reasoning", "summary", []any{}), "", "", "summary", summary, "encrypted_content", signed(s.step))
	}
	if reply.Text != "" {
		content := []any{value.NewObject("type", "output_text", "text", reply.Text, "annotations", []any{})}
		item(value.NewObject("type", "message", "role", "assistant", "content", []any{}), "response.output_text.delta", reply.Text, "content", content)
	}
	for i, call := range reply.Calls {
		start := value.NewObject("type", "function_call", "call_id", s.id(i, call), "name", call.Name, "arguments", "")
		if call.Namespace != "" {
			start = start.With("namespace", call.Namespace)
		}
		item(start, "response.function_call_arguments.delta", call.Args, "arguments", call.Args, "status", "completed")
	}
	status := choose(reply.Cut, "incomplete", "completed")
	if reply.Cut {
		response = response.With("incomplete_details", value.NewObject("reason", "max_output_tokens"))
	}
	s.event("response."+status, "response", response.With("status", status, "output", output, "usage", value.NewObject(
		"input_tokens", InputTokens, "input_tokens_details", value.NewObject("cached_tokens", CachedTokens),
		"output_tokens", OutputTokens, "total_tokens", InputTokens+OutputTokens)))
}
