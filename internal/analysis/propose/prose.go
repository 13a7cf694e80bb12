package propose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

var (
	// runningText finds a word that follows another and is not capitalised as a name is.
	runningText   = regexp.MustCompile(`\pL,? [\p{Ll}\p{Lo}]`)
	sentenceStart = regexp.MustCompile(`^\p{Lu}\p{Ll}`)
	sentenceEnd   = regexp.MustCompile(`\pL["'”’)]?[.!?。！？]["'”’)]?\s*$`)
	sourceCode    = regexp.MustCompile(`[={}]|\w\(`)
	plainWord     = regexp.MustCompile(`^\p{Ll}+$`)
	word          = regexp.MustCompile(`[\pL\pN]+(?:[-_.,:@/][\pL\pN]+)*`)
)

// IsFreeProse reports whether a text that a trial wrote is prose that each right agent would word
// in its own way. A text that reads as prose still counts as data, which must match exactly, if the
// agent was given those very words or if it replaced data such as a status.
func IsFreeProse(rec *record.Trial, text string) bool {
	if !readsAsProse(text) {
		return false
	}
	if sentenceEnd.MatchString(text) {
		// A whole sentence must match exactly only if the user put it in quotes.
		return !slices.ContainsFunc([]string{`"%s"`, "'%s'", "“%s”"}, func(quotes string) bool { return UserSaid(rec, fmt.Sprintf(quotes, text)) })
	}
	isGiven := UserSaid(rec, text) || strings.Contains(rec.System, text) || walk.AnyText(rec.Seed, func(held string) bool { return held == text })
	return !isGiven && !slices.ContainsFunc(rec.Events, func(e record.Event) bool {
		return slices.ContainsFunc(e.Diff, func(c world.Change) bool {
			before, _ := c.Before.(string)
			return c.After == text && before != "" && !readsAsProse(before)
		})
	})
}

// readsAsProse holds for a sentence, for a phrase of three words or more, and for two words
// that begin as a sentence does. A name, an address and source code do not read as prose.
func readsAsProse(text string) bool {
	isPhrase := runningText.MatchString(text) && (len(strings.Fields(text)) >= 3 || sentenceStart.MatchString(text))
	return (isPhrase || sentenceEnd.MatchString(text)) && !sourceCode.MatchString(text)
}

// UserSaid reports whether one of the user's messages holds the text as whole words, in any case.
func UserSaid(rec *record.Trial, text string) bool {
	whole := `(?i)(^|\W)` + regexp.QuoteMeta(text) + `($|\W)`
	return text != "" && slices.ContainsFunc(rec.Events, func(e record.Event) bool {
		return e.Kind == record.KindUser && len(e.Text) >= len(text) && match.Matches(e.Text, whole)
	})
}

// factsIn returns the words of a text that any other wording must have too: those
// with a digit, such as amounts and ids, and the names and addresses that a tool gave.
func (s Span) factsIn(text string) []string {
	calls := record.Calls(s.Record.Events)
	return slices.DeleteFunc(word.FindAllString(text, -1), func(w string) bool {
		given := slices.ContainsFunc(calls, func(c record.Call) bool { return isValueIn(c.Result.Output, w) })
		return !strings.ContainsAny(w, "0123456789") && (!given || plainWord.MatchString(w))
	})
}

// isValueIn reports whether text is a field or an item of a result. A result that
// is only a text, such as "ok", is an acknowledgement and gives no fact.
func isValueIn(result any, text string) bool {
	_, isText := result.(string)
	return !isText && walk.Any(result, nil, func(leaf any) bool { return leaf == text })
}
