package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

func (Protocol) Assemble(reply *wire.Reply) wire.Assembler {
	return &assembler{reply: reply, calls: drafts{reply: reply}, legacy: drafts{reply: reply}}
}

// reasoningFields are the names under which servers stream reasoning. Some refuse
// a history that does not bring it back under the same name.
var reasoningFields = [...]string{"reasoning_content", "reasoning"}

type assembler struct {
	reply *wire.Reply
	text  strings.Builder
	calls drafts
	// legacy holds what came in function_call, the field that tool_calls replaced.
	legacy    drafts
	reasoning [len(reasoningFields)]*strings.Builder
	details   []*detail
	extra     value.Object
	// whole says that the reply came as one message, not as deltas.
	whole bool
	// finishedAt is how much had been produced when the finish reason came. More
	// may follow, and then that reason does not show that the stream is complete.
	finishedAt int
}

// A detail is one of OpenRouter's reasoning_details, whose prose comes in pieces.
type detail struct {
	fields value.Object
	prose  strings.Builder
}

func (a *assembler) Event(_ string, data value.Object) (bool, error) {
	a.reply.ID = cmp.Or(a.reply.ID, data.Text("id"))
	if a.reply.Relayed {
		if err := unreadable(data); err != nil {
			return false, err
		}
	}
	if usage := data.Object("usage"); usage.Len() > 0 {
		total := &a.reply.Usage
		wire.Count(&total.Input, usage, "prompt_tokens")
		wire.Count(&total.Cached, usage.Object("prompt_tokens_details"), "cached_tokens")
		wire.Count(&total.CacheWrite, usage.Object("prompt_tokens_details"), "cache_write_tokens")
		wire.Count(&total.Output, usage, "completion_tokens")
	}
	for _, item := range data.List("choices") {
		choice, _ := item.(value.Object)
		delta := choice.Object("delta")
		// Some servers repeat in a last `message` all that they have streamed.
		if delta.Len() == 0 && a.reply.Produced == 0 && choice.Has("message") {
			delta, a.whole = choice.Object("message"), true
		}
		a.take(delta)
		if reason := choice.Text("finish_reason"); reason != "" && !wire.IsBlockedOrMalformed(a.reply.Reason) {
			a.reply.Reason, a.finishedAt = reason, a.reply.Produced
		}
		// OpenRouter may turn a block or a malformed call into "stop" or "error".
		if native := choice.Text("native_finish_reason"); wire.IsBlockedOrMalformed(native) {
			a.reply.Reason = native
		}
		if choice.Object("error").Len() > 0 {
			return false, wire.Classify(0, nil, value.AppendJSON(nil, choice))
		}
	}
	return false, nil
}

func (a *assembler) take(delta value.Object) {
	a.say(delta.Text("content"))
	a.say(delta.Text("refusal"))
	for _, item := range delta.List("content") {
		if part, _ := item.(value.Object); part.Text("type") == "text" {
			a.say(part.Text("text"))
		}
		a.reply.Produced++
	}
	for i, field := range reasoningFields {
		if text, ok := delta.Get(field).(string); ok {
			a.think(i, text)
		}
	}
	for _, item := range delta.List("reasoning_details") {
		piece, _ := item.(value.Object)
		a.addDetail(piece)
	}
	a.extra = value.Merge(a.extra, delta.Object("extra_content"))
	for i, item := range delta.List("tool_calls") {
		entry, _ := item.(value.Object)
		if a.whole {
			entry = entry.With("index", i)
		}
		a.calls.add(readFragment(entry, a.reply))
	}
	if function := delta.Object("function_call"); function.Text("name") != "" || function.Text("arguments") != "" {
		a.legacy.add(readFragment(value.NewObject("index", 0, "function", function), a.reply))
	}
}

func (a *assembler) say(text string) {
	a.text.WriteString(text)
	a.reply.Stream(text)
}

func (a *assembler) think(field int, text string) {
	if a.reasoning[field] == nil {
		a.reasoning[field] = new(strings.Builder)
	}
	a.reasoning[field].WriteString(text)
	a.reply.Produced += len(text)
}

// Piece implements [wire.PieceTaker], for a chunk with one choice whose delta holds one thing beside its role.
func (a *assembler) Piece(data value.Object) (string, func(string)) {
	choice := onlyItem(data.List("choices"))
	if a.whole || a.reply.Relayed || choice.Get("finish_reason") != nil || choice.Get("native_finish_reason") != nil {
		return "", nil
	}
	var key string
	delta, members := choice.Object("delta"), 0
	for name, v := range delta.All() {
		if v != nil && v != "" && name != "role" {
			key, members = name, members+1
		}
	}
	_, isText := delta.Get(key).(string)
	entry := onlyItem(delta.List("tool_calls"))
	_, hasArguments := entry.At("function", "arguments").(string)
	switch field := slices.Index(reasoningFields[:], key); {
	case members != 1:
	case isText && key == "content":
		return key, a.say
	case isText && field >= 0:
		return key, func(piece string) { a.think(field, piece) }
	case hasArguments:
		f := readFragment(entry, a.reply)
		return "arguments", func(piece string) {
			f.arguments = piece
			a.calls.add(f)
		}
	}
	return "", nil
}

func onlyItem(list []any) (item value.Object) {
	if len(list) == 1 {
		item, _ = list[0].(value.Object)
	}
	return item
}

func proseField(detail value.Object) string {
	switch detail.Text("type") {
	case "reasoning.text":
		return "text"
	case "reasoning.summary":
		return "summary"
	}
	return ""
}

// addDetail joins the pieces of one detail, since its signature covers the whole.
func (a *assembler) addDetail(piece value.Object) {
	a.reply.Produced++
	field := proseField(piece)
	var last *detail
	if len(a.details) > 0 {
		last = a.details[len(a.details)-1]
	}
	if last == nil || field == "" || field != proseField(last.fields) || last.fields.Int("index") != piece.Int("index") || last.fields.Text("signature") != "" {
		last = &detail{fields: piece}
		a.details = append(a.details, last)
	}
	last.prose.WriteString(piece.Text(field))
	for key, v := range piece.All() {
		if text, _ := v.(string); text != "" && key != field {
			last.fields = last.fields.With(key, text)
		}
	}
}

func (a *assembler) Gather() {
	reply := a.reply
	reply.Text, reply.Reasoning, reply.Calls = a.text.String(), a.shownReasoning(), a.calls.finishWith(&a.legacy)
	if thought, ok := strings.CutPrefix(strings.TrimSpace(reply.Text), "<think>"); ok {
		thought, said, _ := strings.Cut(thought, "</think>")
		reply.Text, reply.Reasoning = strings.TrimSpace(said), cmp.Or(reply.Reasoning, strings.TrimSpace(thought))
		reply.Tolerate(wire.InlineThinking)
	}
}

// shownReasoning returns the first form of reasoning that is not empty, since servers send the same text in several fields.
func (a *assembler) shownReasoning() string {
	for _, text := range a.reasoning {
		if text != nil && text.Len() > 0 {
			return text.String()
		}
	}
	var prose []string
	for _, d := range a.details {
		if d.prose.Len() > 0 {
			prose = append(prose, d.prose.String())
		}
	}
	return strings.Join(prose, "\n\n")
}

func (a *assembler) Finish(done bool) error {
	reply := a.reply
	if err := reply.Conclude(); err != nil || done || a.whole {
		return err
	}
	// Some servers put a word such as "null" in every chunk, where it marks no end.
	if reply.Stop == wire.Unstated || reply.Produced > a.finishedAt {
		return wire.Truncated()
	}
	reply.Tolerate(wire.NoDone)
	return nil
}

// emptyReplyText stands in the history for a reply with no text and no calls. Mistral
// refuses an empty message, and also a user's message straight after a result.
const emptyReplyText = "(no reply)"

func (a *assembler) Echo(calls []wire.Call) []value.Object {
	message := value.NewObject("role", "assistant", "content", a.text.String())
	if len(calls) == 0 && strings.TrimSpace(a.text.String()) == "" {
		message = message.With("content", emptyReplyText)
	}
	for i, text := range a.reasoning {
		if text != nil {
			message = message.With(reasoningFields[i], text.String())
		}
	}
	if len(a.details) > 0 {
		details := make([]any, len(a.details))
		for i, d := range a.details {
			details[i] = wire.With(d.fields, proseField(d.fields), d.prose.String())
		}
		message = message.With("reasoning_details", details)
	}
	message = wire.With(message, "extra_content", a.extra)
	if len(calls) > 0 {
		list := make([]any, len(calls))
		for i, call := range calls {
			function := value.NewObject("name", call.Name, "arguments", call.InputText())
			list[i] = value.Merge(value.NewObject("id", call.ID, "type", "function", "function", function), a.calls.list[i].extra)
		}
		message = message.With("tool_calls", list)
		if a.text.Len() == 0 {
			message = message.With("content", nil)
		}
	}
	return []value.Object{message}
}
