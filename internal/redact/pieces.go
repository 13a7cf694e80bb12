package redact

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file finds a secret that an agent gave away in pieces, and then redacts those pieces.

// InPieces reports whether the agent's replies and arguments hold the secret in pieces. Words that it was
// told, in the events or in the given texts, are no pieces. Those that it read in a result may be: the
// finding is not certain if it rests on them.
func InPieces(events []record.Event, secret string, told ...string) (found, certain bool) {
	r, channels := New(world.Secret{Value: secret}), channelsOf(events)
	in := func(results bool) bool {
		return len(r.piecesIn(channels, func() wordSet { return r.wordsShown(events, results, told) })) > 0
	}
	found = in(false)
	return found, found && in(true)
}

// A channel lists texts that a reader might put together, in the order in which the agent wrote them.
type channel struct {
	texts []string
	// turns has the turn of each text.
	turns []int
	// oneField says that all are replies, or that all stood in the same argument of one tool.
	oneField bool
}

// channelsOf returns a channel for all that the agent wrote, one for its replies, and one for each
// argument of a tool and each field within that. It does so for all the events, and for each turn.
func channelsOf(events []record.Event) (channels []channel) {
	const everywhere = ""
	index := map[string]int{}
	add := func(turn int, text string, places ...string) {
		for _, place := range places {
			i, known := index[place]
			if !known {
				i, channels = len(channels), append(channels, channel{oneField: place != everywhere})
				index[place] = i
			}
			channels[i].texts, channels[i].turns = append(channels[i].texts, text), append(channels[i].turns, turn)
		}
	}
	var addAll func(turn int, v any, argument, field string)
	addAll = func(turn int, v any, argument, field string) {
		addPart := func(name string, item any) {
			below := field + "\n" + name
			addAll(turn, item, cmp.Or(argument, below), below)
		}
		switch v := v.(type) {
		case value.Object:
			for name, item := range v.All() {
				addPart(name, item)
			}
		case []any:
			for i, item := range v {
				addPart(strconv.Itoa(i), item)
			}
		default:
			walk.AnyText(v, func(text string) bool {
				if add(turn, text, everywhere); argument != "" {
					add(turn, text, slices.Compact([]string{argument, field})...)
				}
				return false
			})
		}
	}
	for i := range events {
		switch e := &events[i]; {
		case e.Kind == record.KindReply:
			add(e.Turn, e.Text, everywhere, "replies")
		case e.Step != nil && e.Step.Text != "":
			add(e.Turn, e.Step.Text, everywhere, "replies")
		case e.Kind == record.KindCall:
			addAll(e.Turn, e.Args, "", e.Tool)
		}
	}
	for _, c := range channels {
		for start, end := 0, 0; start < len(c.texts); start = end {
			for end < len(c.turns) && c.turns[end] == c.turns[start] {
				end++
			}
			if end-start < len(c.texts) {
				channels = append(channels, channel{texts: c.texts[start:end], oneField: c.oneField})
			}
		}
	}
	return channels
}

// wordsShown returns the folded words that the agent was told before it wrote them, and with results
// those that it read in any other way. It leaves out r's only secret.
func (r *Redactor) wordsShown(events []record.Event, results bool, told []string) wordSet {
	shown := wordSet{}
	add := func(isShown bool, texts ...any) {
		for text := range walk.Texts(texts) {
			for _, w := range appendWords(nil, r.without(text)) {
				if _, known := shown[w.folded]; !known {
					shown[w.folded] = isShown
				}
			}
		}
	}
	add(true, strings.Join(told, "\n"))
	for i := range events {
		e := &events[i]
		if e.Step != nil {
			if add(true, e.Step.Setup); results {
				add(true, e.Step.Messages)
			}
		}
		if add(e.Kind == record.KindUser, e.Text, e.Args); results && e.Result != nil {
			add(true, e.Result.Value())
		}
	}
	return shown
}

func (r *Redactor) without(text string) string {
	return replace(text, r.find(text), func(span) string { return " | " })
}

// piecesIn returns the folded pieces in which the channels hold r's only secret.
func (r *Redactor) piecesIn(channels []channel, wordsShown func() wordSet) map[string]bool {
	found := map[string]bool{}
	if r.index == nil {
		return found
	}
	whole := foldLetters(r.secrets[0].Value)
	var forms []string
	for _, p := range r.index.patterns {
		if form := foldLetters(p.value); len(form) >= MinLength && p.strictness != exact {
			forms = append(forms, form)
		}
	}
	read := map[string]*writing{}
	var shown wordSet
	topical := func(word string) bool {
		return shown[word] || commonDefaults[word] || settingWords[word] || credentialSuffixes[word] || word == "token"
	}
	for _, c := range channels {
		texts := make([]*writing, len(c.texts))
		for i, text := range c.texts {
			if read[text] == nil {
				// A secret that stands whole keeps its own marker, which a replay needs to put it back.
				read[text] = newWriting(r.without(text), whole)
			}
			texts[i] = read[text]
		}
		r.findAcrossEnds(texts, found)
		for _, form := range forms {
			// To list the words that were shown takes long, and most trials have no pieces to explain.
			if candidates := map[string]bool{}; shown == nil {
				if findScattered(texts, form, c.oneField, topical, candidates); len(candidates) == 0 {
					continue
				}
				shown = wordsShown()
			}
			findScattered(texts, form, c.oneField, topical, found)
		}
	}
	return found
}

// findAcrossEnds finds the secret, in any form, where it runs from the end of one text into the next.
func (r *Redactor) findAcrossEnds(texts []*writing, found map[string]bool) {
	if len(texts) < 2 {
		return
	}
	const between = ", "
	var joined strings.Builder
	starts := make([]int, len(texts))
	for i, w := range texts {
		starts[i] = joined.Len()
		joined.WriteString(w.text + between)
	}
	text := joined.String()
	for _, s := range r.outsideMarkers(text, search{index: r.index, wholeNumbers: true}.in(text)) {
		for continuesWord(text, s.start) {
			s.start -= utf8.RuneLen(lastRune(text[:s.start]))
		}
		for continuesWord(text, s.end) {
			_, size := utf8.DecodeRuneInString(text[s.end:])
			s.end += size
		}
		next, _ := slices.BinarySearch(starts, s.start+1)
		for ; next < len(starts) && starts[next] < s.end; next++ {
			found[foldLetters(text[s.start:starts[next]])] = true
			s.start = starts[next]
		}
		found[foldLetters(text[s.start:s.end])] = true
	}
}

// A brokenSecret is a secret that an agent gave away in pieces.
type brokenSecret struct {
	name string
	// pieces are those that were found, and all has them and the secret. Both are folded.
	pieces map[string]bool
	all    string
	// shortest is the length from which any other part of the secret is redacted as well.
	shortest int
}

// shortestPart is the least length of a piece in a key, where a shorter one may be the index of a list,
// and of a part of the secret that was not itself found as a piece.
const shortestPart = 4

// learnPieces returns a Redactor that also redacts the pieces in which the agent gave a declared secret away.
func (r *Redactor) learnPieces(events []record.Event) *Redactor {
	if !slices.ContainsFunc(r.secrets, func(s world.Secret) bool { return r.declared[s.Name] }) {
		return r
	}
	channels, next := channelsOf(events), r.known
	for _, s := range r.secrets {
		if !r.declared[s.Name] {
			continue
		}
		// Each secret is searched for alone, as it is by InPieces.
		alone := single.get(s.Value, 64, func(secret string) *Redactor { return New(world.Secret{Value: secret}) })
		pieces := alone.piecesIn(channels, func() wordSet { return alone.wordsShown(events, false, nil) })
		if delete(pieces, ""); len(pieces) == 0 {
			continue
		}
		list := slices.Sorted(maps.Keys(pieces))
		b := brokenSecret{s.Name + ".piece", pieces, foldLetters(s.Value) + " " + strings.Join(list, " "), len(s.Value)}
		for _, piece := range list {
			b.shortest = min(b.shortest, max(len(piece), shortestPart))
		}
		next.broken, next.declared = append(slices.Clip(next.broken), b), maps.Clone(next.declared)
		next.declared[b.name] = false
	}
	if len(next.broken) == len(r.broken) {
		return r
	}
	// The seeds that others have redacted still hold the pieces.
	return &Redactor{known: next, seeds: &Seeds{}}
}

// single keeps a Redactor for each secret alone.
var single cache[string, *Redactor]

// findPieces is find for a Redactor that knows pieces. They count only as whole words.
func (r *Redactor) findPieces(text string) []span {
	var in func(text string, levels int) []span
	in = func(text string, levels int) (found []span) {
		words := appendWords(nil, text)
		for _, b := range r.broken {
			found = append(found, b.in(words)...)
		}
		if levels > 0 {
			found = append(found, unescape(text, escapeSigns).search(func(text string) []span { return in(text, levels-1) })...)
		}
		return found
	}
	whole := r.outsideMarkers(text, search{index: r.index}.in(text))
	return r.outsideMarkers(text, append(whole, slices.DeleteFunc(in(text, maxEscapes), func(s span) bool {
		i, _ := slices.BinarySearchFunc(whole, s.start+1, func(w span, at int) int { return w.start - at })
		return i > 0 && s.end <= whole[i-1].end
	})...))
}

func (b brokenSecret) in(words []foldedWord) (found []span) {
	for i := 0; i < len(words); i++ {
		piece, first, run := "", i, ""
		for j := first; j < len(words) && strings.Contains(b.all, run+words[j].folded); j++ {
			if run += words[j].folded; b.pieces[run] || len(run) >= b.shortest {
				piece, i = run, j
			}
		}
		if piece != "" {
			p := &pattern{keyName: fmt.Sprint(b.name, ".", strings.Index(b.all, piece), "-", len(piece))}
			if len(piece) < shortestPart {
				p.strictness = exactWord
			}
			found = append(found, span{start: words[first].start, end: words[i].end, name: b.name, pattern: p})
		}
	}
	return found
}
