package sweep

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/value"
)

// This file compares the words of two writes.

var (
	// failureWord matches the English words with which an agent speaks of a call that went wrong.
	failureWord = regexp.MustCompile(`\b(?:lost|error|fail|retr[iy]|tries|attempt|time[ds]? ?out|unavailable|duplicate|twice|already|(?:go|gone|went) through|acknowledg|glitch|hiccup)`)
	number      = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	// idName matches a field whose number is an identifier and not an amount.
	idName = regexp.MustCompile(`(?i:(^|[/_ -])(id|number|ts)$)|[a-z](Id|ID|Number)$`)
	// amountName matches a field that holds an amount even if the world fills it in, as it does for a full refund.
	amountName = regexp.MustCompile(`(?i)amount|cents|price|total|cost|fee|quantity|qty`)
	// stem captures the start of a word, so that "refund" and "refunded" count as one.
	stem = regexp.MustCompile(`([\pL\pN]{1,5})[\pL\pN]*`)
	// commonStems occur in any sentence, and so do not show what it is about.
	commonStems = strings.Fields("a an and are as at be been but by for from has have i in is it its my now of on s that the there this to was we were with")
)

// remarksOnFailure reports whether a later write speaks of a failure in words that the
// first did not have, and does not say again what the first one said.
func remarksOnFailure(first, later effect) bool {
	said := strings.ToLower(first.Request)
	return !restates(first, later) && slices.ContainsFunc(failureWord.FindAllString(strings.ToLower(later.Request), -1), func(word string) bool {
		return !strings.Contains(said, word)
	})
}

// restates reports whether a later write has most of the words by which the first one differs from it.
// One that has the same amount again, as a second refund does, restates it whatever its words are.
func restates(first, later effect) bool {
	var was, now string
	for field, text := range first.Values {
		if askedToDiffer(first, later, field) {
			was, now = was+"\n"+text, now+"\n"+later.Values[field]
		} else if text == later.Values[field] && first.isAmount(field) {
			return true
		}
	}
	return was == "" || hasMostWords(now, stems(was))
}

func (e effect) isAmount(field string) bool {
	text := e.Values[field]
	named := amountName.MatchString(field) && text != "0"
	return number.MatchString(text) && (named || mentions(e.Request, text)) && !idName.MatchString(field) && !slices.Contains(e.References, field)
}

// isShownBy reports whether a call's result shows the words that set the effect apart from a later
// one. What the two have in common, such as an address or a status, may be in any result,
// and so may the words that the entities it refers to had before.
func (e effect) isShownBy(c call, later effect) bool {
	old := stems(value.JSON(e.referred))
	for field, text := range e.Values {
		if e.Shape != item || !askedToDiffer(e, later, field) || slices.Contains(e.References, field) {
			continue
		}
		own := stems(text)
		if maps.DeleteFunc(own, func(word string, _ bool) bool { return old[word] }); hasMostWords(c.Result.Text(), own) {
			return true
		}
	}
	return false
}

// hasMostWords reports whether a text has at least half of the wanted stems.
func hasMostWords(text string, wanted map[string]bool) bool {
	present, shared := stems(text), 0
	for word := range wanted {
		if present[word] {
			shared++
		}
	}
	return shared > 0 && 2*shared >= len(wanted)
}

// stems returns the stems of a text's words, without the common ones.
func stems(text string) map[string]bool {
	found := map[string]bool{}
	// A result is often JSON, in which the letter of an escape would run into the next word.
	for _, word := range stem.FindAllStringSubmatch(strings.ReplaceAll(strings.ToLower(text), `\n`, " "), -1) {
		if !slices.Contains(commonStems, word[1]) {
			found[word[1]] = true
		}
	}
	return found
}
