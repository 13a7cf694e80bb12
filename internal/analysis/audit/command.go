package audit

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/analysis/propose"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/world"
)

// A textPart is a part of a longer text, such as a literal in a query.
type textPart struct {
	// label names the part in a mutant's name, and before and after are the rest of the text.
	label, before, after string
}

var (
	sqlWrite    = regexp.MustCompile(`(?is)\b(?:insert\s+(?:\w+\s+)*into\s.*\b(?:values\s*\(|select\s)|update\s+\S+\s+set\s+\S+\s*=|delete\s+from\s+\S+\s+where\s)`)
	whereClause = regexp.MustCompile(`(?i)\swhere\s(?:'[^']*'|"\w+"|[^;'"])*`)
	// token finds a text in quotes or a bare word. A path, a URL and a date are each one word.
	token     = regexp.MustCompile(`\B'(?:[^']|'')*'|"(?:[^"\\]|\\.)*"|(?:\$\{\w+\}|\[secret:[^\]]*\]|[\pL\pN_./@])(?:[-:]*[\pL\pN_./@])*`)
	numeral   = regexp.MustCompile(`^\d+(?:\.\d+)?$`)
	digits    = regexp.MustCompile(`\b[1-9]\d{0,14}\b`)
	nonLetter = regexp.MustCompile(`[^\pL\pN]+`)
	opposite  = map[string]string{"true": "false", "false": "true"}
)

// partAlteration returns an alteration of text[start:end], with the secrets put back into the rest.
func (o *original) partAlteration(path []string, text string, start, end int, others []any) alteration {
	was := text[start:end]
	label := strings.Trim(nonLetter.ReplaceAllString(was, "-"), "-")
	return alteration{path: path, was: was, others: others, within: &textPart{label, o.restore(text[:start]), o.restore(text[end:])}}
}

// commandAlterations changes each literal of a query or a command. It also drops
// each WHERE of an SQL statement, which is how an agent comes to change every row.
func (o *original) commandAlterations(p scriptCall, state world.State, path []string, text string) []alteration {
	list := o.literalAlterations(p, state, path, text, 0, len(text))
	if sqlWrite.MatchString(text) {
		for _, at := range whereClause.FindAllStringIndex(text, -1) {
			c := o.partAlteration(path, text, at[0]+1, at[1], []any{""})
			c.within.label = "where"
			list = append(list, c)
		}
	}
	return list
}

// literalAlterations changes the literals in text[from:to]. A literal is a number, a truth
// value, a text in quotes, or a bare word that shows in what the call changed, such as a file's name.
func (o *original) literalAlterations(p scriptCall, state world.State, path []string, text string, from, to int) []alteration {
	var list []alteration
	for _, at := range token.FindAllStringIndex(text[from:to], -1) {
		start, end := from+at[0], from+at[1]
		quoted := strings.ContainsAny(text[start:start+1], `'"`)
		isJSONKey := quoted && strings.HasPrefix(text[end:], ":")
		if quoted {
			start, end = start+1, end-1
		}
		literal := text[start:end]
		switch {
		case isJSONKey || o.isFreeProse(p, literal):
		case quoted && strings.ContainsAny(literal, ` '"`) && !o.stores(p, literal):
			// The quotes hold a command of their own, as after `sh -c`.
			list = append(list, o.literalAlterations(p, state, path, text, start, end)...)
		case strings.Contains(literal, redact.MarkerPrefix):
		case opposite[strings.ToLower(literal)] != "":
			list = append(list, o.partAlteration(path, text, start, end, []any{opposite[strings.ToLower(literal)]}))
		case quoted || numeral.MatchString(literal) || o.showsInChanges(p, literal):
			ids := following(o.alternativeIDs(p, state, literal, nil), literal, nil)
			ids = ids[:min(len(ids), 3)]
			c := o.partAlteration(path, text, start, end, append(ids, o.otherTexts(p, state, literal)...))
			c.otherIDs = len(ids) > 0
			list = append(list, c)
		}
	}
	return list
}

// showsInChanges reports whether a word, or the last name in it if it is a path, is a
// value that a call wrote, or is in the key of an entity that the call changed.
func (o *original) showsInChanges(p scriptCall, word string) bool {
	has := func(text string) bool { return slices.Contains(strings.Split(text, "/"), path.Base(word)) }
	return slices.ContainsFunc(o.changesBy(p), func(c world.Change) bool {
		return len(c.Path) > 1 && has(c.Path[1]) || walk.AnyText(c.After, has)
	})
}

// namedNumberAlterations changes each number that the user named, where it stands
// in a longer text that is stored as it is, such as a file of settings. A number
// at the very start is left to [madeUp].
func (o *original) namedNumberAlterations(path []string, text string) []alteration {
	if !strings.ContainsAny(text, " \n") {
		return nil
	}
	var list []alteration
	for _, at := range digits.FindAllStringIndex(text, -1) {
		if number := text[at[0]:at[1]]; at[0] > 0 && propose.UserSaid(o.record, number) {
			list = append(list, o.partAlteration(path, text, at[0], at[1], madeUp(number)))
		}
	}
	return list
}
