// Package responses speaks OpenAI's Responses protocol, without stored state:
// every request carries the whole history.
package responses

import (
	"strings"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// Protocol implements [wire.Protocol].
type Protocol struct{}

func (Protocol) Layout() wire.Layout {
	return wire.Layout{
		History:   "input",
		Reserved:  []string{"instructions", "tools", "tool_choice", "stream"},
		KeyHeader: "Authorization",
		UniqueIDs: true,
	}
}

func (Protocol) Path(base, _ string) string {
	return strings.TrimSuffix(base, "/responses") + "/responses"
}

func (Protocol) Fields(o wire.Options) (value.Object, error) {
	fields := value.NewObject("model", o.Model, "stream", true, "store", false, "include", []string{"reasoning.encrypted_content"})
	fields = wire.With(fields, "max_output_tokens", o.MaxTokens)
	fields = wire.With(fields, "reasoning", wire.With(value.Object{}, "effort", o.Effort))
	return wire.With(fields, "temperature", o.Temperature), nil
}

func (Protocol) Tools(tools []wire.Tool) value.Object {
	list := make([]any, len(tools))
	for i, tool := range tools {
		// Left unsaid, strict is on, and makes every optional argument required.
		list[i] = value.NewObject("type", "function", "name", tool.Name, "description", tool.Description, "parameters", tool.Schema, "strict", false)
	}
	return value.NewObject("tools", list)
}

func (Protocol) Force(tool string) value.Object {
	if tool == "" {
		return value.NewObject("tool_choice", "required")
	}
	return value.NewObject("tool_choice", value.NewObject("type", "function", "name", tool))
}

func (Protocol) System(prompt string) (value.Object, []value.Object) {
	return value.NewObject("instructions", prompt), nil
}

func (Protocol) User(text string) value.Object {
	return value.NewObject("role", "user", "content", text)
}

// Results sets no error flag, since the protocol has none; the text shows a failure.
func (Protocol) Results(calls []wire.Call, results []record.Result) []value.Object {
	items := make([]value.Object, len(calls))
	for i, call := range calls {
		kind := functionCall
		if call.Custom {
			kind = customCall
		}
		items[i] = value.NewObject("type", kind+"_output", "call_id", call.ID, "output", results[i].Text())
		if len(results[i].Images) > 0 {
			output := []any{value.NewObject("type", "input_text", "text", results[i].Text())}
			for _, image := range results[i].Images {
				output = append(output, value.NewObject("type", "input_image", "image_url", image.URL()))
			}
			items[i] = items[i].With("output", output)
		}
	}
	return items
}
