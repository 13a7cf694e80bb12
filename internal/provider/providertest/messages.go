package providertest

import (
	"fmt"
	"strings"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

func readMessages(r *Request, h *history) {
	r.Model, r.System = r.Body.Text("model"), textOf(r.Body.Get("system"))
	h.require(r.Header.Get("Anthropic-Version") != "", "anthropic-version is missing")
	h.expect(r.Header.Get("Anthropic-Version") == "2023-06-01", "anthropic-version is not 2023-06-01")
	h.expect(r.Body.Bool("stream"), "stream is missing")
	h.require(r.Body.Int("max_tokens") > 0, "max_tokens is missing")
	thinking := r.Body.Object("thinking")
	h.require(thinking.Text("type") != "adaptive" || !strings.Contains(r.Model, "-4-5"), "adaptive thinking is not supported on this model")
	budget := thinking.Int("budget_tokens")
	h.require(thinking.Text("type") != "enabled" || 1024 <= budget && budget < r.Body.Int("max_tokens"), "the thinking budget is out of range")
	for _, tool := range walk.Objects(r.Body.List("tools")) {
		h.tool(tool.Text("name"), tool.Object("input_schema"))
	}
	choice := r.Body.Object("tool_choice")
	r.Choice = choose(choice.Text("type") == "any", "required", choice.Text("name"))
	for _, message := range walk.Objects(r.Body.List("messages")) {
		blocks := walk.Objects(message.List("content"))
		if text := message.Text("content"); text != "" {
			blocks = []value.Object{value.NewObject("type", "text", "text", text)}
		}
		role := message.Text("role")
		if len(blocks) == 0 || role != "user" && role != "assistant" {
			h.require(false, "a message is empty or has the role %q", role)
			continue
		}
		if role == "assistant" {
			h.reply(blocks[0].Text("thinking"), blocks[0].Text("signature"))
		}
		for _, block := range blocks {
			switch block.Text("type") {
			case "text":
				h.require(strings.TrimSpace(block.Text("text")) != "", "a text block is blank")
				if role == "user" {
					h.user(block.Text("text"))
				}
			case "tool_use":
				h.call(Call{ID: block.Text("id"), Name: block.Text("name"), Args: value.JSON(block.Get("input"))}, true)
			case "tool_result":
				h.result(block.Text("tool_use_id"), textOf(block.Get("content")), block.Bool("is_error"))
			}
		}
		if role == "user" {
			h.answered() // all results belong in one message
		}
	}
}

func writeMessages(s *stream, reply Reply) {
	usage := value.NewObject("input_tokens", InputTokens-CachedTokens, "cache_read_input_tokens", CachedTokens, "output_tokens", 1)
	s.event("message_start", "message", value.NewObject("id", fmt.Sprint("msg_", s.number+1), "type", "message", "role", "assistant", "content", []any{}, "usage", usage))
	s.event("ping")
	index := 0
	block := func(start value.Object, kind, field, text string, more ...value.Object) {
		s.event("content_block_start", "index", index, "content_block", start)
		for _, piece := range pieces(text) {
			s.event("content_block_delta", "index", index, "delta", value.NewObject("type", kind, field, piece))
		}
		for _, delta := range more {
			s.event("content_block_delta", "index", index, "delta", delta)
		}
		s.event("content_block_stop", "index", index)
		index++
	}
	if s.thinks {
		signature := value.NewObject("type", "signature_delta", "signature", signed(s.step))
		block(value.NewObject("type", "thinking", "thinking", "", "signature", ""), "thinking_delta", "thinking", thought(s.step), signature)
	}
	if reply.Text != "" {
		block(value.NewObject("type", "text", "text", ""), "text_delta", "text", reply.Text)
	}
	for i, call := range reply.Calls {
		block(value.NewObject("type", "tool_use", "id", s.id(i, call), "name", call.Name, "input", value.Object{}), "input_json_delta", "partial_json", call.Args)
	}
	reason := choose(reply.Cut, "max_tokens", choose(len(reply.Calls) > 0, "tool_use", "end_turn"))
	s.event("message_delta", "delta", value.NewObject("stop_reason", reason), "usage", value.NewObject("output_tokens", OutputTokens))
	s.event("message_stop")
}
