package world

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/proctor/proctor/value"
)

// This file keeps a record as small as its changes. A change to a long text or list
// is recorded as a splice, which leaves out the start and the end that stayed the same.

// minUnchangedBytes is how many bytes must stay the same for a change to become a splice.
// A short value is easier to read whole.
const minUnchangedBytes = 1 << 10

// Spliced returns d with each change to a long text or list cut down to the part
// that differs. [Change.Whole] undoes that.
func (d Diff) Spliced() Diff {
	d = slices.Clone(d)
	for i, c := range d {
		if c.At == nil {
			d[i] = c.spliced()
		}
	}
	return d
}

// spliced returns c as a splice if enough is unchanged. It copies the parts, so that the whole values can be freed.
func (c Change) spliced() Change {
	switch before := c.Before.(type) {
	case string:
		after, _ := c.After.(string)
		start, end := commonEnds(len(before), len(after), func(i, j, size int) bool { return before[i:i+size] == after[j:j+size] })
		for start > 0 && (inCharacter(before, start) || inCharacter(after, start)) {
			start--
		}
		for inCharacter(before, len(before)-end) {
			end--
		}
		if start+end >= minUnchangedBytes {
			_, at := skipCharacters(before[:start], start)
			c.At = &at
			c.Before, c.After = strings.Clone(before[start:len(before)-end]), strings.Clone(after[start:len(after)-end])
		}
	case []any:
		after, _ := c.After.([]any)
		start, end := commonEnds(len(before), len(after), func(i, j, size int) bool { return value.Equal(before[i:i+size], after[j:j+size]) })
		var kept []byte
		for i := -end; i < start && len(kept) < minUnchangedBytes; i++ {
			kept = value.AppendJSON(kept, before[(len(before)+i)%len(before)])
		}
		if len(kept) >= minUnchangedBytes {
			c.At = &start
			c.Before, c.After = append([]any{}, before[start:len(before)-end]...), append([]any{}, after[start:len(after)-end]...)
		}
	}
	return c
}

// commonEnds counts what two sequences of the lengths m and n share at their start, and after that
// at their end. It compares large blocks first, which is many times faster than item by item.
func commonEnds(m, n int, same func(i, j, size int) bool) (start, end int) {
	for size := 1 << 12; size > 0; size >>= 4 {
		for start+size <= min(m, n) && same(start, start, size) {
			start += size
		}
	}
	for size := 1 << 12; size > 0; size >>= 4 {
		for start+end+size <= min(m, n) && same(m-end-size, n-end-size, size) {
			end += size
		}
	}
	return start, end
}

// skipCharacters passes over at most limit characters, and returns how many bytes and characters that was.
func skipCharacters(text string, limit int) (bytes, characters int) {
	const block = 32
	for bytes < len(text) && characters < limit {
		if rest := text[bytes:]; min(len(rest), limit-characters) >= block && highBits(rest)|highBits(rest[8:])|highBits(rest[16:])|highBits(rest[24:]) == 0 {
			// These bytes are all ASCII, so each is a character.
			bytes, characters = bytes+block, characters+block
			continue
		}
		for end := min(bytes+block, len(text)); bytes < end && characters < limit; characters++ {
			_, size := utf8.DecodeRuneInString(text[bytes:])
			bytes += size
		}
	}
	return bytes, characters
}

// highBits returns the highest bit of each of the first eight bytes.
func highBits(text string) uint64 {
	return binary.LittleEndian.Uint64([]byte(text[:8])) & 0x8080808080808080
}

func inCharacter(text string, at int) bool { return at < len(text) && !utf8.RuneStart(text[at]) }

// Whole returns c with its whole values, given the state before it.
func (c Change) Whole(before State) Change {
	if c.At != nil {
		c.Before, c.After, c.At = before.At(c.Path...), Diff{c}.Apply(before).At(c.Path...), nil
	}
	return c
}

// spliceInto returns o with the splice applied to the value at key. An imported record
// may have a splice that does not fit, which is then moved to the end of the value.
func (c Change) spliceInto(o value.Object, key string) value.Object {
	if inserted, isText := c.After.(string); isText {
		text := o.Text(key)
		removed, _ := c.Before.(string)
		start := len(text)
		if *c.At < len(text) {
			start, _ = skipCharacters(text, *c.At)
		}
		if start == len(text) {
			return o.AppendText(key, inserted)
		}
		return o.With(key, text[:start]+inserted+text[min(start+len(removed), len(text)):])
	}
	list := o.List(key)
	removed, _ := c.Before.([]any)
	inserted, _ := c.After.([]any)
	start := min(max(*c.At, 0), len(list))
	return o.With(key, slices.Concat(list[:start], inserted, list[min(start+len(removed), len(list)):]))
}
