package messages

import (
	"cmp"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

func (Protocol) Name() string { return "Messages" }

// Asks does not demand /v1, which some SDKs expect in the base URL. Paths with /threads/ are OpenAI's.
func (Protocol) Asks(path string) bool {
	path = wire.Endpoint(path)
	return strings.HasSuffix(path, "/messages") && !strings.Contains(path, "/threads/")
}

// clientTool matches the types of the tools that the program runs. Anthropic's own have no schema.
var clientTool = regexp.MustCompile(`^(custom|(bash|text_editor|computer|memory)_\d+)?$`)

func (Protocol) Request(path string, body value.Object) wire.Request {
	r := wire.Request{
		Model: body.Text("model"), Stream: body.Bool("stream"), System: wire.TextOf(body.Get("system")),
		History: wire.Objects(body.Get("messages")), Forced: body.Object("tool_choice").Text("name"), Path: path, Body: body,
	}
	r.Previous = body.Object("thread").Text("previous_message_id")
	r.Thread = r.Previous != ""
	for _, tool := range slices.Concat(wire.Objects(body.Get("tools")), addedTools(r.History)) {
		if tool.Has("input_schema") || clientTool.MatchString(tool.Text("type")) {
			r.Tools = append(r.Tools, wire.Tool{Name: tool.Text("name"), Description: tool.Text("description"), Schema: tool.Object("input_schema")})
		}
	}
	r.TextOnly = body.Object("tool_choice").Text("type") == "none"
	if body.Object("tool_choice").Text("type") == "any" {
		r.Forced = "required"
	}
	return r
}

// addedTools returns the tools that system messages define in the middle of a conversation.
func addedTools(history []value.Object) (tools []value.Object) {
	for _, message := range history {
		for _, block := range message.List("content") {
			if block, _ := block.(value.Object); block.Text("type") == "tool_addition" && block.Object("tool").Has("definition") {
				tools = append(tools, block.Object("tool").Object("definition"))
			}
		}
	}
	return tools
}

func (Protocol) Continue(body value.Object, response string) value.Object {
	return body.With("thread", body.Object("thread").With("previous_message_id", response))
}

func (Protocol) Withhold(body value.Object, tools []string) value.Object {
	return wire.DropTools(body, func(tool value.Object) bool { return slices.Contains(tools, tool.Text("name")) })
}

func blocksOf(message value.Object) []value.Object {
	if text := message.Text("content"); text != "" {
		return []value.Object{value.NewObject("type", "text", "text", text)}
	}
	return wire.Objects(message.Get("content"))
}

func (Protocol) Parts(item value.Object) []wire.Part {
	return wire.Split(item, "content", blocksOf(item), func(block value.Object, part *wire.Part) {
		switch block.Text("type") {
		case "text":
			part.Text = block.Text("text")
		case "tool_use":
			part.Call = &wire.Call{ID: block.Text("id"), Name: block.Text("name"), Arguments: block.Object("input").String()}
		case "tool_result":
			part.Answers = &wire.Call{ID: block.Text("tool_use_id")}
			part.Text, part.Failed = wire.TextOf(block.Get("content")), block.Bool("is_error")
		}
	})
}

func (Protocol) Join(parts []wire.Part) []value.Object {
	return wire.Unsplit(parts, "content", blocksOf)
}

// Calling also looks at the start of the message, which holds the call if the server's code execution made it.
func (Protocol) Calling(_ string, data value.Object) bool {
	blocks := slices.Concat(wire.Objects(data.Get("content_block")), blocksOf(data), blocksOf(data.Object("message")))
	return slices.ContainsFunc(blocks, func(block value.Object) bool { return block.Text("type") == "tool_use" })
}

func (Protocol) Refusal(status int, message string) value.Object {
	return value.NewObject("type", "error", "error", value.NewObject("type", wire.ErrorType(status), "message", message))
}

func (p Protocol) Answer(w io.Writer, to wire.Request, id string) wire.Writer {
	message := value.NewObject("id", "msg_"+id, "type", "message", "role", "assistant", "model", to.Model,
		"content", []any{}, "stop_reason", nil, "stop_sequence", nil, "usage", usageOf(record.Usage{}))
	return &writer{out: wire.Output{To: w, Stream: to.Stream}, id: id, message: message, sent: p.Assemble(new(wire.Reply)), open: map[int64]bool{}}
}

type writer struct {
	out     wire.Output
	id      string
	message value.Object
	// sent assembles everything that the program has received, whether passed on from the server or written here.
	sent wire.Assembler
	// open holds the indexes of the blocks that have not been stopped, and next is that of the next block.
	open map[int64]bool
	next int64
	// textOpen says that the latest block is text that was written here.
	begun, textOpen bool
}

func (w *writer) ID() string { return w.message.Text("id") }

func (w *writer) Passed(event string, data value.Object) {
	_, _ = w.sent.Event(event, data) // The assembler that read the server's reply reports any fault in it.
	switch index := data.Int("index"); cmp.Or(data.Text("type"), event) {
	case "message_start":
		w.message, w.begun = data.Object("message"), true
		w.next = int64(len(w.message.List("content")))
	case "content_block_start":
		w.open[index], w.next = true, max(w.next, index+1)
	case "content_block_stop":
		delete(w.open, index)
	}
}

func (w *writer) event(name string, pairs ...any) {
	data := value.NewObject("type", name).With(pairs...)
	w.Passed(name, data)
	w.out.Event(name, data)
}

// closeBlocks starts the message if necessary, and closes all open blocks.
func (w *writer) closeBlocks() {
	if !w.begun {
		w.event("message_start", "message", w.message)
	}
	for _, index := range slices.Sorted(maps.Keys(w.open)) {
		w.event("content_block_stop", "index", index)
	}
}

func (w *writer) start(block ...any) {
	w.closeBlocks()
	w.event("content_block_start", "index", w.next, "content_block", value.NewObject(block...))
}

func (w *writer) extend(delta ...any) {
	w.event("content_block_delta", "index", w.next-1, "delta", value.NewObject(delta...))
}

func (w *writer) Text(delta string) {
	if delta == "" {
		return
	}
	if !w.textOpen {
		w.start("type", "text", "text", "")
		w.textOpen = true
	}
	w.extend("type", "text_delta", "text", delta)
}

func (w *writer) End(reply *wire.Reply) []value.Object {
	calls, reason := wire.Identified(reply.Calls, "toolu_"+w.id), "end_turn"
	for _, call := range calls {
		w.start("type", "tool_use", "id", call.ID, "name", call.Name, "input", value.Object{})
		w.extend("type", "input_json_delta", "partial_json", call.InputText())
		reason = "tool_use"
	}
	w.closeBlocks()
	reason = cmp.Or(map[wire.Stop]string{wire.Length: "max_tokens", wire.Paused: "pause_turn"}[reply.Stop], reason)
	w.event("message_delta", "delta", value.NewObject("stop_reason", reason, "stop_sequence", nil), "usage", usageOf(reply.Usage))
	w.event("message_stop")
	items, message := w.sent.Echo(calls), w.message.With("stop_reason", reason, "usage", usageOf(reply.Usage))
	if len(items) > 0 {
		message = message.With("content", items[0].Get("content"))
	}
	w.out.Body(message)
	return items
}

func usageOf(used record.Usage) value.Object {
	return value.NewObject("input_tokens", used.Input-used.Cached-used.CacheWrite, "output_tokens", used.Output,
		"cache_creation_input_tokens", used.CacheWrite, "cache_read_input_tokens", used.Cached)
}
