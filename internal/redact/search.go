package redact

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// These limits on nesting keep the search linear in the size of the text.
const (
	maxEscapes   = 32
	maxEncodings = 10
)

// A span is a stretch of a text that holds a secret.
type span struct {
	start, end int
	name       string
	// pattern is nil for a credential that was found by its name.
	pattern *pattern
	// unfinished says that the text ends with only the start of the secret.
	unfinished bool
}

// window is the number of folded bytes of each pattern that the index holds.
const window = MinLength

// An index finds any number of patterns in one pass over a text. A window is a few
// consecutive bytes. Each pattern is filed under one of its windows that few other
// patterns have, and is compared only where the text has that window.
// Unlike an Aho-Corasick automaton, it takes the same
// memory for a long token as for a short one, and is cheap to build for each trial.
type index struct {
	patterns []*pattern
	byWindow [foldings]map[uint64][]anchor
	// filter has a bit set for each window in byWindow, so most windows of a text need no look-up in the map.
	filter []uint64
	shift  int
	// shortest is the least number of bytes in which a text could hold a pattern.
	shortest int
	// seed is this index's hash seed for the cleanTexts cache.
	seed maphash.Seed
}

// An anchor is a pattern, with the position in it at which its filed window ends.
type anchor struct {
	*pattern
	end int
}

func slide(w uint64, c byte) uint64 { return (w<<8 | uint64(c)) & (1<<(8*window) - 1) }

func (x *index) bit(w uint64) (word, mask uint64) {
	hash := w * 0x9e3779b97f4a7c15 >> (x.shift & 63)
	return hash / 64, 1 << (hash % 64)
}

func newIndex(patterns []*pattern) *index {
	size := bits.Len(uint(len(patterns) + 32))
	x := &index{patterns: patterns, filter: make([]uint64, 1<<size), shift: 64 - 6 - size, shortest: math.MaxInt32, seed: maphash.MakeSeed()}
	for _, p := range patterns {
		if x.byWindow[p.folding] == nil {
			x.byWindow[p.folding] = map[uint64][]anchor{}
		}
		filed := x.byWindow[p.folding]
		var w, best uint64
		end, collisions := 0, math.MaxInt
		for i := 0; i < len(p.folded) && collisions > 0; i++ {
			if w = slide(w, p.folded[i]); i+1 >= window && len(filed[w]) < collisions {
				best, end, collisions = w, i+1, len(filed[w])
			}
		}
		filed[best] = append(filed[best], anchor{p, end})
		word, mask := x.bit(best)
		x.filter[word] |= mask
		x.shortest = min(x.shortest, max(utf8.RuneCountInString(norm.NFC.String(p.folded)), MinLength))
	}
	return x
}

// A search looks for an index's patterns in a text and in all that it decodes to.
type search struct {
	*index
	// depth counts the encodings that were undone to reach the text.
	depth int
	// unfinished says that more text may follow.
	unfinished bool
	// wholeNumbers ignores a short number that is only part of a longer one.
	wholeNumbers bool
}

func (s search) in(text string) []span { return s.inEscaped(text, maxEscapes) }

func (s search) inEscaped(text string, levels int) (found []span) {
	if len(text) < s.shortest && !s.unfinished {
		return nil
	}
	found = s.inPlain(text)
	found = append(found, unescape(text, "<\x1b").search(s.inPlain)...)
	for _, e := range encodingsRead {
		if s.depth < maxEncodings {
			found = append(found, s.inEncoded(e, text)...)
		}
	}
	if levels > 0 {
		found = append(found, unescape(text, escapeSigns).search(func(text string) []span { return s.inEscaped(text, levels-1) })...)
		// Quoted-printable is decoded in a separate pass, because it would misread text such as
		// "pin=41%2F". It uses up more levels, so that the two kinds of escape cannot multiply the work.
		found = append(found, unescape(text, "=").search(func(text string) []span { return s.inEscaped(text, levels/4) })...)
	}
	return found
}

// inPlain searches text as it stands, without decoding it.
func (s search) inPlain(text string) (found []span) {
	for f := range foldings {
		if s.byWindow[f] != nil {
			found = append(found, s.inFolded(f, text)...)
		}
	}
	if s.unfinished {
		// The text may end in half a character or half an escape, which could turn out
		// to continue a secret. It is therefore also searched without that end.
		tail := text[max(len(text)-longestEntity, 0):]
		if at := strings.LastIndexAny(tail, escapeSigns+"="); at >= 0 && !strings.ContainsAny(tail[at:], " ;") {
			tail = tail[at:]
		} else {
			tail = tail[len(strings.TrimRight(tail, string(utf8.RuneError))):]
		}
		found = append(found, s.startsIn(text)...)
		found = append(found, s.startsIn(strings.TrimSuffix(text, tail))...)
	}
	return found
}

// inFolded returns the secrets that text holds once both are folded in the same way.
func (s search) inFolded(f folding, text string) (found []span) {
	var origins []int
	var w uint64
	folded := f.fold(make([]byte, 0, 512), text)
	for i, c := range folded {
		w = slide(w, c)
		if word, mask := s.bit(w); s.filter[word]&mask == 0 {
			continue
		}
		for _, p := range s.byWindow[f][w] {
			at := i + 1 - p.end
			if at < 0 || !bytes.HasPrefix(folded[at:], []byte(p.folded)) {
				continue
			}
			if origins == nil {
				origins = f.origins(text)
			}
			start, last := origins[at], origins[at+len(p.folded)-1]
			_, size := utf8.DecodeRuneInString(text[last:])
			if end := last + size; p.accepts(text, start, end) && (!s.wholeNumbers || !p.inLongerNumber(text, start, end)) {
				found = append(found, p.cover(text, start, end))
			}
		}
	}
	return found
}

// startsIn returns the places from which the rest of text is the beginning of a secret.
func (s search) startsIn(text string) (found []span) {
	for f := range foldings {
		if s.byWindow[f] == nil {
			continue
		}
		folded := f.fold(nil, text)
		origins := sync.OnceValue(func() []int { return f.origins(text) })
		for _, p := range s.patterns {
			for i := max(len(folded)-len(p.folded), 0); i < len(folded) && p.folding == f; i++ {
				// A complete match is still unfinished until the secret's trailing symbols have arrived.
				n := len(folded) - i
				if string(folded[i:]) == p.folded[:n] && (n < len(p.folded) || !strings.Contains(text[origins()[len(folded)-1]:], p.after)) {
					start := p.cover(text, origins()[i], len(text))
					start.unfinished = true
					found = append(found, start)
				}
			}
		}
	}
	return found
}

// cover widens a match over the symbols and accents at the secret's ends.
func (p *pattern) cover(text string, start, end int) span {
	start = len(strings.TrimSuffix(text[:start], p.before))
	if rest, ok := strings.CutPrefix(text[end:], p.after); ok && p.after != "" {
		end = len(text) - len(rest)
	} else if text[start:end] != p.value {
		end = afterMarks(text, end)
	}
	return span{start: start, end: end, name: p.name, pattern: p}
}

// merged sorts spans, and joins or shortens those that overlap. Where two secrets match
// the same place, it keeps the one that the text spells exactly.
func merged(text string, spans []span) []span {
	inexact := func(s span) int {
		if s.pattern != nil && text[s.start:s.end] == s.pattern.value {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end, inexact(a)-inexact(b)) })
	kept := spans[:0]
	for _, s := range spans {
		if len(kept) == 0 || s.start >= kept[len(kept)-1].end {
			kept = append(kept, s)
		} else if last := &kept[len(kept)-1]; s.name == last.name {
			last.end = max(last.end, s.end)
		} else if s.end > last.end {
			s.start = last.end
			kept = append(kept, s)
		}
	}
	return kept
}
