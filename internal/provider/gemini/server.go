package gemini

import (
	"cmp"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

func (Protocol) Name() string { return "Gemini" }

var method = regexp.MustCompile(`([^/]+)(?::|%3[Aa])(generateContent|streamGenerateContent)$`)

func (Protocol) Asks(path string) bool { return method.MatchString(wire.Endpoint(path)) }

// route returns the model that a path names, and whether the reply comes in chunks.
func route(path string) (model string, chunked bool) {
	match := method.FindStringSubmatch(wire.Endpoint(path))
	if match == nil {
		return "", false
	}
	model, _ = url.PathUnescape(match[1])
	return cmp.Or(model, match[1]), match[2] == "streamGenerateContent"
}

func (Protocol) Request(path string, body value.Object) wire.Request {
	model, chunked := route(path)
	_, rawQuery, _ := strings.Cut(path, "?")
	query, _ := url.ParseQuery(rawQuery) // The pairs that can be read are enough.
	r := wire.Request{
		Model: model, Stream: chunked && cmp.Or(query.Get("alt"), query.Get("$alt")) == "sse", History: wire.Objects(body.Get("contents")),
		System: wire.TextOf(object(body, "systemInstruction").Get("parts")), Path: path, Body: body,
	}
	for _, group := range wire.Objects(body.Get("tools")) {
		for _, tool := range wire.Objects(field(group, "functionDeclarations")) {
			schema := object(tool, "parametersJsonSchema")
			if schema.Len() == 0 {
				schema = jsonSchema(tool.Object("parameters"))
			}
			r.Tools = append(r.Tools, wire.Tool{Name: tool.Text("name"), Description: tool.Text("description"), Schema: schema})
		}
	}
	config := object(object(body, "toolConfig"), "functionCallingConfig")
	r.TextOnly = strings.EqualFold(config.Text("mode"), "NONE")
	if strings.EqualFold(config.Text("mode"), "ANY") {
		r.Forced = "required"
		if names, _ := field(config, "allowedFunctionNames").([]any); len(names) == 1 {
			r.Forced, _ = names[0].(string)
		}
	}
	return r
}

func (Protocol) Withhold(body value.Object, tools []string) value.Object {
	groups, anyLeft := wire.Objects(body.Get("tools")), false
	for i, group := range groups {
		key := spelling(group, "functionDeclarations")
		groups[i] = wire.Drop(group, key, func(tool value.Object) bool { return slices.Contains(tools, tool.Text("name")) })
		anyLeft = anyLeft || groups[i].Has(key)
	}
	body = wire.Drop(body.With("tools", wire.List(groups)), "tools", value.Object.IsZero)

	outer := object(body, "toolConfig")
	config := object(outer, "functionCallingConfig")
	key := spelling(config, "allowedFunctionNames")
	names := slices.DeleteFunc(slices.Clone(config.List(key)), func(v any) bool {
		name, _ := v.(string)
		return slices.Contains(tools, name)
	})
	switch configKey := spelling(outer, "functionCallingConfig"); {
	case anyLeft && len(names) == len(config.List(key)):
		return body
	case anyLeft && len(names) > 0:
		outer = outer.With(configKey, config.With(key, names))
	default:
		outer = outer.Without(configKey)
	}
	if outer.Len() == 0 {
		return body.Without(spelling(body, "toolConfig"))
	}
	return body.With(spelling(body, "toolConfig"), outer)
}

func partsOf(content value.Object) []value.Object { return wire.Objects(content.Get("parts")) }

func (Protocol) Parts(item value.Object) []wire.Part {
	return wire.Split(item, "parts", partsOf(item), func(block value.Object, part *wire.Part) {
		switch call, result := object(block, "functionCall"), object(block, "functionResponse"); {
		case call.Len() > 0:
			part.Call = new(callOf(call))
		case result.Len() > 0:
			part.Role, part.Answers = wire.FromUser, &wire.Call{ID: result.Text("id"), Name: result.Text("name")}
			part.Text, part.Failed = unwrap(result)
		case !block.Bool("thought"):
			part.Text = block.Text("text")
		}
	})
}

// unwrap returns what a tool returned. A response must be an object, so SDKs put it under a key of their choice.
func unwrap(result value.Object) (text string, failed bool) {
	response := result.Object("response")
	if response.Len() == 2 && response.Has("content") && response.Text("name") == result.Text("name") {
		// Google's first examples repeated the tool's name there, and some SDKs still do.
		response = response.Without("name")
	}
	keys := response.Keys()
	if len(keys) != 1 || !slices.Contains([]string{"output", "result", "return_value", "content", "error"}, keys[0]) {
		return response.String(), false
	}
	inner := response.Get(keys[0])
	text, isText := inner.(string)
	if !isText {
		text = value.JSON(inner)
	}
	return text, keys[0] == "error" && inner != nil
}

func (Protocol) Join(parts []wire.Part) []value.Object { return wire.Unsplit(parts, "parts", partsOf) }

func (Protocol) Calling(_ string, data value.Object) bool {
	return unreadable(data) != nil || slices.ContainsFunc(chunkParts(data), func(part value.Object) bool { return part.Object("functionCall").Len() > 0 })
}

func chunkParts(data value.Object) (parts []value.Object) {
	for _, candidate := range wire.Objects(data.Get("candidates")) {
		parts = append(parts, partsOf(candidate.Object("content"))...)
	}
	return parts
}

// unreadable returns an error for a chunk that a program could act on but that Proctor does not parse.
func unreadable(data value.Object) error {
	for i, candidate := range wire.Objects(data.Get("candidates")) {
		if i > 0 || candidate.Int("index") > 0 {
			return wire.Unsupported("several candidates", "leave candidateCount at 1")
		}
	}
	for _, part := range chunkParts(data) {
		if call := part.Object("functionCall"); call.Has("partialArgs") || call.Bool("willContinue") {
			return wire.Unsupported("a call whose arguments come in pieces", "turn off streamFunctionCallArguments")
		}
	}
	return nil
}

func (Protocol) Refusal(status int, message string) value.Object {
	names := map[int]string{401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}
	name := cmp.Or(names[status], "INVALID_ARGUMENT")
	if status >= http.StatusInternalServerError {
		name = cmp.Or(names[status], "INTERNAL")
	}
	return value.NewObject("error", value.NewObject("code", status, "message", message, "status", name))
}

func (Protocol) Answer(w io.Writer, to wire.Request, id string) wire.Writer {
	_, chunked := route(to.Path)
	return &writer{out: wire.Output{To: w, Stream: to.Stream}, id: id, model: to.Model, chunked: chunked}
}

type writer struct {
	out       wire.Output
	id, model string
	// chunked is true for streamGenerateContent, whose reply is a JSON list of chunks unless events were asked for.
	chunked bool
	passed  []value.Object
	text    strings.Builder
}

func (w *writer) ID() string { return w.id }

func (w *writer) Passed(_ string, data value.Object) {
	w.id, w.model = cmp.Or(data.Text("responseId"), w.id), cmp.Or(data.Text("modelVersion"), w.model)
	w.passed = append(w.passed, slices.DeleteFunc(chunkParts(data), isEmpty)...)
}

func (w *writer) chunk(reason string, parts []value.Object) value.Object {
	if len(parts) == 0 {
		parts = []value.Object{value.NewObject("text", "")}
	}
	candidate := value.NewObject("content", value.NewObject("role", "model", "parts", wire.List(parts)), "index", 0)
	return value.NewObject("candidates", []any{wire.With(candidate, "finishReason", reason)}, "modelVersion", w.model, "responseId", w.id)
}

func (w *writer) Text(delta string) {
	if delta != "" {
		w.text.WriteString(delta)
		w.out.Event("", w.chunk("", []value.Object{value.NewObject("text", delta)}))
	}
}

func (w *writer) End(reply *wire.Reply) []value.Object {
	var said, calls []value.Object
	if w.text.Len() > 0 {
		said = append(said, value.NewObject("text", w.text.String()))
	}
	for _, call := range reply.Calls {
		calls = append(calls, value.NewObject("functionCall", wire.With(value.NewObject("name", call.Name, "args", call.Input()), "id", call.ID)))
	}
	reason, used := "STOP", reply.Usage
	if reply.Stop == wire.Length {
		reason = "MAX_TOKENS"
	}
	usage := value.NewObject("promptTokenCount", used.Input, "candidatesTokenCount", used.Output, "totalTokenCount", used.Input+used.Output)
	usage = wire.With(usage, "cachedContentTokenCount", used.Cached)
	w.out.Event("", w.chunk(reason, calls).With("usageMetadata", usage))
	parts := slices.Concat(w.passed, said, calls)
	if whole := w.chunk(reason, parts).With("usageMetadata", usage); w.chunked {
		w.out.Body([]any{whole})
	} else {
		w.out.Body(whole)
	}
	if len(parts) == 0 {
		return nil
	}
	return []value.Object{value.NewObject("role", "model", "parts", wire.List(parts))}
}
