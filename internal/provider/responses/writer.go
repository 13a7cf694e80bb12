package responses

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

func (Protocol) Answer(w io.Writer, to wire.Request, id string) wire.Writer {
	response := value.NewObject("id", "resp_"+id, "object", "response", "created_at", 0, "model", to.Model, "status", "in_progress",
		"output", []any{}, "error", nil, "incomplete_details", nil, "tools", []any{}, "tool_choice", "auto", "parallel_tool_calls", true)
	for _, key := range []string{"tools", "tool_choice", "parallel_tool_calls", "previous_response_id", "text"} {
		if v := to.Body.Get(key); v != nil {
			response = response.With(key, v)
		}
	}
	return &writer{out: wire.Output{To: w, Stream: to.Stream}, id: id, tools: clientTools(to.Body), response: response, sent: assembler{reply: new(wire.Reply)}}
}

type writer struct {
	out      wire.Output
	id       string
	tools    []value.Object
	response value.Object
	// sent assembles everything that the program has received, whether passed on from the server or written here.
	sent     assembler
	sequence int64
	// textOpen says that the latest item is a message that was written here.
	begun, textOpen bool
}

func (w *writer) ID() string { return w.response.Text("id") }

func (w *writer) Passed(event string, data value.Object) {
	_, _ = w.sent.Event(event, data) // The assembler that read the server's reply reports any fault in it.
	w.sequence = max(w.sequence, data.Int("sequence_number")) + 1
	if data.Has("response") {
		w.response, w.begun = value.Merge(w.response, data.Object("response")), true
	}
}

func (w *writer) event(name string, fields value.Object, pairs ...any) {
	name = "response." + name
	data := value.Merge(value.NewObject("type", name, "sequence_number", w.sequence), fields).With(pairs...)
	w.Passed(name, data)
	w.out.Event(name, data)
}

// place returns the fields by which an event refers to an item.
func (w *writer) place(index int) value.Object {
	return value.NewObject("output_index", index, "item_id", w.sent.items[index].fields.Text("id"))
}

func textPart(text string) value.Object {
	return value.NewObject("type", "output_text", "text", text, "annotations", []any{}, "logprobs", []any{})
}

// closeItems starts the response if necessary, and closes all open items. Some servers leave them open until the end.
func (w *writer) closeItems() {
	if !w.begun {
		w.event("created", value.Object{}, "response", w.response)
		w.event("in_progress", value.Object{}, "response", w.response)
	}
	for i, it := range w.sent.items {
		if it.done {
			continue
		}
		fields, text := it.fields, it.text.String()
		switch {
		case it.kind() == "message" && (text != "" || w.textOpen):
			// A passed message with no text may have no part either, and SDKs fail on the end of one that never began.
			w.event("output_text.done", w.place(i), "content_index", 0, "text", text, "logprobs", []any{})
			w.event("content_part.done", w.place(i), "content_index", 0, "part", textPart(text))
			fields = fields.With("content", []any{textPart(text)})
		case it.kind() == "reasoning" && text != "":
			fields = fields.With("content", []any{value.NewObject("type", "reasoning_text", "text", text)})
		}
		w.finish(i, fields)
	}
}

// start opens an item, and returns its index.
func (w *writer) start(prefix string, fields value.Object) int {
	w.closeItems()
	index := len(w.sent.items)
	fields = fields.With("id", fmt.Sprint(prefix, w.id, "_", index), "status", "in_progress")
	w.event("output_item.added", value.NewObject("output_index", index), "item", fields)
	return index
}

func (w *writer) finish(index int, fields value.Object) {
	w.event("output_item.done", value.NewObject("output_index", index), "item", fields.With("status", "completed"))
	w.sent.items[index].done = true
}

func (w *writer) openText() {
	if !w.textOpen {
		index := w.start("msg_", value.NewObject("type", "message", "role", "assistant", "content", []any{}))
		w.event("content_part.added", w.place(index), "content_index", 0, "part", textPart(""))
		w.textOpen = true
	}
}

func (w *writer) Text(delta string) {
	if delta != "" {
		w.openText()
		w.event("output_text.delta", w.place(len(w.sent.items)-1), "content_index", 0, "delta", delta, "logprobs", []any{})
	}
}

func (w *writer) call(call wire.Call) {
	// A script names only the tool, so its kind and namespace come from the request.
	if i := slices.IndexFunc(w.tools, func(tool value.Object) bool { return tool.Text("name") == call.Name }); i >= 0 && call.Namespace == "" {
		if !slices.ContainsFunc(w.tools[i:], func(tool value.Object) bool { return tool.Text("name") == call.Name && !tool.Has("namespace") }) {
			call.Namespace = w.tools[i].Text("namespace")
		}
		call.Custom = call.Custom || w.tools[i].Text("type") == "custom"
	}
	kind, prefix, key, events, text := functionCall, "fc_", "arguments", "function_call_arguments", cmp.Or(call.Arguments, "{}")
	if call.Custom {
		kind, prefix, key, events, text = customCall, "ctc_", "input", "custom_tool_call_input", call.Input().Text("input")
	}
	index := w.start(prefix, wire.With(value.NewObject("type", kind, "call_id", call.ID, "name", call.Name, key, ""), "namespace", call.Namespace))
	w.event(events+".delta", w.place(index), "delta", text)
	w.event(events+".done", w.place(index), "name", call.Name, key, text)
	w.finish(index, w.sent.items[index].fields.With(key, text))
}

func (w *writer) End(reply *wire.Reply) []value.Object {
	for _, call := range wire.Identified(reply.Calls, "call_"+w.id) {
		w.call(call)
	}
	if len(w.sent.items) == 0 {
		w.openText() // Agent frameworks take a response with no output for a fault, or ask again.
	}
	w.closeItems()
	var items []value.Object
	for _, it := range w.sent.items {
		items = append(items, it.fields)
	}
	used := reply.Usage
	usage := value.NewObject("input_tokens", used.Input, "output_tokens", used.Output, "total_tokens", used.Input+used.Output,
		"input_tokens_details", value.NewObject("cached_tokens", used.Cached, "cache_write_tokens", used.CacheWrite),
		"output_tokens_details", value.NewObject("reasoning_tokens", 0))
	response := w.response.With("status", "completed", "output", wire.List(items), "usage", usage)
	if reply.Stop == wire.Length {
		response = response.With("status", "incomplete", "incomplete_details", value.NewObject("reason", "max_output_tokens"))
	}
	w.event(response.Text("status"), value.Object{}, "response", response)
	w.out.Body(response)
	return items
}
