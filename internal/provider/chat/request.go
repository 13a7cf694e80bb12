// Package chat speaks OpenAI's Chat Completions protocol, as the many servers
// that imitate it do.
package chat

import (
	"regexp"
	"strings"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// Protocol implements [wire.Protocol].
type Protocol struct{}

func (Protocol) Layout() wire.Layout {
	return wire.Layout{History: "messages", Reserved: []string{"tools", "tool_choice", "stream", "n"}, KeyHeader: "Authorization"}
}

func (Protocol) Path(base, _ string) string {
	return strings.TrimSuffix(base, "/chat/completions") + "/chat/completions"
}

// openAIReasoning matches the models that refuse max_tokens. Many other servers
// know no other name for the limit.
var openAIReasoning = regexp.MustCompile(`^(o\d|gpt-[5-9])`)

func (Protocol) Fields(o wire.Options) (value.Object, error) {
	fields := value.NewObject("model", o.Model, "stream", true, "stream_options", value.NewObject("include_usage", true))
	limit := "max_tokens"
	if openAIReasoning.MatchString(o.Model) {
		limit = "max_completion_tokens"
	}
	fields = wire.With(fields, limit, o.MaxTokens)
	fields = wire.With(fields, "reasoning_effort", o.Effort)
	return wire.With(fields, "temperature", o.Temperature), nil
}

func (Protocol) Tools(tools []wire.Tool) value.Object {
	list := make([]any, len(tools))
	for i, tool := range tools {
		function := value.NewObject("name", tool.Name, "description", tool.Description, "parameters", tool.Schema)
		list[i] = value.NewObject("type", "function", "function", function)
	}
	return value.NewObject("tools", list)
}

func (Protocol) Force(tool string) value.Object {
	if tool == "" {
		return value.NewObject("tool_choice", "required")
	}
	return value.NewObject("tool_choice", value.NewObject("type", "function", "function", value.NewObject("name", tool)))
}

func (Protocol) System(prompt string) (value.Object, []value.Object) {
	return value.Object{}, []value.Object{value.NewObject("role", "system", "content", prompt)}
}

func (Protocol) User(text string) value.Object {
	return value.NewObject("role", "user", "content", text)
}

// Results sets no error flag, since the protocol has none; the text shows a failure. A tool's message can hold only
// text, so the images follow in a message from the user.
func (Protocol) Results(calls []wire.Call, results []record.Result) []value.Object {
	items := make([]value.Object, len(calls))
	var attached []any
	for i, call := range calls {
		items[i] = value.NewObject("role", "tool", "tool_call_id", call.ID, "content", results[i].Text())
		for _, image := range results[i].Images {
			attached = append(attached, value.NewObject("type", "text", "text", wire.Caption(call)),
				value.NewObject("type", "image_url", "image_url", value.NewObject("url", image.URL())))
		}
	}
	if attached != nil {
		items = append(items, value.NewObject("role", "user", "content", attached))
	}
	return items
}
