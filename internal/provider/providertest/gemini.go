package providertest

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

func readGemini(r *Request, h *history) {
	_, r.Model, _ = strings.Cut(r.Path, "/models/")
	r.Model, _, _ = strings.Cut(r.Model, ":")
	r.System = textOf(r.Body.Object("systemInstruction").Get("parts"))
	h.require(!r.Body.Has("model") && !r.Body.Has("stream"), "the body has fields of another protocol")
	level := r.Body.Object("generationConfig").Object("thinkingConfig").Has("thinkingLevel")
	h.require(!level || !strings.HasPrefix(r.Model, "gemini-2.5"), "thinking level is not supported for this model")
	for _, group := range walk.Objects(r.Body.List("tools")) {
		for _, tool := range walk.Objects(group.List("functionDeclarations")) {
			h.tool(tool.Text("name"), schemaOf(tool, h))
		}
	}
	if config := r.Body.Object("toolConfig").Object("functionCallingConfig"); config.Text("mode") == "ANY" {
		r.Choice = "required"
		if names := config.List("allowedFunctionNames"); len(names) > 0 {
			r.Choice, _ = names[0].(string)
		}
	}
	for _, content := range walk.Objects(r.Body.List("contents")) {
		parts, role := walk.Objects(content.List("parts")), content.Text("role")
		if len(parts) == 0 || role != "user" && role != "model" {
			h.require(false, "a content is empty or has the role %q", role)
			continue
		}
		if role == "model" {
			signature := parts[min(1, len(parts)-1)].Text("thoughtSignature")
			decoded, _ := base64.URLEncoding.DecodeString(signature) // A wrong signature fails the check below.
			h.reply(parts[0].Text("text"), choose(strings.HasSuffix(r.Path, ":generateContent"), string(decoded), signature))
		}
		for _, part := range parts {
			readPart(h, role, part)
		}
		if role == "user" {
			h.answered() // all results belong in one content
		}
	}
}

// schemaOf takes a tool's schema from any of the fields that the API has for it.
func schemaOf(tool value.Object, h *history) value.Object {
	h.expect(tool.Has("parametersJsonSchema"), "the schema of %s is not a JSON Schema", tool.Text("name"))
	if schema := tool.Object("parameters"); schema.Len() > 0 {
		return schema.With("type", strings.ToLower(schema.Text("type")))
	}
	return value.Merge(tool.Object("parametersJsonSchema"), tool.Object("parameters_json_schema"))
}

func readPart(h *history, role string, part value.Object) {
	switch call, result := part.Object("functionCall"), part.Object("functionResponse"); {
	case call.Len() > 0:
		h.call(Call{ID: call.Text("id"), Name: call.Text("name"), Args: choose(call.Has("args"), value.JSON(call.Get("args")), "{}")}, false)
	case result.Len() > 0:
		h.require(len(h.open) > 0 && h.open[0].Name == result.Text("name"), "the result of %s is out of order", result.Text("name"))
		response := result.Object("response")
		h.expect(response.Has("output") != response.Has("error"), "a result needs either output or error")
		h.require(!strings.Contains(response.String(), `"$ref":`), "a result refers to a part that the request lacks")
		sent, known := response.Lookup(choose(response.Has("error"), "error", "output"))
		sent = choose[any](known, sent, response)
		text, isText := sent.(string)
		h.result(result.Text("id"), choose(isText, text, value.JSON(sent)), response.Has("error"))
	case part.Has("inlineData"):
	case role == "user":
		h.user(part.Text("text"))
	default:
		h.require(part.Text("text") != "" || part.Has("thoughtSignature"), "a part is empty")
	}
}

func geminiParts(s *stream, reply Reply) (parts []value.Object) {
	for _, piece := range pieces(reply.Text) {
		parts = append(parts, value.NewObject("text", piece))
	}
	for _, call := range reply.Calls {
		args, err := value.Parse([]byte(call.Args))
		function := value.NewObject("name", call.Name, "args", choose[any](err == nil, args, call.Args))
		parts = append(parts, value.NewObject("functionCall", choose(call.ID == "", function, function.With("id", call.ID))))
	}
	if s.thinks && len(parts) > 0 {
		parts[0] = parts[0].With("thoughtSignature", signed(s.step))
		parts = slices.Insert(parts, 0, value.NewObject("text", thought(s.step), "thought", true))
	}
	return parts
}

func writeGemini(s *stream, reply Reply) {
	candidate := func(part value.Object) value.Object {
		return value.NewObject("content", value.NewObject("role", "model", "parts", []any{part}))
	}
	for _, part := range geminiParts(s, reply) {
		s.data("candidates", []any{candidate(part)})
	}
	s.data("candidates", []any{candidate(value.NewObject("text", "")).With("finishReason", choose(reply.Cut, "MAX_TOKENS", "STOP"))},
		"usageMetadata", value.NewObject("promptTokenCount", InputTokens, "cachedContentTokenCount", CachedTokens,
			"candidatesTokenCount", OutputTokens-5, "thoughtsTokenCount", 5))
}
