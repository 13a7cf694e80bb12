package responses

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

func (Protocol) Assemble(reply *wire.Reply) wire.Assembler {
	return &assembler{reply: reply}
}

type assembler struct {
	reply *wire.Reply
	items []*item
	// status is set by the final event.
	status string
}

// An item is one piece of output. Its closing event has the whole of it; the
// deltas matter only where that is missing.
type item struct {
	index     any
	fields    value.Object
	done      bool
	text      strings.Builder
	arguments wire.Arguments
}

func (it *item) kind() string { return it.fields.Text("type") }

func (a *assembler) Event(name string, data value.Object) (bool, error) {
	if err := unreadable(data); err != nil {
		return false, err
	}
	a.reply.ID = cmp.Or(data.Object("response").Text("id"), a.reply.ID)
	index := data.Get("output_index")
	switch kind := cmp.Or(data.Text("type"), name); kind {
	case "response.output_item.added":
		a.items = append(a.items, &item{index: index, fields: data.Object("item")})
		a.reply.Produced++
	case "response.output_item.done":
		a.close(index, data.Object("item"))
	case "response.output_text.delta", "response.refusal.delta":
		it := a.find("message", data.Text("item_id"), index)
		if it == nil {
			it = &item{index: index, fields: wire.With(value.NewObject("type", "message", "role", "assistant"), "id", data.Text("item_id"))}
			a.items = append(a.items, it)
		}
		it.text.WriteString(data.Text("delta"))
		a.reply.Stream(data.Text("delta"))
	case "response.reasoning_text.delta", "response.reasoning_summary_text.delta":
		if it := a.find("reasoning", data.Text("item_id"), index); it != nil {
			it.text.WriteString(data.Text("delta"))
		}
		a.reply.Produced += len(data.Text("delta"))
	case "response.function_call_arguments.delta":
		if it := a.find(functionCall, data.Text("item_id"), index); it != nil {
			it.arguments.Add(data.Text("delta"))
		}
		a.reply.Produced += len(data.Text("delta"))
	case "response.function_call_arguments.done":
		if it := a.find(functionCall, data.Text("item_id"), index); it != nil && data.Has("arguments") {
			it.fields = it.fields.With("arguments", data.Get("arguments"))
		}
	case "response.custom_tool_call_input.delta":
		if it := a.find(customCall, data.Text("item_id"), index); it != nil {
			it.text.WriteString(data.Text("delta"))
		}
		a.reply.Produced += len(data.Text("delta"))
	case "response.completed", "response.incomplete", "response.failed":
		return true, a.end(strings.TrimPrefix(kind, "response."), data.Object("response"))
	default:
		if data.Text("object") == "response" && data.Has("output") {
			return true, a.end("completed", data)
		}
		a.reply.Produced += len(data.Text("delta"))
	}
	return false, nil
}

// find returns the unfinished item of a kind that an event is about: by id, else
// by index, since some gateways change ids from event to event, else the latest.
func (a *assembler) find(kind, id string, index any) *item {
	var placed *item
	for _, it := range slices.Backward(a.items) {
		switch {
		case it.done || it.kind() != kind:
		case id != "" && it.fields.Text("id") == id:
			return it
		case placed == nil && (index == nil || it.index == nil || value.Equal(index, it.index)):
			placed = it
		}
	}
	return placed
}

func (a *assembler) close(index any, fields value.Object) {
	a.reply.Produced++
	it := a.find(fields.Text("type"), fields.Text("id"), index)
	if it == nil {
		it = &item{index: index}
		a.items = append(a.items, it)
	}
	a.complete(it, fields)
}

func (a *assembler) complete(it *item, fields value.Object) {
	for _, key := range []string{"call_id", "name", "namespace", "arguments"} {
		if v := fields.Get(key); (v == nil || v == "") && it.fields.Has(key) {
			fields = fields.With(key, it.fields.Get(key))
		}
	}
	it.fields, it.done = fields, true
	if it.kind() == "message" && it.text.Len() == 0 {
		a.reply.Stream(textOf(fields))
	}
}

func (a *assembler) end(status string, response value.Object) error {
	a.reply.ID = cmp.Or(response.Text("id"), a.reply.ID)
	usage, total := response.Object("usage"), &a.reply.Usage
	wire.Count(&total.Input, usage, "input_tokens")
	wire.Count(&total.Cached, usage.Object("input_tokens_details"), "cached_tokens")
	wire.Count(&total.CacheWrite, usage.Object("input_tokens_details"), "cache_write_tokens")
	wire.Count(&total.Output, usage, "output_tokens")
	if status == "completed" {
		status = cmp.Or(response.Text("status"), status)
	}
	a.fill(response.List("output"))
	if status != "completed" && status != "incomplete" {
		if response.Object("error").Len() == 0 {
			return wire.Unexplained(status)
		}
		return wire.Classify(0, nil, value.AppendJSON(nil, response))
	}
	a.status = status
	a.reply.Reason = cmp.Or(response.Object("incomplete_details").Text("reason"), status)
	return nil
}

// fill uses the final snapshot only for what the stream left out: some servers
// send it empty, and some with other ids.
func (a *assembler) fill(snapshot []any) {
	left := slices.Clone(a.items)
	matches := make([]*item, len(snapshot))
	for _, same := range []func(it *item, fields value.Object) bool{sameID, sameKind} {
		for i, v := range snapshot {
			fields, _ := v.(value.Object)
			if at := slices.IndexFunc(left, func(it *item) bool { return same(it, fields) }); matches[i] == nil && at >= 0 {
				matches[i] = left[at]
				left = slices.Delete(left, at, at+1)
			}
		}
	}
	if len(left) > 0 {
		a.reply.Tolerate(wire.ShortSnapshot)
	}
	next := 0
	for i, it := range matches {
		if it == nil {
			it = &item{}
			a.items = slices.Insert(a.items, next, it)
		}
		if fields, _ := snapshot[i].(value.Object); !it.done {
			a.reply.Tolerate(wire.UnfinishedItem)
			a.complete(it, fields)
		}
		next = slices.Index(a.items, it) + 1
	}
}

func sameID(it *item, fields value.Object) bool {
	return sameKind(it, fields) && slices.ContainsFunc([]string{"id", "call_id"}, func(key string) bool {
		return fields.Text(key) != "" && fields.Text(key) == it.fields.Text(key)
	})
}

func sameKind(it *item, fields value.Object) bool {
	name := it.fields.Text("name")
	return it.kind() == fields.Text("type") && (name == "" || name == fields.Text("name"))
}

func textOf(message value.Object) string {
	var text strings.Builder
	for _, v := range message.List("content") {
		part, _ := v.(value.Object)
		text.WriteString(cmp.Or(part.Text("text"), part.Text("refusal")))
	}
	return text.String()
}

func (a *assembler) Finish(bool) error {
	switch a.status {
	case "":
		return wire.Truncated()
	case "incomplete":
		if err := a.reply.Conclude(); err != nil || a.reply.Stop == wire.Length {
			return err
		}
		return wire.Unexplained("incomplete: " + a.reply.Reason)
	}
	return nil
}

func (a *assembler) Gather() {
	var texts, thoughts []string
	seen := map[wire.Call]bool{}
	a.items = slices.DeleteFunc(a.items, func(it *item) bool {
		switch it.kind() {
		case "message":
			if textOf(it.fields) == "" {
				if it.text.Len() == 0 {
					return true
				}
				it.fields = it.fields.With("content", []any{value.NewObject("type", "output_text", "text", it.text.String(), "annotations", []any{})})
			}
			texts = append(texts, textOf(it.fields))
		case functionCall, customCall:
			call := a.call(it)
			if call.ID != "" && seen[call] {
				a.reply.Tolerate(wire.SplitCall)
				return true
			}
			seen[call], a.reply.Calls = true, append(a.reply.Calls, call)
		case "reasoning":
			thoughts = append(thoughts, it.thoughts()...)
			return !it.done
		default:
			return !it.done
		}
		return false
	})
	a.reply.Text, a.reply.Reasoning = strings.Join(texts, "\n\n"), strings.Join(thoughts, "\n\n")
}

// thoughts returns the texts of a reasoning item, or else what was streamed of them.
func (it *item) thoughts() (texts []string) {
	for _, v := range slices.Concat(it.fields.List("summary"), it.fields.List("content")) {
		if part, _ := v.(value.Object); part.Text("text") != "" {
			texts = append(texts, part.Text("text"))
		}
	}
	if texts == nil && it.text.Len() > 0 {
		return []string{it.text.String()}
	}
	return texts
}

func (a *assembler) call(it *item) wire.Call {
	if it.kind() == customCall && it.fields.Text("input") == "" {
		it.fields = it.fields.With("input", it.text.String())
	}
	call := callOf(it.fields, a.reply)
	if call.Arguments == "" || call.Arguments == "{}" && !it.arguments.Blank() {
		call.Arguments = it.arguments.Text(a.reply)
	}
	if !it.done && a.status == "completed" {
		// The call had no closing event, so it is trusted only if its arguments are complete.
		a.reply.Tolerate(wire.UnfinishedItem)
		if !call.Whole() {
			a.reply.Stop = wire.Unstated
		}
	}
	return call
}

func (a *assembler) Echo(calls []wire.Call) []value.Object {
	var items []value.Object
	for _, it := range a.items {
		switch {
		case !isCall(it.kind()):
			items = append(items, it.fields)
		case len(calls) > 0:
			fields := it.fields.With("call_id", calls[0].ID, "name", calls[0].Name)
			if it.kind() == functionCall {
				fields = fields.With("arguments", calls[0].InputText())
			}
			items, calls = append(items, fields), calls[1:]
		}
	}
	// Reasoning is refused without the item that it led to.
	for len(items) > 0 && items[len(items)-1].Text("type") == "reasoning" {
		items = items[:len(items)-1]
	}
	return items
}
