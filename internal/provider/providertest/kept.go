package providertest

import (
	"slices"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// This file keeps conversations for the clients that send only what is new: with
// previous_response_id or item_reference in Responses, and in a thread in Messages.

func (s *Server) keep(r *Request, response value.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch body := r.Body; s.config.Protocol {
	case Responses:
		for _, item := range walk.Objects(response.List("output")) {
			s.kept[item.Text("id")] = item
		}
		s.kept[response.Text("id")] = body.With("input", slices.Concat(body.List("input"), response.List("output")))
	case Messages:
		reply := value.NewObject("role", "assistant", "content", response.Get("content"))
		s.kept[response.Text("id")] = body.With("messages", slices.Concat(body.List("messages"), []any{reply}))
	case Chat, Gemini:
	}
}

// resume adds to a request's body what the server has kept for it.
func (s *Server) resume(r *Request, h *history) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if text := r.Body.Text("input"); text != "" {
		r.Body = r.Body.With("input", []any{value.NewObject("role", "user", "content", text)})
	}
	for i, item := range walk.Objects(r.Body.List("input")) {
		if id := item.Text("id"); item.Text("type") == "item_reference" {
			h.require(s.kept[id].Len() > 0, "there is no item %q", id)
			r.Body = r.Body.With("input", slices.Replace(slices.Clone(r.Body.List("input")), i, i+1, any(s.kept[id])))
		}
	}
	if id := r.Body.Text("previous_response_id"); id != "" {
		h.require(s.kept[id].Len() > 0, "there is no response %q", id)
		r.Body = r.Body.With("input", slices.Concat(s.kept[id].List("input"), r.Body.List("input")))
	}
	if id := r.Body.Object("thread").Text("previous_message_id"); id != "" {
		h.require(s.kept[id].Len() > 0, "there is no message %q, or it has been continued already", id)
		h.require(!r.Body.Has("tools") && !r.Body.Has("system"), "only the request that creates a thread may have tools or a system prompt")
		r.Body = value.Merge(s.kept[id], r.Body).With("messages", slices.Concat(s.kept[id].List("messages"), r.Body.List("messages")))
		delete(s.kept, id)
	}
}
