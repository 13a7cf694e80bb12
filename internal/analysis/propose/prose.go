package propose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/record"
)

var (
	// runningText finds a word that follows another and is not capitalised as a name is.
	runningText = regexp.MustCompile(`\pL,? [\p{Ll}\p{Lo}]`)
	sentenceEnd = regexp.MustCompile(`\pL["'”’)]?[.!?。！？]["'”’)]?\s*$`)
	sourceCode  = regexp.MustCompile(`[={}]|\w\(`)
	plainWord   = regexp.MustCompile(`^\p{Ll}+$`)
	word        = regexp.MustCompile(`[\pL\pN]+(?:[-_.,:@/][\pL\pN]+)*`)
)

// IsProse reports whether a text is one that each right agent would word in its
// own way: a sentence, or a phrase of three words or more. A name, an address, a
// status and source code are data, which must be right as they stand.
func IsProse(text string) bool {
	isPhrase := len(strings.Fields(text)) >= 3 && runningText.MatchString(text)
	return (isPhrase || sentenceEnd.MatchString(text)) && !sourceCode.MatchString(text)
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
	members, _ := match.Members(result)
	for _, member := range members.All() {
		if member == text || isValueIn(member, text) {
			return true
		}
	}
	return false
}
