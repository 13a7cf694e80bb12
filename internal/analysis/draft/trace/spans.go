package trace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

var errNoContent = errors.New("its spans do not hold the messages and the calls' arguments; have the instrumentation record them, " +
	"as with OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only and OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental")

// An execution is the span of a tool.
type execution struct {
	call   wire.Call
	result *wire.Part
	start  int64
}

// fromSpans reads each trace by itself, so that no conversation has parts of two.
func fromSpans(spans []span, id string) (found []*Conversation, err error) {
	var order []string
	traces := map[string][]span{}
	for _, s := range spans {
		if traces[s.trace] == nil {
			order = append(order, s.trace)
		}
		traces[s.trace] = append(traces[s.trace], s)
	}
	for _, trace := range order {
		bySpan := id != "" && id != trace
		if bySpan && !slices.ContainsFunc(traces[trace], func(s span) bool { return s.id == id }) {
			continue
		}
		own, err := fromTrace(traces[trace], !bySpan)
		if err != nil {
			return nil, fmt.Errorf("trace %s: %w", trace, err)
		}
		for _, c := range own {
			if c.ID = trace; len(own) > 1 {
				c.ID = c.span
			}
			if !bySpan || c.span == id {
				found = append(found, c)
			}
		}
	}
	if found == nil && (id == "" || traces[id] != nil) {
		return nil, errNoContent
	}
	return found, nil
}

// fromTrace returns the conversations of one trace. If mainOnly is set and some conversation has a
// tool call, it drops those that have none, which are the side requests of guards and routers.
func fromTrace(spans []span, mainOnly bool) (all []*Conversation, err error) {
	var tools []execution
	for _, s := range spans {
		if tool, ok := s.execution(); ok {
			tools = append(tools, tool)
			continue
		}
		c, err := s.conversation()
		if err != nil {
			return nil, fmt.Errorf("span %s: %w", s.id, err)
		}
		if len(c.parts) == 0 {
			continue
		}
		// Where the provider keeps the history, a request has only what is new.
		if len(all) > 0 && !slices.ContainsFunc(c.parts, isUser) {
			last := all[len(all)-1]
			c.system, c.parts = cmp.Or(c.system, last.system), slices.Concat(last.parts, c.parts)
		}
		all = append(all, c)
	}
	if all == nil && tools != nil {
		all = []*Conversation{{}}
	} else {
		all = longest(all)
	}
	count := len(all)
	hasCall := func(c *Conversation) bool { return slices.ContainsFunc(c.parts, isCall) }
	if mainOnly && slices.ContainsFunc(all, hasCall) {
		all = slices.DeleteFunc(all, func(c *Conversation) bool { return !hasCall(c) })
	}
	for _, c := range all {
		c.tools, c.Aside = tools, count-len(all)
	}
	if len(all) == 1 {
		err = all[0].addUnseenCalls()
	}
	return all, err
}

// addUnseenCalls inserts each tool execution that no message asks for, in order of time.
func (c *Conversation) addUnseenCalls() error {
	asked := slices.DeleteFunc(slices.Clone(c.parts), func(p part) bool { return !isCall(p) })
	for _, tool := range c.tools {
		if i := slices.IndexFunc(asked, func(p part) bool { return answers(&tool.call, p.Call) }); i >= 0 {
			asked = slices.Delete(asked, i, i+1)
			continue
		}
		if tool.call.Name == "" || tool.call.Arguments == "" && tool.result == nil {
			return errNoContent
		}
		added := []part{{wire.Part{Role: wire.FromModel, Call: &tool.call}, tool.start}}
		if tool.result != nil {
			added = append(added, part{*tool.result, tool.start})
		}
		i := slices.IndexFunc(c.parts, func(p part) bool { return p.at > tool.start })
		if i < 0 {
			i = len(c.parts)
		}
		c.parts = slices.Insert(c.parts, i, added...)
	}
	return nil
}

// execution reads the span of a tool, in OpenTelemetry's conventions or in OpenInference's.
func (s span) execution() (execution, bool) {
	a := s.attributes
	either := func(one, other string) string {
		return cmp.Or(expr.TextOrEmpty(a.Get(one)), expr.TextOrEmpty(a.Get(other)))
	}
	e := execution{start: s.start, call: wire.Call{
		ID: a.Text("gen_ai.tool.call.id"), Name: either("gen_ai.tool.name", "tool.name"), Arguments: either("gen_ai.tool.call.arguments", "input.value"),
	}}
	if text := either("gen_ai.tool.call.result", "output.value"); text != "" {
		e.result = &wire.Part{Answers: &e.call, Text: text, Failed: s.failed}
	}
	return e, a.Text("gen_ai.operation.name") == "execute_tool" || a.Text("openinference.span.kind") == "TOOL"
}

// conversation reads the messages that went into a span and came out of it.
func (s span) conversation() (*Conversation, error) {
	c := &Conversation{span: s.id, session: cmp.Or(s.attributes.Text("gen_ai.conversation.id"), s.attributes.Text("session.id"))}
	if system, err := s.messages("gen_ai.system_instructions"); err != nil {
		c.system = s.attributes.Text("gen_ai.system_instructions")
	} else if err := c.add([]any{value.NewObject("role", "system", "parts", system)}, 0); err != nil {
		return nil, err
	}
	input, err := s.messages("gen_ai.input.messages", "gen_ai.prompt", "llm.input_messages")
	if err != nil {
		return nil, err
	}
	output, err := s.messages("gen_ai.output.messages", "gen_ai.completion", "llm.output_messages")
	return c, cmp.Or(err, c.add(input, s.start), c.add(output, s.end))
}

// messages reads the list in an attribute. OpenInference and older OpenLLMetry give each field
// of a message an attribute of its own instead, whose name begins with one of the prefixes.
func (s span) messages(name string, prefixes ...string) ([]any, error) {
	if v := s.attributes.Get(name); v != nil {
		v, _ = value.Parse([]byte(expr.TextOrEmpty(v)))
		if list, ok := v.([]any); ok {
			return list, nil
		}
		return nil, fmt.Errorf("%s is no JSON list; if it was cut short, raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT", name)
	}
	var list []any
	for _, prefix := range prefixes {
		for _, m := range numbered(s.attributes, prefix) {
			if m.Text("role") == "" {
				return nil, fmt.Errorf("some attributes of %s are missing; raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT", prefix)
			}
			var calls []any
			for _, call := range numbered(m, "tool_calls") {
				calls = append(calls, value.NewObject("id", call.Get("id"), "function", call))
			}
			content := m.Get("content")
			if blocks := numbered(m, "contents"); blocks != nil {
				content = wire.List(blocks)
			}
			list = append(list, value.NewObject("role", m.Get("role"), "content", content, "tool_call_id", m.Get("tool_call_id"), "tool_calls", calls))
		}
	}
	return list, nil
}

// numbered gathers the attributes named PREFIX.N.FIELD into an object for each N. It removes the
// words that OpenInference puts before a field's name. A missing number gives an empty object.
func numbered(attributes value.Object, prefix string) (list []value.Object) {
	for key, v := range attributes.All() {
		rest, fits := strings.CutPrefix(key, prefix+".")
		number, field, _ := strings.Cut(rest, ".")
		n, err := strconv.ParseUint(number, 10, 12)
		if !fits || err != nil {
			continue
		}
		for _, word := range []string{"message.", "message_content.", "tool_call.", "function."} {
			field = strings.TrimPrefix(field, word)
		}
		list = append(list, make([]value.Object, max(0, int(n)+1-len(list)))...)
		list[n] = list[n].With(field, v)
	}
	return list
}
