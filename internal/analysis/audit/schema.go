package audit

import (
	"strings"

	"github.com/proctor/proctor/internal/eval/example"
	"github.com/proctor/proctor/internal/eval/tree"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// unasked is the made-up value for text arguments in the calls that a mutant adds.
const unasked = "unasked"

func schemaOf(tool world.Tool) value.Object {
	parsed, _ := value.Parse(tool.Schema) // a tool without a schema gets an empty one
	schema, _ := parsed.(value.Object)
	return schema
}

// schemaAt returns the schema of the value at a path within a call's arguments.
func schemaAt(tool world.Tool, args any, path []string) value.Object {
	schema := schemaOf(tool)
	for depth, key := range path {
		if _, inList := tree.At(args, path[:depth]).([]any); inList {
			schema = schema.Object("items")
		} else {
			schema = schema.Object("properties").Object(key)
		}
	}
	return schema
}

// sampler makes up minimal arguments that still have an effect. For an id it takes one from the state.
func sampler(state world.State) example.Sampler {
	return example.Sampler{Yes: true, Items: 1, Text: func(field string) string {
		for name := range state.All() {
			if ids := state.Object(name).Keys(); len(ids) > 0 && isIDOf(field, name) {
				return ids[len(ids)-1]
			}
		}
		return unasked
	}}
}

// idNoun returns the name of an id argument without its ending, in lower case: "order" for
// order_id, and "blockedbytask" for blockedByTaskIds. For any other argument it returns "".
func idNoun(field string) string {
	for _, suffix := range []string{"Ids", "Id", "IDs", "ID", "_ids", "_id"} {
		if rest, ok := strings.CutSuffix(field, suffix); ok {
			return strings.ToLower(rest)
		}
	}
	return ""
}

// isIDOf reports whether an argument's name says that it is an id in a collection.
func isIDOf(field, collection string) bool {
	return idNoun(field) != "" && strings.HasSuffix(idNoun(field), strings.TrimSuffix(strings.ToLower(collection), "s"))
}
