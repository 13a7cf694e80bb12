package mcp

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/sys/images"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/internal/worlds/site"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const toolError = "tool_error"

// outcome converts a tool's result into the single value that a model reads and that scripts and
// expectations can index. It drops only content that the result holds twice.
func outcome(result value.Object) (any, error) {
	var texts []string
	var blocks, others []any
	structured := result.Get("structuredContent")
	if rest := result.Without("isError").Without("_meta").Without("resultType"); rest.Len() > 0 && !rest.Has("content") && !rest.Has("structuredContent") {
		// The server has put the tool's value where the result should be.
		structured = rest
	}
	for _, block := range blocksOf(result.Get("content")) {
		block = withSummary(block, &structured)
		if text, ok := block.Get("text").(string); ok && cmp.Or(block.Text("type"), "text") == "text" {
			texts = append(texts, text)
		} else {
			others = append(others, block)
		}
		blocks = append(blocks, block)
	}
	text := strings.Join(texts, "\n")
	if result.Bool("isError") {
		return others, world.Refuse(toolError, "%s", failure(text, structured, others))
	}
	fields, isObject := structured.(value.Object)
	switch {
	case len(blocks) > len(texts):
		if structured == nil {
			return value.NewObject("content", blocks), nil
		}
	case structured == nil:
		return parsed(text), nil
	case len(texts) == 1 && wraps(structured, text):
		return text, nil
	case !slices.ContainsFunc(texts, func(text string) bool { return !repeats(text, structured) }):
		return structured, nil
	case isObject && !fields.Has("text"):
		return fields.With("text", text), nil
	}
	return value.NewObject("content", blocks, "structuredContent", structured), nil
}

// blocksOf reads a result's content, which should be a list of blocks but is sometimes
// a single one, or bare text.
func blocksOf(content any) (blocks []value.Object) {
	list, isList := content.([]any)
	if !isList && content != nil {
		list = []any{content}
	}
	for _, item := range list {
		block, isBlock := item.(value.Object)
		if !isBlock {
			block = value.NewObject("type", "text", "text", expr.Text(item))
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// failure returns all that a failed result says: its text, and then as JSON its
// structured content and its other blocks.
func failure(text string, structured any, blocks []any) string {
	lines := []string{text}
	structured, _ = images.FromOutput(structured)
	if structured != nil && !wraps(structured, text) && !value.Equal(parsed(strings.TrimSpace(text)), structured) {
		lines = append(lines, expr.Text(structured))
	}
	for _, block := range blocks {
		block, _ = images.FromOutput(block)
		lines = append(lines, value.JSON(block))
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return cmp.Or(strings.Join(lines, "\n"), "The tool failed, and gave no reason.")
}

// wraps reports whether structured content holds only this text. The SDKs wrap plain
// text so, since structured content has to be an object.
func wraps(structured any, text string) bool {
	fields, _ := structured.(value.Object)
	return fields.Len() == 1 && (fields.Get("content") == any(text) || fields.Get("result") == any(text))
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

// withSummary returns a block with its binary data replaced by a size and a hash, and replaces any copy
// of that data in the structured content. An image keeps its data, which the gate removes later.
func withSummary(block value.Object, structured *any) value.Object {
	if block.Has("resource") {
		return block.With("resource", withSummary(block.Object("resource"), structured))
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
		summary := site.Summarize(content)
		if images.Key(block) == "" {
			block = value.Merge(block.Without(key), summary)
		}
		*structured = walk.MapTexts(*structured, nil, func(text string) string {
			if text == encoded {
				return "sha256:" + summary.Text("sha256")
			}
			return text
		})
	}
	return block
}
