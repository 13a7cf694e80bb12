package redact

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// This file redacts texts that end early, and so may end in the start of a secret.

// Partial redacts the start of a text whose rest is still to come. It leaves off
// any end that the rest could complete to a secret.
func (r *Redactor) Partial(text string) string {
	// The last word is held back, since it may turn out to be an escape, base64 or a URL with a
	// password. If no secrets are known, it is held back only if it may contain a credential.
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
	for _, s := range slices.Backward(r.find(text)) {
		if s.start < cut && cut < s.end {
			cut = s.start
		}
	}
	return r.Text(text[:cut])
}

// partialWithMarkers is Partial, except that a whole secret in the last word leaves its marker.
// The record must show the leak for which the trial failed.
func (r *Redactor) partialWithMarkers(text string) string {
	clean, end := r.Partial(text), 0
	for _, s := range r.find(text) {
		end = max(end, s.end)
	}
	if throughSecret := r.Text(text[:end]); len(throughSecret) > len(clean) {
		return throughSecret
	}
	return clean
}

// shortestEncodedStart is the least length of a secret's start in base64 or hex. An
// ordinary word also decodes to something, which may begin a secret by chance.
const shortestEncodedStart = 16

// cutSecrets returns the prefixes of secrets with which the texts of truncated replies end. They
// are redacted as secrets in their own right, since checks and reasons may quote the reply too.
func (r *Redactor) cutSecrets(events []record.Event) (starts []world.Secret) {
	if r.index == nil {
		return nil
	}
	add := func(text string) bool {
		starts = append(starts, r.startsAtEnd(text)...)
		return false
	}
	addAll := func(v any) { walk.Any(v, add, func(leaf any) bool { return walk.AnyText(leaf, add) }) }
	cut := false
	for i := range events {
		switch e := &events[i]; {
		case e.Step != nil:
			if cut = e.Step.CutShort || e.Step.Error != ""; cut {
				addAll([]any{e.Step.Reasoning, e.Step.Text, e.Step.Reply})
				for _, call := range e.Step.Unrun {
					addAll(call.Args)
				}
			}
		case cut && e.Kind == record.KindReply:
			add(e.Text)
		}
	}
	return starts
}

// startsAtEnd returns the ends of text that begin a secret and do not hold a whole one.
func (r *Redactor) startsAtEnd(text string) (starts []world.Secret) {
	add := func(in search, shortest int) {
		for _, s := range in.in(text) {
			if end := text[s.start:]; s.unfinished && len(end) >= shortest && !r.Holds(end) {
				starts = append(starts, world.Secret{Name: s.name + ".start", Value: end})
			}
		}
	}
	add(search{index: r.index, unfinished: true, depth: maxEncodings}, MinLength)
	add(search{index: r.index, unfinished: true}, shortestEncodedStart)
	return starts
}
