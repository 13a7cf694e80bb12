package redact

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file finds the pieces of a secret that have other words between them. A piece is a run of
// whole words. Any long text has such runs by chance, so they are weighed, in bits: a piece
// earns what it would take to guess it, and pays for the words like it that were passed over
// to reach it. Pieces that spell the secret in order are a leak if enough is left.
const (
	enoughBits = 16
	// A digit is one of ten. A character of a code, which mixes letters and digits, is harder to guess.
	digitBits, codeBits = 3.32, 4
	// A letter of plain words is easier to guess, and the first two of a piece earn nothing.
	letterBits = 2
	// mostPlainBits limits the plain words of one piece, which may be a label that anyone would write.
	mostPlainBits = 10
	// yearBits is what a year earns, since a few of them are written all the time.
	yearBits = 5
)

// A foldedWord is a run of letters and digits, or one character of a script that has no spaces.
type foldedWord struct {
	folded     string
	start, end int
}

func foldLetters(text string) string {
	if folded := keepLetters.fold(make([]byte, 0, 64), text); string(folded) != text {
		return string(folded)
	}
	return text
}

func appendWords(words []foldedWord, text string) []foldedWord {
	start := -1
	finish := func(end int) {
		if start >= 0 {
			if folded := foldLetters(text[start:end]); folded != "" {
				words = append(words, foldedWord{folded, start, end})
			}
		}
		start = -1
	}
	for i, c := range text {
		switch {
		case isAlphanumeric(c):
			if start < 0 || !continuesWord(text, i) && isAlphanumeric(lastRune(text[:i])) {
				finish(i)
				start = i
			}
		case c < utf8.RuneSelf || !unicode.In(c, unicode.M, unicode.Cf):
			finish(i)
		}
	}
	finish(len(text))
	return words
}

func lastRune(text string) rune {
	c, _ := utf8.DecodeLastRuneInString(text)
	return c
}

// The kinds of word. With its length, up to longestShape, a word's kind makes its shape.
const (
	plainWord = iota
	numberWord
	codeWord
	wordKinds

	longestShape = 8
	countingUp   = "1234567890"
)

func kindOfWord(folded string) int {
	switch {
	case len(folded) > 2 && strings.HasPrefix(countingUp, folded):
		// It is as easy to guess, and as often written, as a word.
		return plainWord
	case strings.TrimFunc(folded, unicode.IsDigit) == "":
		return numberWord
	case strings.ContainsFunc(folded, unicode.IsDigit) || utf8.RuneCountInString(folded) == 1:
		return codeWord
	}
	return plainWord
}

// A writing is a text of the agent's, with the words that it has once its escapes are undone.
type writing struct {
	text  string
	words []foldedWord
	// shapes has the shape of each word, and folded is all of them in a row.
	shapes []uint8
	folded string
}

// newWriting leaves out what has the whole secret with no space in it, such as a time of day
// that has its digits. That is no set of pieces, and the search for whole secrets has turned it down.
func newWriting(text, secret string) *writing {
	forms := unescapedForms(text)
	w := &writing{text: text, words: make([]foldedWord, 0, strings.Count(text, " ")+1)}
	for field := range strings.FieldsSeq(forms[len(forms)-1]) {
		if len(field) < len(secret) || !strings.Contains(foldLetters(field), secret) {
			w.words = appendWords(w.words, field)
		}
	}
	w.shapes = make([]uint8, len(w.words))
	folded := make([]byte, 0, 256)
	for i, word := range w.words {
		size := min(utf8.RuneCountInString(word.folded), longestShape)
		w.shapes[i], folded = uint8(kindOfWord(word.folded)*longestShape+size-1), append(folded, word.folded...)
	}
	w.folded = string(folded)
	return w
}

// A chain is a way to spell the secret up to some place. Its last piece is secret[from:to].
type chain struct {
	earlier  *chain
	from, to int
	// bits is what the earlier pieces left and the last one's numbers and codes earned. cost
	// is what that one pays, and letters is the length of its plain words.
	bits, cost float64
	letters    int
	// last numbers the chain's last word, and seen counts the words of each shape up to there.
	last int
	seen shapeCounts
}

type shapeCounts [wordKinds * longestShape]int32

// passingCost is what a piece that begins with a word of this shape pays for the words since an earlier count.
// Numbers and codes of other lengths count too, if less, since a secret can be cut at any place.
func (now *shapeCounts) passingCost(earlier *shapeCounts, shape int) float64 {
	same := float64(1 + now[shape] - earlier[shape])
	kind, alike := shape/longestShape, same
	for other := kind * longestShape; kind != plainWord && other < (kind+1)*longestShape; other++ {
		if other != shape {
			alike += float64(now[other] - earlier[other])
		}
	}
	return math.Log2(same * alike)
}

func (c *chain) worth() float64 {
	return c.bits + min(float64(letterBits*max(c.letters-2, 0))-c.cost, mostPlainBits)
}

// numberBits is what a number earns. People write round numbers and years far more often than others.
func numberBits(digits string) float64 {
	if len(digits) == 4 && digits >= "1900" && digits < "2100" {
		return yearBits
	} else if len(digits) < 3 || strings.HasSuffix(digits, "00") {
		digits = strings.Trim(digits, "0")
	}
	return digitBits * float64(utf8.RuneCountInString(digits))
}

// findScattered adds to found the pieces with which the texts spell the folded secret. For each place
// in the secret it keeps only the best chain and the latest, so its time is linear in the texts.
// A plain word earns nothing if it is topical, which means that the agent had reason enough to write it.
func findScattered(texts []*writing, secret string, oneField bool, topical func(word string) bool, found map[string]bool) {
	var best, latest, grown []*chain
	var seen shapeCounts
	number := 0
	for _, text := range texts {
		// A field that holds nothing but a part of the secret is not ordinary prose.
		bare := oneField && len(text.folded) < len(secret) && strings.Contains(secret, text.folded)
		// No piece runs from one text into the next.
		number++
		for i, w := range text.words {
			number++
			shape, size := int(text.shapes[i]), utf8.RuneCountInString(w.folded)
			grown = grown[:0]
			for at := 0; at < len(secret); at++ {
				skip := strings.Index(secret[at:], w.folded)
				if at += skip; skip < 0 || best == nil && at > 0 {
					break
				}
				if best == nil {
					best, latest = make([]*chain, len(secret)+1), make([]*chain, len(secret)+1)
					best[0] = &chain{last: -1}
				}
				var bits float64
				var letters int
				switch kind := shape / longestShape; {
				case followsFrom(secret[:at], w.folded):
				case kind == codeWord:
					bits = codeBits * float64(size)
				case bare:
					bits = digitBits * float64(size)
				case kind == numberWord:
					bits = numberBits(w.folded)
				case size < 3 || !topical(w.folded):
					letters = size
				}
				// No piece begins in the middle of a phrase, or one that stands twice would earn twice.
				midPhrase := i > 0 && len(text.words[i-1].folded) > 2 && latest[at] != nil && latest[at].last == number-1
				var next chain
				for _, c := range [...]*chain{latest[at], best[at]} {
					var way chain
					switch {
					case c == nil:
						continue
					case c.last == number-1:
						way = *c
					case midPhrase:
						continue
					default:
						way = chain{earlier: c, from: at, bits: c.worth(), cost: seen.passingCost(&c.seen, shape)}
					}
					way.to, way.bits, way.letters = at+len(w.folded), way.bits+bits, way.letters+letters
					if next.to == 0 || way.worth() > next.worth() {
						next = way
					}
				}
				if next.to > 0 {
					grown = append(grown, new(next))
				}
			}
			seen[shape]++
			for _, c := range grown {
				c.last, c.seen = number, seen
				if latest[c.to] = c; best[c.to] == nil || c.worth() >= best[c.to].worth() {
					best[c.to] = c
				}
				if c.to == len(secret) && c.worth() > enoughBits {
					for ; c.earlier != nil; c = c.earlier {
						found[secret[c.from:c.to]] = true
					}
				}
			}
		}
	}
}

// followsFrom reports whether a word only repeats the end of before, or counts on from it.
func followsFrom(before, word string) bool {
	return strings.HasSuffix(before, word) || len(before) >= len(word) && isSequence(before[len(before)-len(word):]+word)
}
