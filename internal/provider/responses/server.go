package responses

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

func (Protocol) Name() string { return "Responses" }

func (Protocol) Asks(path string) bool { return strings.HasSuffix(wire.Endpoint(path), "/responses") }

// customSchema describes a custom tool, which takes free text, as if it were a function.
var customSchema = value.NewObject("type", "object", "properties", value.NewObject("input", value.NewObject("type", "string")), "required", []any{"input"})

func (p Protocol) Request(path string, body value.Object) wire.Request {
	r := wire.Request{
		Model: body.Text("model"), Stream: body.Bool("stream"), System: wire.TextOf(body.Get("instructions")),
		History: wire.Objects(body.Get("input")), Previous: body.Text("previous_response_id"), Path: path, Body: body,
	}
	if text, ok := body.Get("input").(string); ok {
		r.History = []value.Object{p.User(text)}
	}
	for _, tool := range clientTools(body) {
		schema := tool.Object("parameters")
		if tool.Text("type") == "custom" {
			schema = customSchema
		}
		r.Tools = append(r.Tools, wire.Tool{Name: tool.Text("name"), Description: tool.Text("description"), Schema: schema})
	}
	r.TextOnly = body.Text("tool_choice") == "none"
	if choice := body.Object("tool_choice"); isClientTool(choice) {
		r.Forced = choice.Text("name")
	} else if cmp.Or(body.Text("tool_choice"), choice.Text("mode")) == "required" {
		r.Forced = "required"
	}
	return r
}

func isClientTool(tool value.Object) bool {
	return tool.Text("type") == "function" || tool.Text("type") == "custom"
}

// clientTools returns the tools that the program runs. A tool in a namespace gets a field with that namespace's name.
func clientTools(body value.Object) (tools []value.Object) {
	for _, tool := range wire.Objects(body.Get("tools")) {
		if isClientTool(tool) {
			tools = append(tools, tool)
		} else if tool.Text("type") == "namespace" {
			for _, inner := range clientTools(tool) {
				tools = append(tools, inner.With("namespace", tool.Text("name")))
			}
		}
	}
	return tools
}

func (Protocol) Continue(body value.Object, response string) value.Object {
	return body.With("previous_response_id", response)
}

func (Protocol) Withhold(body value.Object, tools []string) value.Object {
	named := func(tool value.Object) bool {
		return isClientTool(tool) && slices.Contains(tools, tool.Text("name")) || tool.Text("type") == "namespace" && !tool.Has("tools")
	}
	offered := wire.Objects(body.Get("tools"))
	for i, tool := range offered {
		if tool.Text("type") == "namespace" {
			offered[i] = wire.Drop(tool, "tools", named)
		}
	}
	body = wire.DropTools(body.With("tools", wire.List(offered)), named)
	if choice := body.Object("tool_choice"); choice.Has("tools") {
		choice = wire.Drop(choice, "tools", func(tool value.Object) bool { return isClientTool(tool) && named(tool) })
		if !choice.Has("tools") {
			return body.With("tool_choice", "none")
		}
		return body.With("tool_choice", choice)
	}
	return body
}

// Parts returns one part, since the protocol gives each call and each result an item of its own.
func (Protocol) Parts(item value.Object) []wire.Part {
	part := wire.Part{Role: wire.FromModel, Item: item}
	switch kind := item.Text("type"); {
	case isCall(kind):
		part.Call = new(callOf(item, new(wire.Reply)))
	case kind == "function_call_output", kind == "custom_tool_call_output":
		part.Role, part.Text = wire.FromUser, wire.TextOf(item.Get("output"))
		part.Answers = &wire.Call{ID: item.Text("call_id"), Custom: kind == "custom_tool_call_output"}
	case item.Has("role"):
		part.Role, part.Text = wire.RoleOf(item), wire.TextOf(item.Get("content"))
	case strings.HasSuffix(kind, "_call_output"), kind == "mcp_approval_response":
		part.Role = wire.FromUser
	}
	return []wire.Part{part}
}

func (Protocol) Join(parts []wire.Part) []value.Object {
	items := make([]value.Object, len(parts))
	for i, part := range parts {
		items[i] = part.Item
	}
	return items
}

func (Protocol) Calling(event string, data value.Object) bool {
	kind := cmp.Or(data.Text("type"), event)
	return strings.HasPrefix(kind, "response.function_call_arguments.") || strings.HasPrefix(kind, "response.custom_tool_call_input.") ||
		unreadable(data) != nil || slices.ContainsFunc(itemsIn(data), func(item value.Object) bool { return isCall(item.Text("type")) })
}

// itemsIn returns the items of output that an event or a whole response holds.
func itemsIn(data value.Object) []value.Object {
	return slices.Concat(wire.Objects(data.Get("item")), wire.Objects(data.Get("output")), wire.Objects(data.Object("response").Get("output")))
}

// unreadable returns an error for an event with a call that the program would run but that Proctor does not parse. Even
// a new kind of call is recognised by its call_id.
func unreadable(data value.Object) error {
	for _, item := range itemsIn(data) {
		kind := item.Text("type")
		known := slices.Contains([]string{"computer_call", "local_shell_call", "shell_call", "apply_patch_call"}, kind)
		hosted := item.Text("execution") == "server" || strings.HasPrefix(item.Object("environment").Text("type"), "container")
		if !isCall(kind) && !hosted && (known || strings.HasSuffix(kind, "_call") && item.Text("call_id") != "") {
			return wire.Unsupported("a "+kind, "offer that tool as a function or a custom tool")
		}
	}
	return nil
}

func (Protocol) Refusal(status int, message string) value.Object {
	return wire.OpenAIRefusal(status, message)
}
