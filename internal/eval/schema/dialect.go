package schema

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/value"
)

// This file rewrites a schema of any dialect as one of draft 2020-12. It keeps the
// rules that it understands and leaves out all others, which the tool's own server
// will check. The result never refuses arguments that the original allows.

type translator struct {
	root value.Object
	// oldRefs says that, as up to draft 7, a $ref hides the keywords beside it.
	oldRefs bool
	// noPatterns leaves out every regular expression.
	noPatterns bool
	// losses counts the rules that were left out.
	losses int
	// targets has each reference that was followed, and defs their translations.
	targets map[string]*target
	defs    map[string]any
}

type target struct {
	name string
	// exact is true once the target has been translated without leaving out any rule.
	exact bool
}

var oldDraft = regexp.MustCompile(`draft-0[0-7]`)

func translate(root value.Object, noPatterns bool) any {
	t := &translator{
		root: root, oldRefs: oldDraft.MatchString(root.Text("$schema")), noPatterns: noPatterns,
		targets: map[string]*target{}, defs: map[string]any{},
	}
	result := t.schema(root, root).(map[string]any)
	result["$defs"] = t.defs
	return result
}

// schema translates a part. Its references are relative to resource, which is the
// nearest schema around it that has an $id.
func (t *translator) schema(part any, resource value.Object) any {
	if allowed, ok := part.(bool); ok {
		return allowed
	}
	in, ok := part.(value.Object)
	if !ok {
		t.losses++
		return true
	}
	if id := in.Text("$id"); id != "" && id[0] != '#' {
		resource = in
	}
	out := map[string]any{}
	var lossy []string
	for key, v := range in.All() {
		if t.oldRefs && in.Text("$ref") != "" && key != "$ref" {
			continue
		}
		before := t.losses
		if !t.keyword(key, v, in, out, resource) {
			t.losses++
		}
		if t.losses > before {
			lossy = append(lossy, key)
		}
	}
	for _, key := range lossy {
		loosen(out, key)
	}
	if in.Has("patternProperties") && out["patternProperties"] == nil || in.Has("$ref") && out["$ref"] == nil {
		// Which other keys are allowed was in the part that could not be read.
		out["additionalProperties"] = true
	}
	if in.Bool("nullable") || in.Bool("x-nullable") {
		return map[string]any{"anyOf": []any{out, map[string]any{"type": "null"}}}
	}
	return out
}

// loosen adjusts a schema after a rule under key was left out. Keywords such as `not` and
// `oneOf` would become stricter when a subschema allows more, so they are removed or relaxed.
func loosen(out map[string]any, key string) {
	delete(out, "unevaluatedProperties")
	delete(out, "unevaluatedItems")
	switch key {
	case "not", "if":
		delete(out, key)
	case "contains":
		delete(out, "maxContains")
	case "oneOf":
		if alternatives, ok := out[key]; ok {
			delete(out, key)
			out["anyOf"] = alternatives
		}
	}
}

// keyword puts the translation of one keyword of in into out. It returns false if it
// had to leave out a rule.
func (t *translator) keyword(key string, v any, in value.Object, out map[string]any, resource value.Object) bool {
	keep := func(valid bool) bool {
		if valid {
			out[key] = value.Plain(v)
		}
		return valid
	}
	list, isList := v.([]any)
	number, isNumber := v.(value.Number)
	switch key {
	case "const":
		return keep(true)
	case "enum":
		return keep(len(list) > 0)
	case "type":
		types, known := typeNames(v)
		if known {
			out[key] = types
		}
		return known
	case "required":
		// Draft 3 has `required: true` on the property itself, which is left to the server.
		names, valid := distinctTexts(list)
		if isList && valid {
			out[key] = names
		}
		return isList && valid
	case "minimum", "maximum":
		// In draft 4 and OpenAPI 3.0, a flag beside the bound makes it exclusive.
		if exclusive := "exclusiveM" + key[1:]; in.Bool(exclusive) {
			key = exclusive
		}
		return keep(isNumber)
	case "exclusiveMinimum", "exclusiveMaximum":
		_, isFlag := v.(bool)
		return isFlag || keep(isNumber)
	case "multipleOf":
		return keep(isNumber && value.CompareNumbers(number, "0") > 0)
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains":
		count, whole := value.Int(v)
		return keep(whole && count >= 0)
	case "uniqueItems":
		return v == false || keep(v == true)
	case "pattern":
		source, isText := v.(string)
		return keep(isText && t.usable(source))
	case "$ref":
		return t.reference(v, out, resource)
	case "format", "$dynamicRef", "$recursiveRef":
		// `format` is left out because servers differ on what it allows, and many do not check it at all.
		return false
	}
	return t.applicator(key, v, in, out, resource)
}

// applicator translates a keyword that holds further schemas. It ignores any other
// keyword, which only describes and is no rule.
func (t *translator) applicator(key string, v any, in value.Object, out map[string]any, resource value.Object) bool {
	list, isList := v.([]any)
	object, isObject := v.(value.Object)
	each := func() (parts []any) {
		for _, part := range list {
			parts = append(parts, t.schema(part, resource))
		}
		return parts
	}
	switch key {
	case "not", "if", "then", "else", "unevaluatedProperties", "unevaluatedItems", "additionalProperties", "propertyNames", "contains":
		out[key] = t.schema(v, resource)
	case "additionalItems":
		if in.List("items") != nil {
			out["items"] = t.schema(v, resource)
		}
	case "items", "prefixItems":
		// Before draft 2020-12, a list under `items` describes a tuple.
		if len(list) > 0 {
			out["prefixItems"] = each()
		} else if !isList && key == "items" {
			out[key] = t.schema(v, resource)
		}
	case "allOf", "anyOf", "oneOf":
		if len(list) == 0 {
			return false
		}
		out[key] = each()
	case "properties", "patternProperties":
		if !isObject || key == "patternProperties" && slices.ContainsFunc(object.Keys(), func(source string) bool { return !t.usable(source) }) {
			return false
		}
		parts := map[string]any{}
		for name, part := range object.All() {
			parts[name] = t.schema(part, resource)
		}
		out[key] = parts
	case "dependencies", "dependentRequired", "dependentSchemas":
		parts, _ := out["dependentSchemas"].(map[string]any)
		if parts == nil {
			parts = map[string]any{}
		}
		for name, part := range object.All() {
			if names, ok := part.([]any); ok {
				part = value.NewObject("required", names)
			}
			parts[name] = t.schema(part, resource)
		}
		out["dependentSchemas"] = parts
	}
	return true
}

func (t *translator) usable(source string) bool {
	_, err := compileExpression(source)
	return err == nil && !t.noPatterns
}

// reference follows a $ref within the document. One that leads anywhere else is never
// fetched, since the schema may come from a stranger's server.
func (t *translator) reference(v any, out map[string]any, resource value.Object) bool {
	ref, isText := v.(string)
	address, fragment, _ := strings.Cut(ref, "#")
	if address != "" {
		resource, isText = findByName(t.root, address)
	}
	part, found := follow(resource, fragment)
	if !isText || !found {
		return false
	}
	key := resource.Text("$id") + "#" + fragment
	to := t.targets[key]
	if to == nil {
		to = &target{name: strconv.Itoa(len(t.targets))}
		t.targets[key] = to
		before := t.losses
		t.defs[to.name] = t.schema(part, resource)
		to.exact = t.losses == before
	}
	out["$ref"] = "#/$defs/" + to.name
	return to.exact
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// follow returns the part of a schema that a JSON pointer or an anchor names.
func follow(resource value.Object, fragment string) (part any, found bool) {
	if plain, err := url.PathUnescape(fragment); err == nil {
		fragment = plain
	}
	if fragment != "" && fragment[0] != '/' {
		return findByName(resource, "#"+fragment)
	}
	part = resource
	for _, key := range strings.Split(fragment, "/")[1:] {
		members, _ := match.Members(part)
		if part, found = members.Lookup(pointerEscapes.Replace(key)); !found {
			return nil, false
		}
	}
	return part, true
}

// findByName returns the schema in v that has this $id or, after a "#", this anchor.
func findByName(v any, name string) (value.Object, bool) {
	if o, _ := v.(value.Object); o.Text("$id") == name || o.Text("id") == name || "#"+o.Text("$anchor") == name {
		return o, true
	}
	members, _ := match.Members(v)
	for _, member := range members.All() {
		if o, found := findByName(member, name); found {
			return o, true
		}
	}
	return value.Object{}, false
}

var jsonTypes = []string{"null", "boolean", "integer", "number", "string", "array", "object"}

// typeNames reads the value of `type`, and reports whether it knows every name in it.
func typeNames(v any) ([]any, bool) {
	list, isList := v.([]any)
	if !isList {
		list = []any{v}
	}
	var names []any
	for _, item := range list {
		name, _ := item.(string)
		if name = strings.ToLower(name); !slices.Contains(jsonTypes, name) {
			return nil, false
		}
		names = append(names, name)
	}
	names, _ = distinctTexts(names)
	return names, len(names) > 0
}

// distinctTexts returns a list without its repeats, and whether it holds only texts.
func distinctTexts(list []any) ([]any, bool) {
	texts := []any{}
	for _, item := range list {
		if _, isText := item.(string); !isText {
			return nil, false
		}
		if !slices.Contains(texts, item) {
			texts = append(texts, item)
		}
	}
	return texts, true
}
