package audit

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/analysis/propose"
	"github.com/proctor/proctor/internal/eval/tree"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// What a mutant writes when it has to make up a sentence or a word.
const (
	otherText = "Something else entirely."
	otherWord = "something-else"
)

// alterationsOf returns the ways to change one leaf of a call's arguments.
func (o *original) alterationsOf(p scriptCall, state world.State, path []string, leaf any) []alteration {
	c := alteration{path: path, was: leaf}
	// A list should not get an item that it holds already.
	held, _ := tree.At(p.Args, path[:len(path)-1]).([]any)
	if choices := choicesOf(schemaAt(o.tool(p.Tool), p.Args, path), leaf); choices != nil {
		c.others, c.otherIDs = following(choices, leaf, held), true
		return []alteration{c}
	}
	switch leaf := leaf.(type) {
	case bool:
		c.others = []any{!leaf}
	case value.Number:
		c.others = otherNumbers(leaf)
		for _, id := range following(o.alternativeIDs(p, state, value.JSON(leaf), path), value.JSON(leaf), nil) {
			if n, err := value.Parse([]byte(fmt.Sprint(id))); err == nil {
				c.others = append(c.others, n)
			}
		}
	case string:
		c.others = following(o.alternativeIDs(p, state, leaf, path), leaf, held)
		c.otherIDs = len(c.others) > 0
		if o.isWrite(p) {
			return o.textAlterations(p, state, c)
		}
	}
	return []alteration{c}
}

// textAlterations completes the alteration c of a text in a write, and adds those of its parts.
func (o *original) textAlterations(p scriptCall, state world.State, c alteration) []alteration {
	text := c.was.(string)
	if c.otherIDs {
		c.others = append(c.others[:min(len(c.others), maxTries-1)], madeUp(text)...)
		return []alteration{c}
	}
	// A command is executed and not stored, so a text that appears in the state is probably not a command.
	isHeld := o.stores(p, text) || walk.AnyText(state, func(held string) bool { return held == text })
	isCommand := sqlWrite.MatchString(text) || strings.ContainsAny(text, " \n") && !isHeld
	if isCommand {
		if parts := o.commandAlterations(p, state, c.path, text); parts != nil {
			return parts
		}
	}
	if strings.Contains(text, redact.MarkerPrefix) || text == otherText {
		return nil
	}
	c.others, c.freeProse = o.otherTexts(p, state, text), o.isFreeProse(p, text)
	if c.freeProse || isCommand {
		c.others = []any{otherText}
		return []alteration{c}
	}
	return append(o.namedNumberAlterations(c.path, text), c)
}

// isFreeProse reports whether a text is free prose that a call stored as it stands.
// A query may read like a phrase too, but the world keeps only its effect.
func (o *original) isFreeProse(p scriptCall, text string) bool {
	return propose.IsFreeProse(o.record, text) && o.stores(p, text)
}

// stores reports whether a call wrote a text into the state word for word.
func (o *original) stores(p scriptCall, text string) bool {
	return slices.ContainsFunc(o.changesBy(p), func(c world.Change) bool {
		return walk.AnyText(c.After, func(stored string) bool { return strings.Contains(stored, strings.TrimSpace(text)) })
	})
}

var snakeCase = regexp.MustCompile(`\b[a-zA-Z]+(?:_[a-zA-Z0-9]+)+\b`)

// choicesOf returns the values that a schema offers, or nil. Many tools have no enum,
// and list names such as request_refund in the argument's description instead.
func choicesOf(schema value.Object, leaf any) []any {
	if choices := schema.List("enum"); choices != nil {
		return choices
	}
	text, _ := leaf.(string)
	names := slices.Compact(slices.Sorted(slices.Values(snakeCase.FindAllString(schema.Text("description"), -1))))
	if len(names) > 1 && slices.Contains(names, text) {
		return value.From(names).([]any)
	}
	return nil
}

// following returns the choices after the present one and then those before it,
// without the excluded ones.
func following(choices []any, present any, excluded []any) []any {
	at := slices.IndexFunc(choices, func(c any) bool { return value.Equal(c, present) })
	return slices.DeleteFunc(slices.Concat(choices[at+1:], choices[:max(at, 0)]), func(c any) bool {
		return c == nil || value.Equal(c, present) || slices.ContainsFunc(excluded, func(e any) bool { return value.Equal(e, c) })
	})
}

// otherNumbers returns numbers to try in place of n. From 2 up, the smaller one comes first, since
// it is likelier to be within the world's limits.
func otherNumbers(n value.Number) []any {
	switch f, _ := n.Float64(); {
	case f <= -1e15 || f >= 1e15:
		return []any{value.From(1)}
	case f >= 2:
		return []any{value.From(f - 1), value.From(f + 1)}
	default:
		return []any{value.From(f + 1), value.From(f - 1), value.From(f / 2)}
	}
}

// otherTexts returns texts to write in place of one that is data. First come those that the
// state holds in the same field, such as another status or another customer's address.
func (o *original) otherTexts(p scriptCall, state world.State, text string) []any {
	var known []any
	for _, c := range o.changesBy(p) {
		for below, leaf := range tree.Leaves(c.After) {
			if path := slices.Concat(c.Path, below); leaf == text && len(path) == 3 {
				for _, entity := range state.Object(path[0]).All() {
					other, _ := tree.At(entity, path[2:]).(string)
					if other != "" && other != text && len(known) < 3 && !slices.Contains(known, any(other)) && !strings.Contains(other, redact.MarkerPrefix) {
						known = append(known, other)
					}
				}
			}
		}
	}
	return append(known, madeUp(text)...)
}

var (
	mailAddress = regexp.MustCompile(`^[^\s@/]+(@[^\s@/]+)$`)
	siteAddress = regexp.MustCompile(`^\w+://[^/]*$`)
	// leadingNumber finds the start of an amount, a date or a time, but not of an IP address.
	leadingNumber = regexp.MustCompile(`^(\d{1,15})(?:\.\d+)?(?:$|[^\d.])`)
)

// madeUp returns texts of the same form as the given one, so that a world which checks the form
// accepts them. An address keeps its host and a path keeps its folder, so that a mutant
// stays where the script goes.
func madeUp(text string) []any {
	switch number := leadingNumber.FindStringSubmatch(text); {
	case mailAddress.MatchString(text):
		return []any{mailAddress.ReplaceAllString(text, otherWord+"$1")}
	case siteAddress.MatchString(text):
		return []any{text + "/" + otherWord}
	case number != nil:
		n, _ := strconv.ParseInt(number[1], 10, 64)
		width, rest := 0, text[len(number[1]):]
		if text[0] == '0' {
			width = len(number[1])
		}
		return []any{fmt.Sprintf("%0*d%s", width, n+1, rest), fmt.Sprintf("%0*d%s", width, n-1, rest)}
	case strings.ContainsAny(text, " \n"):
		return []any{otherWord}
	}
	folder, name := path.Split(text)
	return []any{folder + otherWord + path.Ext(name)}
}

// alternativeIDs returns the ids that could stand where id does. Those are the keys of its
// collection, or else the values under the same key in the result of an earlier call.
func (o *original) alternativeIDs(p scriptCall, state world.State, id string, path []string) []any {
	var best []any
	for name := range state.All() {
		// An id may be a key in several collections, as an actor's id is in the budgets.
		if c := state.Object(name); c.Has(id) && (best == nil || isIDOf(fieldOf(path), name)) {
			best = value.From(c.Keys()).([]any)
		}
	}
	if best != nil || idNoun(fieldOf(path)) == "" {
		return best
	}
	for _, earlier := range slices.Backward(o.calls[:p.Number-1]) {
		byKey, holder := map[string][]any{}, ""
		for at, leaf := range tree.Leaves(value.NewObject("", earlier.Result.Output)) {
			key := at[len(at)-1]
			byKey[key] = append(byKey[key], leaf)
			if leaf == id && (holder == "" || key == path[len(path)-1]) {
				holder = key
			}
		}
		if holder != "" {
			return byKey[holder]
		}
	}
	return nil
}
