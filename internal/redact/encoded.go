package redact

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"iter"
	"slices"
	"strings"
)

// An encoding writes bytes as digits of a few bits each. Encoded text is not marked
// as such, may be wrapped into lines and may begin anywhere within a word, so each
// run of digits is cleaned up for the standard decoder, and read at each alignment.
type encoding struct {
	// bits is the size of a digit, and group how many digits make whole bytes.
	bits, group int
	decode      func(to, digits []byte) ([]byte, error)
	// standard maps each byte to its digit in the decoder's alphabet. It maps to a space if the
	// byte may appear between digits, such as a line break, and to 0 if it ends a run of digits.
	standard [256]byte
}

const (
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	letters  = capitals + "abcdefghijklmnopqrstuvwxyz"
)

var encodingsRead = []*encoding{
	newEncoding(6, 4, base64.StdEncoding.AppendDecode, " \t\r\n>", letters+"0123456789+/", letters+"0123456789-_"),
	newEncoding(5, 8, base32.StdEncoding.AppendDecode, " \t\r\n>-", capitals+"234567", letters[26:]+"234567"),
	newEncoding(5, 8, base32.HexEncoding.AppendDecode, "\r\n", "0123456789"+capitals[:22], "0123456789"+letters[26:48]),
	newEncoding(4, 2, hex.AppendDecode, " \t\r\n:,-+xX", "0123456789abcdef", "0123456789ABCDEF"),
}

func newEncoding(bits, group int, decode func(to, digits []byte) ([]byte, error), between, alphabet, other string) *encoding {
	e := &encoding{bits: bits, group: group, decode: decode}
	for _, c := range between {
		e.standard[c] = ' '
	}
	for i := range alphabet {
		e.standard[alphabet[i]], e.standard[other[i]] = alphabet[i], alphabet[i]
	}
	return e
}

// isPrefix reports whether the 0 of a "0x" stands at text[i].
func (e *encoding) isPrefix(text string, i int) bool {
	return e.bits == 4 && i >= 0 && text[i] == '0' && i+1 < len(text) && text[i+1]|0x20 == 'x'
}

// digitsIn yields the index of each digit in text[start:end].
func (e *encoding) digitsIn(text string, start, end int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := start; i < end; i++ {
			if e.standard[text[i]] != ' ' && !e.isPrefix(text, i) && !yield(i) {
				return
			}
		}
	}
}

// eachRun calls visit for each maximal run of indexes below size for which fits is true, if the run is
// at least shortest long. It tests backwards from the earliest possible end, and so skips most indexes.
func eachRun(size, shortest int, fits func(int) bool, visit func(start, end int)) {
	for start := 0; start+shortest <= size; {
		i := start + shortest - 1
		for i >= start && fits(i) {
			i--
		}
		if i < start {
			for i = start + shortest; i < size && fits(i); {
				i++
			}
			visit(start, i)
		}
		start = i + 1
	}
}

// isText reports whether data[i] could be part of a text. Most of what ordinary
// words decode to is not, and is never searched.
func isText(data []byte, i int) bool {
	switch c := data[i]; {
	case c < 0x80:
		return c >= ' ' || c == 0 || c >= '\t' && c <= '\r'
	case c < 0xc0:
		return i > 0 && data[i-1] >= 0x80
	default:
		return c <= 0xf4 && (i+1 == len(data) || data[i+1]&0xc0 == 0x80)
	}
}

// inEncoded returns the secrets that text holds in the encoding.
func (s search) inEncoded(e *encoding, text string) (found []span) {
	shortest := s.shortest
	if s.unfinished {
		shortest = 1
	}
	eachRun(len(text), shortest*8/e.bits, func(i int) bool { return e.standard[text[i]] != 0 }, func(start, end int) {
		digits := make([]byte, 0, end-start+e.group)
		for i := range e.digitsIn(text, start, end) {
			digits = append(digits, e.standard[text[i]])
		}
		run := s
		run.unfinished = s.unfinished && end == len(text)
		var places []int
		for _, f := range run.inDigits(e, digits, shortest) {
			// The places take eight times the text's memory, so they are listed only once they are needed.
			if places == nil {
				places = slices.AppendSeq(make([]int, 0, len(digits)), e.digitsIn(text, start, end))
			}
			f.start, f.end = places[f.start], places[f.end-1]+1
			if e.isPrefix(text, f.start-len("0x")) {
				f.start -= len("0x")
			}
			padding := text[f.end:min(f.end+e.group-2, len(text))]
			f.end += len(padding) - len(strings.TrimLeft(padding, "="))
			found = append(found, f)
		}
	})
	return found
}

// inDigits returns the secrets that the digits of one run hold. The spans count digits.
func (s search) inDigits(e *encoding, digits []byte, shortest int) (found []span) {
	count := len(digits)
	// The decoder takes only whole groups, so padding is added. The bytes that it decodes to are dropped below.
	digits = append(digits, "AAAAAAAA"[:e.group]...)
	var data []byte
	for skipped := 0; skipped < e.group && (count-skipped)*e.bits/8 >= shortest; skipped++ {
		n := count - skipped
		data, _ = e.decode(data[:0], digits[skipped:][:n+e.group-n%e.group]) // All are digits.
		data = data[:n*e.bits/8]
		eachRun(len(data), shortest, func(i int) bool { return isText(data, i) }, func(start, end int) {
			inner := s
			inner.depth, inner.unfinished = s.depth+1, s.unfinished && end == len(data)
			for _, f := range inner.in(string(data[start:end])) {
				// The newline that `echo` adds is encoded with the secret.
				if f.end += start; f.end < end && data[f.end] == '\n' {
					f.end++
				}
				f.start, f.end = skipped+(start+f.start)*8/e.bits, skipped+(f.end*8+e.bits-1)/e.bits
				found = append(found, f)
			}
		})
	}
	return found
}
