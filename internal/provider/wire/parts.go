package wire

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/value"
)

// Objects returns the objects in a list. A lone object counts as a list of one.
func Objects(v any) []value.Object {
	if object, ok := v.(value.Object); ok {
		return []value.Object{object}
	}
	list, _ := v.([]any)
	objects := make([]value.Object, 0, len(list))
	for _, item := range list {
		if object, ok := item.(value.Object); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// TextOf returns the text of content that is a string or a list of blocks.
func TextOf(content any) string {
	if text, ok := content.(string); ok {
		return text
	}
	var texts []string
	for _, block := range Objects(content) {
		if text := block.Text("text") + block.Text("refusal"); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// RoleOf reads the role of a message in any protocol.
func RoleOf(message value.Object) Role {
	switch strings.ToLower(message.Text("role")) {
	case "assistant", "model":
		return FromModel
	case "system", "developer":
		return FromSystem
	}
	return FromUser
}

// Split takes apart a message that has its blocks under the key. read fills in what one block says.
func Split(message value.Object, key string, blocks []value.Object, read func(block value.Object, part *Part)) []Part {
	if len(blocks) == 0 {
		return []Part{{Role: RoleOf(message), Item: message}}
	}
	parts := make([]Part, len(blocks))
	for i, block := range blocks {
		parts[i] = Part{Role: RoleOf(message), Item: message, Follows: i > 0}
		if len(blocks) > 1 {
			parts[i].Item = message.With(key, []any{block})
		}
		read(block, &parts[i])
	}
	return parts
}

// Unsplit undoes [Split]. A call or a result also joins the message before it, if that has its
// role, and results go first in their message, because servers refuse them anywhere else.
func Unsplit(parts []Part, key string, blocks func(message value.Object) []value.Object) []value.Object {
	var messages []value.Object
	for len(parts) > 0 {
		n := 1
		for n < len(parts) && parts[n].Role == parts[0].Role && (parts[n].Follows || parts[n].Call != nil || parts[n].Answers != nil) {
			n++
		}
		message := parts[0].Item
		if n > 1 {
			var results, others []value.Object
			for _, part := range parts[:n] {
				if part.Answers != nil {
					results = append(results, blocks(part.Item)...)
				} else {
					others = append(others, blocks(part.Item)...)
				}
			}
			message = message.With(key, List(append(results, others...)))
		}
		messages, parts = append(messages, message), parts[n:]
	}
	return messages
}

// List returns the objects as a JSON list, which is never null.
func List(objects []value.Object) []any { return Append(make([]any, 0, len(objects)), objects) }

// Append adds the objects to a JSON list.
func Append(list []any, objects []value.Object) []any {
	for _, object := range objects {
		list = append(list, object)
	}
	return list
}

// Drop returns the object without those entries of its list under the key that are
// unwanted, and without the key if none is left.
func Drop(object value.Object, key string, unwanted func(value.Object) bool) value.Object {
	if kept := slices.DeleteFunc(Objects(object.Get(key)), unwanted); len(kept) > 0 {
		return object.With(key, List(kept))
	}
	return object.Without(key)
}

// DropTools removes tools from a request that has them under "tools". named reports whether
// a tool, or a tool choice, is one of those. Servers refuse settings for tools that are not there.
func DropTools(body value.Object, named func(value.Object) bool) value.Object {
	if body = Drop(body, "tools", named); !body.Has("tools") {
		return body.Without("tool_choice").Without("parallel_tool_calls")
	}
	if named(body.Object("tool_choice")) {
		return body.Without("tool_choice")
	}
	return body
}
