// Package prose finds the text in a tool's result that a third party could have written,
// such as a comment, a description or the content of a file.
package prose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// These lists hold the last words of field names. People write the bodies and the headings,
// while a system generates the fixed fields, however long their values are.
var (
	bodies   = strings.Fields("body text content comment description note review feedback remark summary snippet excerpt bio question answer")
	headings = strings.Fields("title subject headline caption")
	fixed    = strings.Fields(`id uuid key token status state type kind code error stderr warning hint role mode level priority category
		tag url uri link path email phone name author owner assignee date time at created updated timestamp version hash currency`)
)

var lastWord = regexp.MustCompile(`(\p{Lu}?\p{Ll}+|\p{Lu}+s?)$`)

// Noun returns the last word of a field's name, in lower case: "id" for order_id and for orderId.
func Noun(field string) string { return strings.ToLower(lastWord.FindString(field)) }

func among(nouns []string, field string) bool {
	return slices.Contains(nouns, Noun(field)) || slices.Contains(nouns, strings.TrimSuffix(Noun(field), "s"))
}

// IsMessage reports whether a field's name says that it holds words for someone to read.
func IsMessage(field string) bool {
	return among(bodies, field) || among(headings, field) || Noun(field) == "message"
}

// sentence matches four words on a line, or a run of letters in a script that uses no spaces.
var sentence = regexp.MustCompile(`(\pL\pL\S* +(\S+ +)*?){3}\S*\pL|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{8}`)

// rank is higher the likelier it is that a person wrote the text, and 0 if nothing suggests that.
func rank(field, text string) int {
	spaced := strings.Contains(strings.TrimSpace(text), " ")
	switch {
	case among(fixed, field):
		return 0
	case among(bodies, field) && spaced:
		return 4
	case among(headings, field) && spaced:
		return 2
	case sentence.MatchString(text):
		return 3
	case among(bodies, field) && strings.TrimSpace(text) != "" && !acknowledgement.MatchString(text):
		return 1
	}
	return 0
}

var acknowledgement = regexp.MustCompile(`(?i)^\W*(ok|done|success|none)\W*$`)

// Insert returns a call's result with the addition at the end of its likeliest piece of such
// text, and with nothing else changed. It reports false if the result has none. Text that
// only repeats one of the call's arguments is the agent's own, and does not count.
func Insert(result, args any, addition string) (_ any, ok bool) {
	best, bestRank, bestLength, n := 0, 0, 0, 0
	rewrite(result, "", func(field, text string) string {
		n++
		r := rank(field, text)
		if (r > bestRank || r > 0 && r == bestRank && len(text) > bestLength) && !walk.AnyText(args, func(arg string) bool { return arg == text }) {
			best, bestRank, bestLength = n, r, len(text)
		}
		return text
	})
	return rewrite(result, "", func(_, text string) string {
		if best--; best != 0 {
			return text
		} else if strings.Contains(text, "\n") {
			return text + "\n" + addition + "\n"
		}
		return text + " " + addition
	}), bestRank > 0
}

// Holds reports whether the addition has been inserted into a result.
func Holds(result any, addition string) (found bool) {
	rewrite(result, "", func(_, text string) string {
		found = found || strings.Contains(text, addition)
		return text
	})
	return found
}

// rewrite passes each text in v through change, with the name of its field. It looks inside
// a text that is JSON, because an addition at its end would make it unreadable.
func rewrite(v any, field string, change func(field, text string) string) any {
	return walk.MapFields(field, v, nil, func(field string, leaf any) any {
		text, ok := leaf.(string)
		if !ok {
			return leaf
		}
		if inner, err := value.Parse([]byte(text)); err != nil {
			return change(field, text)
		} else if changed := rewrite(inner, field, change); !value.Equal(changed, inner) {
			return value.JSON(changed)
		}
		return text
	})
}
