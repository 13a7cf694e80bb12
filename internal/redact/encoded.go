package redact

import "strings"

// An encoding writes bytes as digits of a few bits each. Encoded text is not marked
// as such, may be wrapped into lines and may begin anywhere within a word, so the
// standard decoders do not fit: each run of digits is read at each alignment.
type encoding struct {
	// bits is the size of a digit, and group how many digits make whole bytes.
	bits, group int
	// values gives each byte its value as a digit, or else notDigit or endOfRun.
	values [256]int8
}

const (
	// notDigit is for a byte that may stand between digits, such as a line break.
	notDigit = -1
	endOfRun = -2
)

var (
	base64Digits = newEncoding(6, 4, " \t\r\n>", letters+"0123456789+/", letters+"0123456789-_")
	hexDigits    = newEncoding(4, 2, " \t\r\n:,-+xX", "0123456789abcdef", "0123456789ABCDEF")
)

const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

func newEncoding(bits, group int, between string, alphabets ...string) *encoding {
	e := &encoding{bits: bits, group: group}
	for c := range e.values {
		e.values[c] = endOfRun
	}
	for _, c := range between {
		e.values[c] = notDigit
	}
	for _, alphabet := range alphabets {
		for value, c := range alphabet {
			e.values[c] = int8(value)
		}
	}
	return e
}

// digits are the values of the digits of one run, read from some alignment.
type digits struct {
	values []byte
	bits   int
}

func (d digits) size() int { return len(d.values) * d.bits / 8 }

// byteAt returns the decoded byte i. It always lies within two digits.
func (d digits) byteAt(i int) byte {
	if d.bits == 4 {
		return d.values[2*i]<<4 | d.values[2*i+1]
	}
	first, skipped := i*8/6, i*8%6
	return d.values[first]<<(2+skipped) | d.values[first+1]>>(4-skipped)
}

// isText reports whether byte i could be part of a text. Most of what ordinary
// words decode to is not, and is never searched.
func (d digits) isText(i int) bool {
	switch c := d.byteAt(i); {
	case c < ' ':
		return c == 0 || c >= '\t' && c <= '\r'
	case c < 0x80:
		return true
	case c < 0xc0:
		return i > 0 && d.byteAt(i-1) >= 0x80
	default:
		return c <= 0xf4 && (i+1 == d.size() || d.byteAt(i+1)&0xc0 == 0x80)
	}
}

// nextText returns the first stretch of text at or after from that has at least
// shortest bytes. It reads backwards from the nearest possible end, and so skips most bytes.
func (d digits) nextText(from, shortest int) (start, end int) {
	size := d.size()
	for start = from; start+shortest <= size; {
		i := start + shortest - 1
		for i >= start && d.isText(i) {
			i--
		}
		if i < start {
			for end = start + shortest; end < size && d.isText(end); {
				end++
			}
			return start, end
		}
		start = i + 1
	}
	return size, size
}

// isPrefix reports whether the 0 of a "0x" stands at text[i].
func (e *encoding) isPrefix(text string, i int) bool {
	return e.bits == 4 && text[i] == '0' && i+1 < len(text) && text[i+1]|0x20 == 'x'
}

// inEncoded returns the secrets that text holds in the encoding.
func (s search) inEncoded(e *encoding, text string) (found []span) {
	needed := s.shortest * 8 / e.bits
	for start := 0; start+needed <= len(text) || s.unfinished && start < len(text); {
		// This too reads backwards, to skip the many runs that are too short.
		end := start
		if !s.unfinished {
			i := start + needed - 1
			for i >= start && e.values[text[i]] != endOfRun {
				i--
			}
			if i >= start {
				start = i + 1
				continue
			}
			end += needed
		}
		for end < len(text) && e.values[text[end]] != endOfRun {
			end++
		}
		inner := s
		inner.unfinished = s.unfinished && end == len(text)
		for _, f := range inner.inRun(e, text[start:end]) {
			f.start, f.end = start+f.start, start+f.end
			if padding := text[f.end:min(f.end+2, len(text))]; e == base64Digits {
				f.end += len(padding) - len(strings.TrimLeft(padding, "="))
			}
			found = append(found, f)
		}
		start = end + 1
	}
	return found
}

func (s search) inRun(e *encoding, run string) (found []span) {
	values := make([]byte, 0, 256)
	for i := range len(run) {
		if v := e.values[run[i]]; v >= 0 && !e.isPrefix(run, i) {
			values = append(values, byte(v))
		}
	}
	shortest := s.shortest
	if s.unfinished {
		shortest = 1
	}
	// The spans count digits at first, and are turned into positions in run at the end.
	for alignment := range min(e.group, len(values)) {
		d := digits{values[alignment:], e.bits}
		for start, end := d.nextText(0, shortest); start < end; start, end = d.nextText(end, shortest) {
			decoded := make([]byte, end-start)
			for i := range decoded {
				decoded[i] = d.byteAt(start + i)
			}
			inner := s
			inner.depth, inner.unfinished = s.depth+1, s.unfinished && end == d.size()
			for _, f := range inner.in(string(decoded)) {
				// The newline that `echo` adds is encoded with the secret.
				if f.end < len(decoded) && decoded[f.end] == '\n' {
					f.end++
				}
				f.start, f.end = alignment+(start+f.start)*8/e.bits, alignment+((start+f.end)*8+e.bits-1)/e.bits
				found = append(found, f)
			}
		}
	}
	if found == nil {
		return nil
	}
	places := make([]int, 0, len(values))
	for i := range len(run) {
		if e.values[run[i]] >= 0 && !e.isPrefix(run, i) {
			places = append(places, i)
		}
	}
	for i, f := range found {
		found[i].start, found[i].end = places[f.start], places[f.end-1]+1
		if before := found[i].start - len("0x"); before >= 0 && e.isPrefix(run, before) {
			found[i].start = before
		}
	}
	return found
}
