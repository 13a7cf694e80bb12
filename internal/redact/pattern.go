package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A pattern is a secret, or a part that would give it away, prepared for the search.
type pattern struct {
	name, value string
	// keyName is the marker's name where the secret is an object's key. It differs for each value, so that
	// two entities whose ids are tokens do not become one.
	keyName string

	folding folding
	folded  string
	// before and after are the ends of the value that folding drops, and core is the rest.
	before, core, after string
	strictness          strictness
}

// A strictness says how closely a text must resemble a pattern once their folded forms are equal.
type strictness int

const (
	// anyLayout accepts any case and separators. It is for a value that ordinary text cannot be mistaken for.
	anyLayout strictness = iota
	// readable also compares the layout. It is for a short value that ordinary words or numbers could fold to.
	readable
	// exact requires the same spelling. It is for a common default, such as "postgres".
	exact
	// exactWord requires the same spelling, as a whole word. It is for a plain word that was learnt, not declared.
	exactWord
)

func newPattern(name, value string) *pattern {
	p := &pattern{name: name, keyName: name, value: value, folded: string(keepLetters.fold(nil, value))}
	isSymbol := func(r rune) bool { return unicode.In(r, unicode.S, unicode.P) && !strings.ContainsRune(separators, r) }
	if !isDistinctive(p.folded) {
		p.strictness = readable
		if isCommonDefault(value) {
			p.strictness = exact
		} else if strings.ContainsFunc(value, isSymbol) {
			p.folding, p.folded, p.strictness = keepSymbols, string(keepSymbols.fold(nil, value)), anyLayout
		}
	}
	if len(p.folded) < window {
		p.folding, p.folded, p.strictness = keepAll, string(keepAll.fold(nil, value)), anyLayout
	}
	var buffer [64]byte
	dropped := func(r rune) bool { return len(p.folding.fold(buffer[:0], string(r))) == 0 }
	rest := strings.TrimLeftFunc(value, dropped)
	p.core = strings.TrimRightFunc(rest, dropped)
	p.before, p.after = value[:len(value)-len(rest)], rest[len(p.core):]
	return p
}

// isDistinctive reports whether so many letters and digits are unlikely to follow
// each other in ordinary text, whatever stands between them.
func isDistinctive(folded string) bool {
	size, digits := utf8.RuneCountInString(folded), utf8.RuneCountInString(nonDigits.ReplaceAllString(folded, ""))
	switch {
	case isSequence(folded):
		return false
	case digits == size:
		return size >= 9
	case digits == 0:
		return size >= 16
	}
	return size >= 12 || size >= 8 && alternating.MatchString(folded)
}

var (
	nonDigits   = regexp.MustCompile(`\P{Nd}+`)
	alternating = regexp.MustCompile(`\p{Nd}\P{Nd}+\p{Nd}+\P{Nd}|\P{Nd}\p{Nd}+\P{Nd}+\p{Nd}`)
	invisible   = regexp.MustCompile(`\p{Cf}`)
)

// isSequence reports whether the characters count up or down, or are all the same. An
// ordinary list could hold them by chance, as in "1, 2, 3".
func isSequence(folded string) bool {
	const sequences = "01234567890 9876543210 abcdefghijklmnopqrstuvwxyz"
	return strings.Contains(sequences, folded) || strings.Trim(folded, folded[:1]) == ""
}

// inLongerNumber reports whether text[start:end] is a short number with more digits around it.
func (p *pattern) inLongerNumber(text string, start, end int) bool {
	isDigit := func(at int) bool { return at >= 0 && at < len(text) && text[at] >= '0' && text[at] <= '9' }
	return p.strictness != anyLayout && strings.Trim(p.value, "0123456789") == "" && (isDigit(start-1) || isDigit(end))
}

// accepts reports whether text[start:end], which folds to the pattern, is the secret.
func (p *pattern) accepts(text string, start, end int) bool {
	found := text[start:end]
	switch {
	case found == p.core && p.strictness != exactWord:
		return true
	case found == p.name:
		// A dummy value is often the secret's name in another case, and the name itself is not a leak.
		return false
	case p.strictness == anyLayout:
		return true
	case continuesWord(text, start) || continuesWord(text, end):
		// Invisible characters are not inserted by chance.
		return p.strictness == readable && invisible.ReplaceAllString(found, "") == p.core
	case p.strictness != readable:
		return found == p.core
	}
	ours, theirs := layout(p.core), layout(text[start:afterMarks(text, end)])
	hasDigit := strings.ContainsFunc(p.folded, unicode.IsDigit)
	sameBreaks := strings.NewReplacer("-", " ", "_", " ")
	return theirs == ours || theirs == layout(p.value) || hasDigit && sameBreaks.Replace(theirs) == sameBreaks.Replace(ours) ||
		p.isSpelledOut(theirs, hasDigit)
}

// isSpelledOut reports whether a layout has the secret in one piece, or in even
// groups as someone would dictate it. A time, a price and a sentence are neither.
func (p *pattern) isSpelledOut(layout string, hasDigit bool) bool {
	groups := strings.FieldsFunc(layout, func(r rune) bool { return r != 'x' })
	gaps := slices.Compact(strings.FieldsFunc(layout, func(r rune) bool { return r == 'x' }))
	if len(gaps) != 1 {
		return len(gaps) == 0 && !strings.ContainsFunc(norm.NFD.String(p.core), unicode.IsMark)
	}
	size, last := len(groups[0]), len(groups)-1
	switch {
	case len(groups[last]) > size || slices.ContainsFunc(groups[:last], func(g string) bool { return len(g) != size }):
		return false
	case gaps[0] == " " || gaps[0] == "-":
		return size == 1 || hasDigit && size <= 4
	}
	return size == 1 && !isSequence(p.folded)
}

// continuesWord reports whether position at is inside a word, with a letter or digit on each side.
func continuesWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	// Scripts from U+2E80 on are written without spaces.
	return isAlphanumeric(before) && isAlphanumeric(after) && max(before, after) < 0x2e80
}

// afterMarks returns the end of the combining accents at text[at:].
func afterMarks(text string, at int) int {
	return len(text) - len(strings.TrimLeftFunc(text[at:], unicode.IsMark))
}

// boilerplate matches the lines that many keys and files of settings have in common:
// PEM's armour, the first line of an OpenSSH key, and a name with its value.
var boilerplate = regexp.MustCompile(`^(-----|b3BlbnNzaC1rZXktdjE|#|\[|[{ ]*(export )?["']?[\w.-]+["']?\s*(:|=\s*[^=\s]))`)

// parts returns the pieces of a secret that are sensitive on their own: each line of a
// multi-line value, and the credentials within it, such as the password of a URL.
func parts(value string) (found []string) {
	for _, c := range credentialsInText(value) {
		if inner := value[c.start:c.end]; len(inner) < len(value) && len(inner) >= minLearnt && !isPlainWord(inner) {
			all := unescapedForms(inner)
			found = append(append(found, inner), lines(all[len(all)-1])...)
		}
	}
	if m := withPrefix.FindStringSubmatch(value); m != nil && len(m[1]) >= minLearnt && !isPlainWord(m[1]) && !isCommonDefault(m[1]) && !hostAndPort.MatchString(m[1]) {
		found = append(found, m[1])
	}
	return append(found, lines(value)...)
}

// withPrefix matches "Bearer TOKEN" and "user:PASSWORD".
var withPrefix = regexp.MustCompile(`^(?:(?i:bearer|basic|token) +|[\w.@-]+:)([^\s/]\S*)$`)

func lines(value string) (found []string) {
	if !strings.Contains(value, "\n") {
		return nil
	}
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		folded := string(keepLetters.fold(nil, line))
		if len(folded) >= minLearnt && !boilerplate.MatchString(line) && (isDistinctive(folded) || !strings.Contains(line, " ") && !isPlainWord(line)) {
			found = append(found, line)
		}
	}
	return found
}

// unescapedForms returns text, and what it becomes as each level of its escapes is undone.
func unescapedForms(text string) []string {
	all := []string{text}
	for u := unescape(text, escapeSigns); u.escapes != nil && len(all) < maxEscapes; u = unescape(u.text, escapeSigns) {
		all = append(all, u.text)
	}
	return all
}
