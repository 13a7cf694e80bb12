package pairing

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file finds the ids that a world generated, and the places where a state mentions them.

// An id names one entity.
type id struct{ collection, key string }

// generatedIDs returns the ids that may be renamed, in the agent's state and in the script's. An id
// that the agent or the script chose itself is not renamed on either side.
func (t *comparison) generatedIDs(ours, theirs world.State) (agentIDs, scriptIDs []id) {
	makers := map[id]record.Call{}
	var all []any
	for _, c := range record.Calls(t.record.Events) {
		all = append(all, c.Args)
		for _, change := range c.Diff {
			if change.Op == world.Added && len(change.Path) == 2 && !change.Appended {
				makers[id{change.Path[0], change.Path[1]}] = c
			}
		}
	}
	byAgent := func(made id) []any {
		if c, known := makers[made]; known {
			return []any{c.Args}
		}
		// The entity first appeared at the end of the turn, so any call may have created it.
		return all
	}
	steps := slices.Concat(t.scenario.Script()...)
	for _, name := range slices.Sorted(maps.Keys(t.scenario.World.GeneratedIDs)) {
		how, seed := t.scenario.World.GeneratedIDs[name], t.record.Seed.Object(name)
		a, b := ours.Object(name), theirs.Object(name)
		tools := map[string]bool{}
		for made, c := range makers {
			tools[c.Tool] = tools[c.Tool] || made.collection == name
		}
		byScript := func(key string) (args []any) {
			for _, step := range steps {
				if tools[step.Call] || !isCounter(key) {
					args = append(args, step.Args)
				}
			}
			return args
		}
		fixed := func(key string) bool {
			if seed.Has(key) || how.Always {
				return seed.Has(key)
			}
			return a.Has(key) && chosen(a.Object(key), how.Field, key, byAgent(id{name, key})) ||
				b.Has(key) && chosen(b.Object(key), how.Field, key, byScript(key))
		}
		pick := func(list []id, entities value.Object) []id {
			for key := range entities.All() {
				if !fixed(key) {
					list = append(list, id{name, key})
				}
			}
			return list
		}
		agentIDs, scriptIDs = pick(agentIDs, a), pick(scriptIDs, b)
	}
	return agentIDs, scriptIDs
}

var (
	randomID = regexp.MustCompile(`(?i)^[0-9a-f][0-9a-f-]{15,}$`)
	counted  = regexp.MustCompile(`^\D*\d+$`)
)

// chosen reports whether an entity's key was not generated: either it came from the arguments, or
// it is not an id at all, like the name of a setting.
func chosen(entity value.Object, field, key string, args []any) bool {
	isID := entity.Has(field) && expr.Text(entity.Get(field)) == key || randomID.MatchString(key)
	return !isID || inArguments(args, "", key, entity.Without(field))
}

// isCounter reports whether a key looks like a counter. A script can predict such an id without
// having chosen it.
func isCounter(key string) bool { return counted.MatchString(key) }

func isWhole(key string) bool { return key != "" && strings.Trim(key, "0123456789") == "" }

// inArguments reports whether the arguments contain the key. An argument that was stored in a field
// of the same name does not count, since order 3 may happen to have the quantity 3.
func inArguments(args any, name, key string, fields value.Object) bool {
	switch args := args.(type) {
	case value.Object:
		for name, arg := range args.All() {
			if strings.EqualFold(name, key) || inArguments(arg, name, key, fields) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(args, func(item any) bool { return inArguments(item, name, key, fields) })
	case string, value.Number:
		text := expr.Text(args)
		if fields.Has(name) && expr.Text(fields.Get(name)) == text {
			return false
		}
		return strings.EqualFold(strings.TrimSpace(text), key) || match.WordAt(strings.ToLower(text), strings.ToLower(key)) >= 0
	}
	return false
}

// mentions finds the places where a state refers to its generated ids.
type mentions struct {
	generated   map[string]world.GeneratedIDs
	keys        map[string][]string
	collections []string
	// owners maps each key to the collections in which it is a generated id. sizes has the lengths
	// of the keys that are not whole numbers, longest first.
	owners map[string][]string
	sizes  []int
}

func newMentions(w *world.Definition, state world.State, ids []id) *mentions {
	m := &mentions{generated: w.GeneratedIDs, keys: w.KeyFields, collections: state.Keys(), owners: map[string][]string{}}
	for _, i := range ids {
		m.owners[i.key] = append(m.owners[i.key], i.collection)
		if !isWhole(i.key) && i.key != "" {
			m.sizes = append(m.sizes, len(i.key))
		}
	}
	slices.Sort(m.sizes)
	m.sizes = slices.Compact(m.sizes)
	slices.Reverse(m.sizes)
	return m
}

// rewrite replaces each id in text, which is found at path, with the result of calling to. A whole
// number could also be a quantity, so it counts as an id only if its field or the text before it
// says so. Any other id counts wherever it appears as a word.
func (m *mentions) rewrite(path []string, text string, to func(id) string) string {
	if parts := strings.Split(text, "/"); len(path) == 2 && len(parts) == len(m.keys[path[0]]) {
		for i, field := range m.keys[path[0]] {
			parts[i] = m.rewrite([]string{path[0], path[1], field}, parts[i], to)
		}
		return strings.Join(parts, "/")
	}
	if isWhole(text) {
		return m.renameAmbiguous(m.targets(path, text), text, to)
	}
	var out strings.Builder
	done, numbers := 0, numbersIn(text)
	for at := 0; at < len(text) && (m.sizes != nil || numbers != nil); at++ {
		for _, size := range m.sizes {
			if end := at + size; end <= len(text) && !match.InWord(text, at-1) && !match.InWord(text, end) && m.owners[text[at:end]] != nil && !isWhole(text[at:end]) {
				key := text[at:end]
				owners := m.owners[key]
				if named := m.targets(path, key); named != nil {
					owners = named
				}
				out.WriteString(text[done:at] + m.renameAmbiguous(owners, key, to))
				done, at = end, end-1
				break
			}
		}
		if key, ok := numbers[at]; ok && at >= done && m.owners[key] != nil {
			if collection := m.targetAfter(path, text[:at]); slices.Contains(m.owners[key], collection) {
				out.WriteString(text[done:at] + to(id{collection, key}))
				done = at + len(key)
			}
		}
	}
	return out.String() + text[done:]
}

// numeral matches a number with its fraction and a leading minus sign, so that part of such a
// number is not mistaken for an id.
var numeral = regexp.MustCompile(`(?:^-)?\d+(?:\.\d+)*`)

// numbersIn returns the whole numbers in a text, by where they begin.
func numbersIn(text string) (numbers map[int]string) {
	for _, at := range numeral.FindAllStringIndex(text, -1) {
		if number := text[at[0]:at[1]]; isWhole(number) {
			if numbers == nil {
				numbers = map[int]string{}
			}
			numbers[at[0]] = number
		}
	}
	return numbers
}

// targetAfter returns the collection whose ids are known to follow the text start, or "". For
// example, the ids of users follow "/api/users/".
func (m *mentions) targetAfter(path []string, start string) string {
	if start, ok := strings.CutSuffix(start, "/"); ok {
		segment := start[strings.LastIndexAny(start, "/ \t\n\"'(=")+1:]
		word := strings.Join(wordsOfName.FindAllString(segment, -1), "")
		if i := slices.IndexFunc(m.collections, func(collection string) bool { return isEntityName(word, collection, true) }); i >= 0 {
			return m.collections[i]
		}
	}
	return m.declared(path)
}

// referrer returns the name under which a world would list the field at path in `referrers`, or "".
// The keys of a collection have the name `key`.
func referrer(path []string) string {
	if len(path) == 2 {
		return path[0] + ".key"
	} else if fields := fieldsOf(path); len(fields) > 0 {
		return path[0] + "." + fields[len(fields)-1]
	}
	return ""
}

// declared returns the collection that lists the field at a path among its referrers, or "".
func (m *mentions) declared(path []string) string {
	field := referrer(path)
	for _, collection := range m.collections {
		if slices.Contains(m.generated[collection].Referrers, field) {
			return collection
		}
	}
	return ""
}

// renameAmbiguous renames a key that may belong to several collections. If their new keys differ it
// returns all of them, so that the ambiguity shows up as a difference.
func (m *mentions) renameAmbiguous(owners []string, key string, to func(id) string) string {
	if owners == nil {
		return key
	}
	var meanings []string
	for _, collection := range owners {
		meanings = append(meanings, to(id{collection, key}))
	}
	return strings.Join(slices.Compact(meanings), " or ")
}

var idField = regexp.MustCompile(`^(.*?)(?:^(?i:ids?)|[_-](?i:ids?)|Ids?|IDs?)$`)

// targets returns the collections whose generated id the key may be, at a path
// that leads to an entity or into one.
func (m *mentions) targets(path []string, key string) []string {
	if owners := m.owners[key]; owners != nil {
		if collection := m.target(path); slices.Contains(owners, collection) {
			return []string{collection}
		}
	}
	return nil
}

// fieldsOf returns the field names on a path inside its entity. It leaves out the indexes of lists.
func fieldsOf(path []string) []string { return slices.DeleteFunc(slices.Clone(path[2:]), isWhole) }

// target returns the collection whose ids are known to stand at a path, or "".
func (m *mentions) target(path []string) string {
	if len(path) == 2 {
		return cmp.Or(m.declared(path), path[0])
	} else if len(path) == 3 && path[2] == m.generated[path[0]].Field {
		return path[0]
	} else if collection := m.declared(path); collection != "" {
		return collection
	}
	fields := fieldsOf(path)
	if len(fields) == 0 {
		return ""
	}
	stem := fields[len(fields)-1]
	parts := idField.FindStringSubmatch(stem)
	if parts != nil {
		stem = parts[1]
		if stem == "" && len(fields) > 1 {
			stem = fields[len(fields)-2]
		} else if stem == "" || stem == "parent" {
			return path[0]
		}
	}
	// original_order_id names an order too. Any other field is left as it is:
	// customer_id may well point into a table that is not observed.
	words := wordsOfName.FindAllString(stem, -1)
	for from := range words {
		for _, collection := range m.collections {
			if isEntityName(strings.Join(words[from:], ""), collection, parts != nil) {
				return collection
			}
		}
		if parts == nil {
			break
		}
	}
	return ""
}

var wordsOfName = regexp.MustCompile(`\p{Lu}*[^\p{Lu}_-]+|\p{Lu}+`)

// isEntityName reports whether word is the name for one entity of the collection. The plural counts
// only before `id`, since a field such as `orders` may hold a count.
func isEntityName(word, collection string, beforeID bool) bool {
	word, plural := strings.ToLower(word), strings.ToLower(strings.Join(wordsOfName.FindAllString(collection, -1), ""))
	return plural == word+"s" || plural == word+"es" || plural == strings.TrimSuffix(word, "y")+"ies" ||
		plural == word && (beforeID || !strings.HasSuffix(word, "s"))
}

// valuePath returns the path under which a value is checked for ids. An entity that is a plain
// value, such as a command's stdout, is treated as a field with the entity's name.
func valuePath(path []string) []string {
	if len(path) == 2 {
		return []string{path[0], path[1], path[1]}
	}
	return path
}

// renamed returns v, which stands at path, with its ids rewritten, in keys too.
func (m *mentions) renamed(path []string, v any, to func(id) string) any {
	switch v := v.(type) {
	case string:
		return m.rewrite(valuePath(path), v, to)
	case value.Number:
		text := m.rewrite(valuePath(path), string(v), to)
		if text == string(v) || isWhole(text) {
			return value.Number(text)
		}
		return text
	case []any:
		items, _ := match.Members(v)
		list := []any{}
		for index, item := range items.All() {
			list = append(list, m.renamed(append(path, index), item, to))
		}
		return list
	case value.Object:
		var b value.Builder
		taken := map[string]bool{}
		for key, item := range v.All() {
			inner := append(slices.Clip(path), key)
			// Two keys must never become one, which would hide an entity.
			for key = m.rewrite(inner, key, to); taken[key]; {
				key += "'"
			}
			taken[key] = true
			b.Add(key, m.renamed(inner, item, to))
		}
		return b.Object()
	}
	return v
}
