package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Partial redacts the start of a text whose rest is still to come. It leaves off
// any end that the rest could complete to a secret.
func (r *Redactor) Partial(text string) string {
	// The last word is held back, since it may turn out to be an escape, base64 or a URL
	// with a password. Without known secrets, only a word that may name a credential is.
	cut := len(strings.TrimRightFunc(text, func(c rune) bool { return c > ' ' && c < utf8.RuneSelf || c == utf8.RuneError }))
	word := text[cut:]
	if !strings.ContainsAny(word, ":=_") && !strings.Contains(word, "sk-") && r.index == nil ||
		strings.TrimRight(word, ".,!?") != word && !strings.Contains(word, "://") {
		cut = len(text)
	}
	if r.index == nil {
		return r.Text(text[:cut])
	}
	settled := text[:cut]
	for _, s := range (search{index: r.index, unfinished: true}).in(settled) {
		// The last letters of a finished word often begin a secret by chance.
		byChance := continuesWord(text, s.start) && len(settled)-s.start <= 3 && strings.HasSuffix(settled, " ")
		if s.unfinished && !byChance {
			cut = min(cut, s.start)
		}
	}
	// The cut may itself fall within a secret.
	found := search{index: r.index}.in(text)
	slices.SortFunc(found, func(a, b span) int { return b.start - a.start })
	for _, s := range found {
		if s.start < cut && cut < s.end {
			cut = s.start
		}
	}
	return r.Text(text[:cut])
}
