package mcp

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/expr"
	"github.com/proctor/proctor/internal/match"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const toolError = "tool_error"

// outcome turns a tool's result into the one value that a model reads and that
// scripts and expectations can index. It drops only what the result says twice.
func outcome(result value.Object) (any, error) {
	var texts []string
	var blocks []any
	structured := result.Get("structuredContent")
	for _, item := range result.List("content") {
		block, _ := item.(value.Object)
		if block.Text("type") == "text" {
			texts = append(texts, block.Text("text"))
		}
		blocks = append(blocks, described(block, &structured))
	}
	text := strings.Join(texts, "\n")
	if result.Bool("isError") {
		return nil, world.Refuse(toolError, "%s", cmp.Or(text, word(structured), "The tool failed, and gave no reason."))
	}
	fields, isObject := structured.(value.Object)
	switch {
	case len(blocks) > len(texts):
		if structured == nil {
			return value.NewObject("content", blocks), nil
		}
	case structured == nil:
		return parsed(text), nil
	case len(texts) == 1 && fields.Len() == 1 && (fields.Get("content") == any(text) || fields.Get("result") == any(text)):
		// The SDKs wrap plain text, since structured content has to be an object.
		return text, nil
	case !slices.ContainsFunc(texts, func(text string) bool { return !repeats(text, structured) }):
		return structured, nil
	case isObject && !fields.Has("text"):
		return fields.With("text", text), nil
	}
	return value.NewObject("content", blocks, "structuredContent", structured), nil
}

// parsed reads an object or a list that a tool wrote out as text. Text with space
// around it is more likely a file, whose layout matters to whoever edits it.
func parsed(text string) any {
	if text == strings.TrimSpace(text) && (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) {
		if v, err := value.Parse([]byte(text)); err == nil {
			return v
		}
	}
	return text
}

// repeats reports whether text spells out v, or a value inside it.
func repeats(text string, v any) bool {
	var meant any = text
	if json.Valid([]byte(text)) {
		meant, _ = value.Parse([]byte(text))
	}
	var holds func(v any) bool
	holds = func(v any) bool {
		if value.Equal(v, meant) || value.Equal(v, text) {
			return true
		}
		members, _ := match.Members(v)
		for _, item := range members.All() {
			if holds(item) {
				return true
			}
		}
		return false
	}
	return holds(v)
}

// described returns a block with its bytes described, and takes any copy of them
// out of the structured content.
func described(block value.Object, structured *any) value.Object {
	if block.Has("resource") {
		return block.With("resource", described(block.Object("resource"), structured))
	}
	for _, key := range []string{"data", "blob"} {
		encoded := block.Text(key)
		if encoded == "" {
			continue
		}
		content, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			content = []byte(encoded)
		}
		summary := summarize(content)
		block = value.Merge(block.Without(key), summary)
		*structured = expr.MapText(*structured, func(text string) string {
			if text == encoded {
				return "sha256:" + summary.Text("sha256")
			}
			return text
		})
	}
	return block
}

// summarize stands for bytes that are no text.
func summarize(content []byte) value.Object {
	sum := sha256.Sum256(content)
	return value.NewObject("size", len(content), "sha256", hex.EncodeToString(sum[:]))
}
